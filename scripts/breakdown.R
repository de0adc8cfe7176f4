# Where the time of an overlapped sample goes, against the ideal.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

parts <- data.frame(
  column = c("call_us", "compute_us", "poll_us", "wait_us"),
  words = c("posting call", "compute", "polling", "wait"),
  colour = unname(hue[c("call", "compute", "poll", "transfer")])
)

draw_bars <- function(cells, shares, y, half, place) {
  start <- 0
  for (i in seq_len(nrow(parts))) {
    rect(place(start), y - half, place(start + shares[, i]), y + half, col = parts$colour[i],
         border = NA)
    start <- start + shares[, i]
  }
  doubtful <- verdict_state(cells$verdict) != "result"
  rect(place(0), y - half, place(start), y + half, border = NA,
       col = ifelse(doubtful, "#FFFFFF99", NA))
  contended <- cells$verdict == "contended"
  hatch(rep(place(0), sum(contended)), y[contended] - half, place(start[contended]),
        y[contended] + half)
}

draw_labels <- function(frame, cells, y, pitch) {
  size <- min(8.5, 0.85 * 72 * pitch)
  columns <- list(
    list(-1, "Size", size_label(cells$bytes)),
    list(-0.1, "Compute", time_label(cells$comp_us)),
    list(frame$width + 0.75, "Took", time_label(cells$overlapped_us)),
    list(frame$width + 1.45, "Ideal", time_label(cells$ideal_us)),
    list(frame$width + 2.35, "Verdict", cells$verdict)
  )
  for (column in columns) {
    text_draw(frame$left + column[[1]], frame$top - 0.12, column[[2]], 8.5, 1, bold = TRUE)
    text_draw(frame$left + column[[1]], y, column[[3]], size, 1)
  }
}

draw_key <- function(where) {
  marks <- c("whole sample, with its 95% interval", "one after the other", "pale: no verdict")
  key_flow(where, c(parts$words, marks), function(i, x, y) {
    fill <- c(parts$colour, NA, NA, adjustcolor(hue[["compute"]], 0.4))[i]
    rect(x - 0.12, y - 0.07, x + 0.12, y + 0.07, col = fill, border = NA)
    points(x, y, pch = c(rep(NA, nrow(parts)), 16, 5, NA)[i])
  })
}

draw_breakdown <- function(body, cells) {
  if (nrow(cells) == 0) {
    return(page_nothing_measured(body))
  }
  room <- area_inset(body, 1.75, 0.25, 2.35, 0.85)
  pitch <- min(0.7, room$height / nrow(cells))
  frame <- area_inset(room, bottom = room$height - pitch * nrow(cells))
  y <- frame$top + (seq_len(nrow(cells)) - 0.5) * pitch
  relative <- function(us) us / cells$ideal_us
  shares <- pmax(relative(as.matrix(cells[parts$column])), 0)
  reach <- c(0, 2.1, 1.02 * rowSums(shares), 1.02 * relative(cells$overlapped_us))
  place <- chart_x_axis(frame, axis_linear(reach, "Time, as a multiple of the ideal"))
  draw_bars(cells, shares, y, 0.32 * pitch, place)
  segments(place(1), frame$top, y1 = frame$bottom, lwd = 1.5)
  text_draw(place(1), frame$top - 0.12, "ideal", 8.5, 0.5)
  segments(place(relative(cells$overlapped_low_us)), y, place(relative(cells$overlapped_high_us)))
  points(place(relative(cells$overlapped_us)), y, pch = 16)
  points(place(relative(cells$comm_us + cells$comp_us)), y, pch = 5)
  draw_labels(frame, cells, y, pitch)
  draw_key(area(body$left, frame$bottom + 0.6, body$right, body$bottom))
}

pages <- function(run) {
  page_for_each(
    run$series, "Where the time goes",
    paste("Perfect overlap ends at the ideal, the longer of communication and compute.",
          "Each part is its slowest rank's, so a bar may pass its dot."),
    function(body, subject) draw_breakdown(body, cells_by_size(run, subject)),
    function(subject) nrow(cells_by_size(run, subject)) > 0
  )
}
