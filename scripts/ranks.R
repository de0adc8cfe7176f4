# Who is slow.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

panels <- data.frame(
  column = c("comp_relative", "comm_relative", "last_share"),
  title = c("Compute alone", "Communication alone", "Last to finish"),
  unit = c("\u00d7 median rank", "\u00d7 median rank", "% of samples"),
  factor = c(1, 1, 100),
  relative = c(TRUE, TRUE, FALSE)
)

rank_axis <- function(ranks, title) {
  last <- max(ranks)
  ticks <- seq(0, last, by = 2^max(0, ceiling(log2((last + 1) / 16))))
  pad <- max(0.5, 0.01 * last)
  list(limits = c(-pad, last + pad), ticks = ticks, labels = sprintf("%.0f", ticks), title = title,
       warp = identity)
}

draw_panel <- function(frame, ranks, panel, x_title) {
  value <- panel$factor * ranks[[panel$column]]
  relative <- panel$relative
  base <- if (relative) 1 else 0
  y_axis <- axis_linear(c(value, if (relative) c(0.9, 1.3) else 0), panel$unit, count = 4)
  at <- chart(frame, rank_axis(ranks$rank, x_title), axis_pad(y_axis, 0.06))
  slow <- relative & (value >= thresholds$straggler_from) %in% TRUE
  colour <- ifelse(slow, ink[["warning"]], ink[["soft"]])
  many <- max(ranks$rank) > 128
  segments(frame$left, at$y(base), frame$right, col = ink[["soft"]])
  segments(at$x(ranks$rank), at$y(base), y1 = at$y(value), col = colour, lwd = if (many) 0.3 else 1)
  points(at$x(ranks$rank), at$y(value), pch = ifelse(slow, 17, 16), col = colour,
         cex = ifelse(many & !slow, 0.35, 1.1))
  worst <- which.max(value)
  annotation <- sprintf("highest: %s, rank %.0f on %s", three_digits(value[worst]),
                        ranks$rank[worst], ranks$host[worst])
  chart_heading(frame, panel$title, paste(annotation, collapse = ""),
                colour = ink[[if (any(slow)) "warning" else "soft"]])
}

draw_ranks <- function(body, ranks) {
  parts <- area_split(area_inset(body, 0.75, 0.15, 0, 0.45), nrow(panels), 1, 0.55)
  for (i in seq_along(parts)) {
    draw_panel(parts[[i]], ranks, panels[i, ], if (i == length(parts)) "Rank" else "")
  }
}

pages <- function(run) {
  page_for_each(
    data.frame(title = unique(run$ranks$collective)), "Ranks",
    paste0("The slowest rank sets every time. Triangles mark ranks ",
           100 * (thresholds$straggler_from - 1),
           "% slower than the median; a rooted collective is uneven by nature."),
    function(body, subject) draw_ranks(body, run$ranks[run$ranks$collective == subject$title, ]),
    function(subject) {
      own <- run$ranks[run$ranks$collective == subject$title, ]
      any(c(own$comp_relative, own$comm_relative) >= thresholds$straggler_from, na.rm = TRUE)
    }
  )
}
