# Page one: the verdict in words, the overhead map, the warnings, and what was run on what.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

# One row for each collective, from its diagonal.
diagonals_map <- function(run) {
  cells <- do.call(rbind, lapply(split(run$cells, run$cells$series), balanced_cells))
  timed <- !is.na(cells$comm_target_us)
  steps <- ifelse(timed, time_label(cells$comm_target_us), size_label(cells$bytes))
  columns <- unique(steps[order(timed, row_step(cells))])
  sizeless <- cells$bytes == 0 & !timed
  cells[sizeless, ] <- do.call(rbind, lapply(cells$series[sizeless], function(series) {
    cells_by_size(run, list(series = series))[1, ]
  }))
  rows <- match(cells$series, rev(run$series$series))
  list(rows = rev(run$series$title), columns = columns,
       titles = c("", if (any(timed)) "Communication time" else "Message size", ""),
       tiles = do.call(map_tiles, c(list(rows, match(steps, columns)), overhead_looks(cells))))
}

pages <- function(run) {
  several <- nrow(run$series) > 1
  subject <- if (several) paste(nrow(run$series), "collectives") else run$series$title
  front_pages(
    run$findings,
    paste(c("Overlap of communication and compute", subject), collapse = ": "),
    paste("Post the collective, compute, then wait. An overhead ratio of 0 means that the shorter",
          "of the two was hidden, and 1 that they ran in turn."),
    if (several) "Overhead ratio, with compute nearest in length" else "Overhead ratio",
    function(where) {
      if (several && nrow(run$cells) == 0) {
        return(page_nothing_measured(where))
      }
      map <- if (several) diagonals_map(run) else series_map(run, run$series)
      map_with_key(where, map, overhead_scale, 8)
    }
  )
}
