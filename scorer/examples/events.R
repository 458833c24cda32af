# With the jsonlite package: videos <- jsonlite::fromJSON("manifest.json")$videos$id
json <- paste(readLines("manifest.json", warn = FALSE), collapse = "")
videos <- regmatches(json, gregexpr('"id":\\s*"\\K[^"]+', json, perl = TRUE))[[1]]

classes <- c("negative", "positive", "surprise")
# Your system's events go here, any number for each video.
table <- data.frame(video = rep(videos, each = 2), onset = c(10, 40))
table$offset <- table$onset + 14
table$label <- sample(classes, nrow(table), replace = TRUE)
write.csv(table, "predictions.csv", row.names = FALSE)
