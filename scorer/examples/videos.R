# With the jsonlite package: videos <- jsonlite::fromJSON("manifest.json")$videos$id
json <- paste(readLines("manifest.json", warn = FALSE), collapse = "")
videos <- regmatches(json, gregexpr('"id":\\s*"\\K[^"]+', json, perl = TRUE))[[1]]

names <- c("label")
choices <- c("anger", "fear", "joy", "relief", "sadness")
table <- data.frame(video = videos)
for (name in names) {
  table[[name]] <- sample(choices, nrow(table), replace = TRUE)  # your system's output goes here
}
write.csv(table, "predictions.csv", row.names = FALSE)
