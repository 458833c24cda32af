# With the jsonlite package: videos <- jsonlite::fromJSON("manifest.json")$videos$id
json <- paste(readLines("manifest.json", warn = FALSE), collapse = "")
videos <- regmatches(json, gregexpr('"id":\\s*"\\K[^"]+', json, perl = TRUE))[[1]]

names <- c("label")
choices <- list(c("anger", "fear", "joy", "relief", "sadness"))
table <- data.frame(video = videos)
for (k in seq_along(names)) {
  table[[names[k]]] <- sample(choices[[k]], nrow(table), replace = TRUE)  # your system's output goes here
}
write.csv(table, "predictions.csv", row.names = FALSE)
