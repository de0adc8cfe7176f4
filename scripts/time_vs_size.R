# Times and the overhead ratio against message size, with their intervals.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

curves <- data.frame(
  name = c("blocking", "comm", "overlapped"),
  words = c("blocking call", "non-blocking, alone", "overlapped with compute of like length"),
  colour = unname(hue[c("green", "blue", "red")]),
  symbol = c(0, 16, 17)
)

# A collective with no payload stands at 1 byte.
size_axis <- function(bytes) {
  limits <- range(pmax(bytes, 1)) * c(0.7, 1.4)
  if (length(unique(bytes)) == 1) {
    return(axis_log(limits, max(bytes, 1), "Message size", function(tick) size_label(bytes[1])))
  }
  ticks <- if (limits[2] / limits[1] > 1000) 4^(0:25) else 2^(0:50)
  axis_log(limits, ticks, "Message size", size_label)
}

time_axis <- function(us) {
  limits <- range(us[is.finite(us) & us > 0], if (!any(us > 0, na.rm = TRUE)) 1) * c(0.6, 1.6)
  steps <- if (limits[2] / limits[1] > 1000) 1 else c(1, 2, 5)
  axis_log(limits, c(outer(steps, 10^(-3:10))), "Time", time_label)
}

draw_curve <- function(at, cells, curve) {
  if (curve$name == "overlapped") {
    cells <- cells[cells$diagonal == 1, ]
  }
  if (nrow(cells) > 0) {
    x <- at$x(pmax(cells$bytes, 1))
    y <- function(suffix) at$y(cells[[paste0(curve$name, suffix)]])
    lines(x, y("_us"), col = curve$colour, lwd = 1.3)
    chart_whiskers(x, y("_low_us"), y("_high_us"), curve$colour)
    points(x, y("_us"), pch = curve$symbol, col = curve$colour, cex = 1.1)
  }
}

draw_times <- function(frame, cells) {
  times <- c(cells$comm_us, cells$blocking_us, cells$overlapped_us[cells$diagonal == 1])
  at <- chart(frame, size_axis(cells$bytes), time_axis(times))
  for (i in seq_len(nrow(curves))) {
    draw_curve(at, cells, curves[i, ])
  }
  key_flow(area(frame$left, frame$bottom + 0.5, frame$right, page_height), curves$words,
           function(i, x, y) {
             segments(x - 0.12, y, x + 0.12, col = curves$colour[i], lwd = 1.3)
             points(x, y, pch = curves$symbol[i], col = curves$colour[i])
           })
}

draw_overheads <- function(frame, cells) {
  state <- verdict_state(cells$verdict)
  result <- state == "result"
  reach <- c(-0.25, 1.5, cells$overhead_ratio[result])
  at <- chart(frame, size_axis(cells$bytes), axis_pad(axis_linear(reach, "Overhead ratio")))
  segments(frame$left, at$y(0:1), frame$right, lty = "dashed", col = ink[["soft"]])
  text_draw(frame$right + 0.1, at$y(0:1), c("hidden", "serialized"), 8, 0.5, ink[["soft"]],
            turn = 90)
  x <- at$x(pmax(cells$bytes, 1))
  colour <- ifelse(result, ink[["text"]], "#999999")
  chart_whiskers(x, at$y(cells$overhead_low), at$y(cells$overhead_high), colour)
  points(x, at$y(cells$overhead_ratio), pch = ifelse(state == "contended", 4, 21), col = colour,
         bg = ifelse(result, scale_colour(overhead_scale(), cells$overhead_ratio), "white"),
         cex = 1.3)
  key_flow(area(frame$left, frame$bottom + 0.5, page_body$right, page_height),
           c("result", "unresolved", "contended"), function(i, x, y) {
             points(x, y, pch = c(21, 21, 4)[i], col = c(ink[["text"]], "#999999", "#999999")[i],
                    bg = c(ramp[["bad"]], "white", NA)[i], cex = 1.3)
           })
}

draw_sizes <- function(body, cells) {
  if (nrow(cells) == 0) {
    return(page_nothing_measured(body))
  }
  halves <- area_split(area_inset(body, right = 0.2, bottom = 0.9), 1, 2)
  draw_times(area_inset(halves[[1]], left = 0.75), cells)
  draw_overheads(area_inset(halves[[2]], left = 0.75), cells)
}

pages <- function(run) {
  page_for_each(
    run$series, "Time against message size",
    paste("Medians with 95% intervals. With perfect overlap the triangles lie on the circles;",
          "with none, at about twice their time."),
    function(body, subject) draw_sizes(body, cells_by_size(run, subject))
  )
}
