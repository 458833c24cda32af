# With the jsonlite package: videos <- jsonlite::fromJSON("manifest.json")$videos$id
json <- paste(readLines("manifest.json", warn = FALSE), collapse = "")
videos <- regmatches(json, gregexpr('"id":\\s*"\\K[^"]+', json, perl = TRUE))[[1]]

names <- c("answer")
output <- paste("An answer for", videos)  # your system's output goes here
quoted <- function(text) encodeString(text, quote = '"')
lines <- sprintf('{"video": %s, %s: %s}', quoted(videos), quoted(names), quoted(output))
writeLines(lines, "predictions.jsonl")
