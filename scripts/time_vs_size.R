# Times and the overhead ratio against message size, with their intervals.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

pages <- function(run) {
  times <- function(where, subject) draw_times(where, cells_by_size(run, subject))
  ratios <- function(where, subject) {
    cells <- cells_by_size(run, subject)
    draw_ratio_curve(where, cells$bytes, overhead_looks(cells), overhead_scale())
  }
  measured <- function(subject) nrow(cells_by_size(run, subject)) > 0
  page_for_each(
    run$series, "Time against message size",
    paste("Medians with 95% intervals. With perfect overlap the triangles lie on the circles;",
          "with none, at about twice their time."),
    function(body, subject) {
      if (!measured(subject)) {
        return(page_nothing_measured(body))
      }
      halves <- area_split(body, 1, 2)
      times(halves[[1]], subject)
      ratios(halves[[2]], subject)
    },
    measured, list(time_vs_size = times, overhead_vs_size = ratios)
  )
}
