# The overhead maps of several collectives, side by side.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

draw_maps <- function(body, run, batch) {
  room <- area_inset(body, bottom = key_map_height)
  parts <- area_split(room, if (length(batch) > 2) 2 else 1, min(2, length(batch)), 0.2)
  for (i in seq_along(batch)) {
    subject <- run$series[batch[i], ]
    where <- area_inset(parts[[i]], top = 0.22, right = 0.15)
    chart_heading(where, subject$title, size = 10)
    if (is_sweep(of_series(run$cells, subject))) {
      draw_ratio(where, run, subject, overhead_scale())
    } else {
      map_draw(where, series_map(run, subject), overhead_scale(), 7)
    }
  }
  key_map(body, overhead_scale())
}

pages <- function(run) {
  reading <- "One overhead map for each collective: blue cells overlap, and orange and red do not."
  if (nrow(run$series) == 0) {
    return(list(page("Overview", reading, page_nothing_measured, tells = FALSE)))
  }
  lapply(in_batches(seq_len(nrow(run$series)), 4), function(batch) {
    page("Overview", reading, function(body) draw_maps(body, run, batch),
         run$series$title[batch[1]], any(run$cells$series %in% run$series$series[batch]))
  })
}
