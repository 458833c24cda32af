# With the jsonlite package: videos <- jsonlite::fromJSON("manifest.json")$videos$id
json <- paste(readLines("manifest.json", warn = FALSE), collapse = "")
videos <- regmatches(json, gregexpr('"id":\\s*"\\K[^"]+', json, perl = TRUE))[[1]]

classes <- c("anger", "fear", "joy", "relief", "sadness")
answers <- sample(classes, length(videos), replace = TRUE)  # your system's answers go here
write.csv(data.frame(video = videos, label = answers), "predictions.csv", row.names = FALSE)
