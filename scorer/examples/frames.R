# With the jsonlite package: videos <- jsonlite::fromJSON("manifest.json")$videos
json <- paste(readLines("manifest.json", warn = FALSE), collapse = "")
find <- function(pattern, text) regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1]]
rows_of <- function(video) {
  # Frames count from 1, unless the manifest lists the stretches that are asked for.
  ends <- as.integer(find("\\d+(?=[^\"]*\\])", video))
  if (length(ends) == 0) ends <- c(1, as.integer(find('"frames":\\s*\\K\\d+', video)))
  frames <- unlist(Map(seq, ends[c(TRUE, FALSE)], ends[c(FALSE, TRUE)]))
  data.frame(video = find('"id":\\s*"\\K[^"]+', video), frame = frames)
}
table <- do.call(rbind, lapply(find('\\{[^{}]*"id":[^{}]*\\}', json), rows_of))

names <- c("valence", "arousal")
choices <- list(c("-1", "1"), c("-1", "1"))
for (k in seq_along(names)) {
  table[[names[k]]] <- sample(choices[[k]], nrow(table), replace = TRUE)  # your system's output goes here
}
write.csv(table, "predictions.csv", row.names = FALSE)
