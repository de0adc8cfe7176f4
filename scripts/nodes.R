# What all the nodes were doing, on one time axis.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

# Each panel adds up some columns of the nodes table.
panels <- list(
  "CPU busy (%)" = c("user_percent", "system_percent"),
  "CPU in the kernel (%)" = "system_percent",
  "CPU stolen (%)" = "steal_percent",
  "Frequency (MHz)" = "frequency_mhz",
  "Thermal throttles" = "throttles",
  "Involuntary switches (per s)" = "switches_per_s",
  "Memory (MiB)" = "memory_mib",
  "Network, in and out (MB/s)" = c("received_mb_s", "sent_mb_s"),
  "Disk, in and out (MB/s)" = c("read_mb_s", "written_mb_s"),
  "Power (W)" = "power_w"
)
# More hosts than this are drawn as a band.
hosts_named <- 6

# The time that each collective took, from its first phase to the next collective's.
collective_spans <- function(phases, end) {
  phases <- phases[nzchar(phases$collective), ]
  runs <- rle(phases$collective)
  from <- phases$time_s[cumsum(runs$lengths) - runs$lengths + 1]
  data.frame(name = runs$values, from = from, to = c(from, end)[-1])
}

seconds_axis <- function(end) {
  ticks <- Filter(function(tick) tick <= end, pretty(c(0, end), 6))
  list(limits = c(0, end), ticks = ticks, labels = three_digits(ticks), warp = identity)
}

# A rate holds over the whole time between two readings.
step_path <- function(at, from, to, value) {
  list(x = at$x(c(rbind(from, to))), y = at$y(rep(value, each = 2)))
}

draw_host <- function(at, nodes, value, host, colour, ...) {
  own <- nodes$host == host
  lines(step_path(at, nodes$start_s[own], nodes$time_s[own], value[own]), col = colour, ...)
}

# All nodes read their counters between the same rounds. Returns the host farthest from the median.
draw_band <- function(at, nodes, value) {
  known <- !is.na(value)
  nodes <- nodes[known, ]
  value <- value[known]
  over_hosts <- function(values, summary) c(tapply(values, nodes$reading, summary))
  path <- function(summary) {
    step_path(at, over_hosts(nodes$start_s, median), over_hosts(nodes$time_s, median),
              over_hosts(value, summary))
  }
  low <- path(min)
  high <- path(max)
  polygon(c(low$x, rev(high$x)), c(low$y, rev(high$y)), col = ink[["range"]], border = NA)
  distance <- rowsum(abs(value - ave(value, nodes$reading, FUN = median)), nodes$host)
  farthest <- if (max(distance) > 0) rownames(distance)[which.max(distance)] else ""
  if (nzchar(farthest)) {
    draw_host(at, nodes, value, farthest, ink[["warning"]])
  }
  lines(path(median), col = ink[["text"]], lwd = 1.5)
  farthest
}

draw_spans <- function(frame, x_axis, spans, named) {
  place <- axis_placer(x_axis, frame$left, frame$right)
  for (i in seq_len(nrow(spans))) {
    span <- area(place(spans$from[i]), frame$top, place(spans$to[i]), frame$bottom)
    shade <- if (i %% 2 == 1) ink[["band"]] else "white"
    rect(span$left, span$top, span$right, span$bottom, col = shade, border = NA)
    if (named) {
      rect(span$left, span$top, span$right, span$bottom, border = ink[["rule"]])
      upright <- text_width(spans$name[i], 7) > span$width - 0.04
      size <- if (upright) text_size_for(spans$name[i], span$height - 0.04, 6) else 7
      text_draw(span$x, span$y, spans$name[i], max(3, min(size, 72 * span$width)), 0.5,
                turn = 90 * upright)
    }
  }
}

draw_panel <- function(frame, nodes, value, title, x_axis, spans) {
  draw_spans(frame, x_axis, spans, FALSE)
  y_axis <- axis_linear(c(0, value, if (startsWith(title, "CPU busy")) 100), "", count = 2)
  at <- chart(frame, x_axis, axis_pad(y_axis, 0.07), 7)
  hosts <- unique(nodes$host)
  annotation <- ""
  if (length(hosts) > hosts_named) {
    annotation <- draw_band(at, nodes, value)
  } else {
    for (i in seq_along(hosts)) {
      draw_host(at, nodes, value, hosts[i], ink[["text"]], lty = i, lwd = 1.4)
    }
  }
  chart_heading(frame, title, annotation, 8, ink[["warning"]])
}

draw_key <- function(where, hosts, unread) {
  if (length(hosts) > hosts_named) {
    labels <- c(sprintf("median of %d nodes", length(hosts)), "lowest to highest",
                "the node farthest from the median, named above each panel")
    colours <- c(ink[["text"]], ink[["range"]], ink[["warning"]])
    key_flow(where, labels, function(i, x, y) {
      segments(x - 0.12, y, x + 0.12, col = colours[i], lwd = c(1.5, 10, 1)[i])
    })
  } else {
    labels <- text_shorten(hosts, where$width / length(hosts) - 0.56, 8)
    key_flow(where, labels, function(i, x, y) {
      segments(x - 0.12, y, x + 0.14, col = ink[["text"]], lty = i, lwd = 1.4)
    })
  }
  if (length(unread) > 0) {
    text_paragraph(where$left, where$top + 0.22, colour = ink[["soft"]], size = 7.5,
                   paste0("Not readable here: ", paste(unread, collapse = "; "), "."), where$width)
  }
}

draw_nodes <- function(body, nodes, phases) {
  nodes$reading <- ave(nodes$time_s, nodes$host, FUN = seq_along)
  values <- lapply(panels, function(columns) signif(Reduce(`+`, nodes[columns]), 5))
  read <- vapply(values, function(value) any(is.finite(value)), TRUE)
  end <- max(nodes$time_s, phases$time_s, 1e-3)
  x_axis <- seconds_axis(end)
  spans <- collective_spans(phases, end)
  span_widths <- 0.4 * body$width * (spans$to - spans$from) / end
  upright <- text_width(spans$name, 7) + 0.04 > span_widths
  strip <- max(0.2, text_width(spans$name[upright], 6) + 0.1)
  room <- area_inset(body, 0, strip + 0.15, 0, 0.85)
  parts <- area_split(room, max(1, ceiling(sum(read) / 2)), 2, 0.42)
  for (i in seq_len(sum(read))) {
    frame <- area_inset(parts[[i]], left = 0.45)
    x_axis$title <- if (i > sum(read) - 2) "Time since the start (s)" else ""
    draw_panel(frame, nodes, values[read][[i]], names(panels)[read][i], x_axis, spans)
    if (i <= 2) {
      top <- body$top - 0.1
      draw_spans(area(frame$left, top, frame$right, top + strip), x_axis, spans, TRUE)
    }
  }
  draw_key(area_inset(body, top = body$height - 0.35), unique(nodes$host), names(panels)[!read])
}

pages <- function(run) {
  launches <- unique(run$nodes$launch)
  hosts <- length(unique(run$nodes$host))
  titles <- if (length(launches) == 1) {
    paste(hosts, if (hosts == 1) "host" else "hosts")
  } else {
    sprintf("launch %.0f", launches)
  }
  page_for_each(
    data.frame(launch = launches, title = titles), "Nodes",
    paste("Counters read between rounds, shaded by collective.",
          "A node that leaves the others, or a sudden step, may explain a slow result."),
    function(body, subject) {
      draw_nodes(body, run$nodes[run$nodes$launch == subject$launch, ],
                 run$phases[run$phases$launch == subject$launch, ])
    },
    # One interval shows no course.
    function(subject) anyDuplicated(run$nodes$host[run$nodes$launch == subject$launch]) > 0
  )
}
