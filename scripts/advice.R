# The ranking of the remedies that bench_nbc_advise tried.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

gain_scale <- colour_scale("Time saved (%)", c(-50, -20, 0, 15, 50), rev(ramp), seq(-50, 50, 25),
                           c(slower = -40, "as blocking" = 0, faster = 40))

input <- function(files) {
  if (!is_advice(files)) {
    fail("this graph needs one advice file. Give the NAME_advice.dat of bench_nbc_advise.",
         status = 2)
  }
  input_describe(tables_open(files, "cells"), files)
}

percent_label <- function(value) {
  ifelse(is.na(value), "", sub("^[+-]0%", "0%", sprintf("%+.0f%%", value)))
}

step_of <- function(candidates) {
  factor(paste(candidates$collective, candidates$step),
         unique(paste(candidates$collective, candidates$step)))
}

# A gain is a result when its interval tells its sign, or is narrow.
gain_state <- function(candidates) {
  low <- candidates$gain_low
  high <- candidates$gain_high
  clear <- low > 0 | high < 0 | high - low < 10 | candidates$chosen == 1
  ifelse(candidates$contended == 1, "contended", ifelse(clear %in% TRUE, "result", "unresolved"))
}

# The best remedy over all the steps is on top.
gains_map <- function(candidates) {
  step <- step_of(candidates)
  firsts <- candidates[!duplicated(step), ]
  variants <- names(sort(tapply(candidates$place, candidates$variant, mean), decreasing = TRUE))
  several <- length(unique(firsts$collective)) > 1
  label <- paste0(percent_label(candidates$gain_percent), ifelse(candidates$chosen == 1, " *", ""))
  list(rows = variants, titles = c("", "Message size", ""),
       columns = paste0(if (several) paste0(firsts$collective, " "), size_label(firsts$bytes)),
       tiles = map_tiles(match(candidates$variant, variants), as.integer(step),
                         gain_state(candidates), candidates$gain_percent, label))
}

draw_bars <- function(frame, ranking, y, half) {
  reach <- c(0, ranking$total_us, pmin(ranking$total_high_us, 1.3 * max(ranking$total_us)))
  place <- chart_x_axis(frame, axis_linear(reach, "Total time", count = 4, function(us) {
    ifelse(us == 0, "0", time_label(us))
  }), 7.5)
  contended <- ranking$contended == 1
  fill <- ifelse(ranking$chosen == 1, hue[["blue"]], "#B9D9EE")
  fill[contended] <- tile_states["contended", "fill"]
  end <- place(ranking$total_us)
  rect(frame$left, y - half, end, y + half, col = fill, border = NA)
  hatch(rep(frame$left, sum(contended)), y[contended] - half, end[contended], y[contended] + half)
  segments(place(ranking$total_low_us), y, place(ranking$total_high_us))
}

draw_ranking <- function(where, ranking) {
  decisions <- c(change = paste("use", ranking$variant[ranking$chosen == 1][1]),
                 keep = "keep the blocking call", unclear = "no clear difference",
                 contended = "contended")
  first <- ranking[1, ]
  room <- area_inset(where, top = 0.2, bottom = 0.42)
  pitch <- min(0.4, room$height / nrow(ranking))
  size <- min(8.5, 0.8 * 72 * pitch)
  chart_heading(room, sprintf("%s, %s, with %s of compute", first$collective,
                              size_label(first$bytes), time_label(first$comp_us)),
                if (first$decision %in% names(decisions)) decisions[[first$decision]] else "")
  names_width <- min(3.5, max(text_width(ranking$variant, size, TRUE), 1))
  frame <- area_inset(room, names_width + 0.1, 0, 2.2, room$height - pitch * nrow(ranking))
  y <- frame$top + (seq_len(nrow(ranking)) - 0.5) * pitch
  draw_bars(frame, ranking, y, 0.36 * pitch)
  bold <- ranking$chosen == 1
  text_draw(frame$left - 0.07, y, text_shorten(ranking$variant, 3.5, size, TRUE), size, 1,
            bold = bold)
  text_draw(frame$right + 0.65, y, percent_label(ranking$gain_percent), size, 1, bold = bold)
  text_draw(frame$right + 0.8, y, size = size, colour = ink[["soft"]],
            ifelse(ranking$contended == 1, "contended",
                   interval_label(ranking$gain_low, ranking$gain_high, percent_label)))
}

ranking_page <- function(batch, per_page) {
  page(
    "Ranking of the remedies",
    paste("Shorter is better; a dark bar is the one to use. Lines are 95% intervals, and figures",
          "are the time saved over the blocking call."),
    function(body) Map(draw_ranking, area_split(body, per_page, 1, 0.15)[seq_along(batch)], batch),
    paste(batch[[1]]$collective[1], size_label(batch[[1]]$bytes[1]))
  )
}

pages <- function(advice) {
  candidates <- advice$cells
  front <- front_pages(
    advice$findings, paste(c("Advice", unique(candidates$collective)), collapse = ": "),
    paste("Every remedy did the same sizes and the same total work.",
          "Blue saves time over the blocking call, and * marks the one to use."),
    "Time saved over the blocking call",
    function(where) {
      map_with_key(where, gains_map(candidates), gain_scale, 8,
                   tile_states[c("unresolved", "contended", "missing"), ])
    }
  )
  per_page <- if (length(unique(candidates$variant)) > 18) 1 else 2
  rankings <- split(candidates, step_of(candidates))
  c(front, lapply(in_batches(rankings, per_page), ranking_page, per_page))
}
