# With the jsonlite package: videos <- jsonlite::fromJSON("manifest.json")$videos
json <- paste(readLines("manifest.json", warn = FALSE), collapse = "")
field <- function(name) {
  regmatches(json, gregexpr(paste0('"', name, '":\\s*"?\\K[^",}]+'), json, perl = TRUE))[[1]]
}
videos <- data.frame(id = field("id"), frames = as.integer(field("frames")))

columns <- 50
dir.create("au")
for (k in seq_len(nrow(videos))) {
  # Your system's output goes here: one row per frame, and AU k in column k.
  output <- matrix(runif(videos$frames[k] * columns), ncol = columns)
  write.csv(output > 0.5, file.path("au", paste0(videos$id[k], "-au.csv")))
  # Optional, for 2AFC.
  write.csv(output, file.path("au", paste0(videos$id[k], "-au-scores.csv")))
}
tar("au.tar.gz", "au", compression = "gzip")
