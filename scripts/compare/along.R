# The step's time along the number of ranks, or along the date: a chart for each of a few sizes.

along_place <- function(runs, rows) {
  if (runs$by == "ranks") rows$ranks else rows$unix_s
}

along_axis <- function(runs) {
  places <- along_place(runs, runs$runs)
  if (runs$by == "ranks") {
    return(axis_log(range(places) * c(0.85, 1.18), sort(unique(places)), "Ranks", three_digits))
  }
  ends <- range(places) + c(-1, 1) * max(30, 0.03 * diff(range(places)))
  ticks <- pretty(as.POSIXct(ends, origin = "1970-01-01", tz = "UTC"), 4)
  ticks <- ticks[as.numeric(ticks) >= ends[1] & as.numeric(ticks) <= ends[2]]
  pattern <- if (diff(ends) > 3 * 86400) "%Y-%m-%d" else "%m-%d %H:%M"
  list(limits = ends, ticks = as.numeric(ticks), labels = format(ticks, pattern),
       title = "Date (UTC)", warp = identity)
}

# Up to that many sizes, evenly picked, but those first at which the step changed.
along_sizes <- function(rows, most) {
  sizes <- sort(unique(rows$common_bytes))
  changed <- rows$common_bytes[order(-abs(rows$change_percent))]
  changed <- head(changed, sum(rows$change_percent != 0))
  spaced <- sizes[round(seq(length(sizes), 1, length.out = min(most, length(sizes))))]
  sort(head(unique(c(head(changed, 1), spaced)), most))
}

along_heading <- function(rows, bytes) {
  own <- rows[rows$common_bytes == bytes, ]
  sprintf("%s, %s, with %s of compute", own$collective[1], size_label(bytes),
          time_label(own$common_comp_us[1]))
}

draw_changes <- function(frame, at, x, percents) {
  colour <- ramp[ifelse(percents > 0, "worst", "best")]
  segments(at$x(x), frame$top, y1 = frame$bottom, col = colour, lty = "dashed")
  text_draw(at$x(x) - 0.04, frame$top + 0.12, sprintf("%+.0f%%", percents), 8, 1, colour,
            bold = TRUE)
}

draw_along <- function(where, runs, rows, bytes) {
  rows <- rows[rows$common_bytes == bytes, ]
  styles <- run_styles(runs)
  keyed <- nrow(styles) > 1
  frame <- chart_frame(where, keyed * curve_key_lines(where, styles))
  at <- chart(frame, along_axis(runs), time_axis(rows$step_us, "Time of a step"))
  x <- along_place(runs, rows)
  for (i in seq_len(nrow(styles))) {
    own <- rows$curve == styles$words[i]
    curve_draw(at, x[own], with_bounds(rows[own, ], "step"), styles[i, ])
  }
  changed <- rows$change_percent != 0
  if (any(changed)) {
    draw_changes(frame, at, x[changed], rows$change_percent[changed])
  }
  if (keyed) {
    curve_key(where, styles)
  }
}

along_pictures <- function(runs, collective) {
  rows <- size_rows(runs, collective)
  sizes <- along_sizes(rows, 2)
  setNames(lapply(sizes, function(bytes) function(where) draw_along(where, runs, rows, bytes)),
           vapply(sizes, along_heading, "", rows = rows))
}

along_pages <- function(runs, subjects) {
  reading <- if (runs$by == "date") "Dashes mark a lasting change." else "Flat curves scale well."
  page_for_each(
    subjects, paste("Time of a step by", runs$by), paste(reading, "Short lines are 95% intervals."),
    function(body, subject) {
      rows <- size_rows(runs, subject$title)
      sizes <- along_sizes(rows, 6)
      parts <- area_split(body, ceiling(length(sizes) / 2), min(2, length(sizes)), 0.1)
      for (i in seq_along(sizes)) {
        where <- area_inset(parts[[i]], top = 0.2)
        chart_heading(area_inset(where, 0.75), along_heading(rows, sizes[i]), size = 8.5)
        draw_along(where, runs, rows, sizes[i])
      }
    },
    figures = setNames(list(function(where, subject) {
      rows <- size_rows(runs, subject$title)
      draw_along(where, runs, rows, along_sizes(rows, 1))
    }), paste0("step_by_", runs$by))
  )
}
