# The ranking of the variants that bench_nbc_advise tried.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

gain_scale <- colour_scale("Time saved (%)", c(-50, -20, 0, 15, 50), rev(ramp), seq(-50, 50, 25),
                           c(slower = -40, "the same" = 0, faster = 40))

input <- function(request) {
  files <- request$files
  if (!is_advice(files)) {
    fail("this graph needs one advice file. Give the NAME_advice.dat of bench_nbc_advise.",
         status = 2)
  }
  input_describe(tables_open(files, c("cells", "gains")), files)
}

# What tells variants apart is at the end of a variable's name.
short_name <- function(variant) {
  gsub("OMPI_MCA_(coll_libnbc_)?|MPIR_CVAR_", "", variant)
}

baseline_words <- function(candidates) {
  if (any(candidates$baseline == "plain")) "the plain non-blocking call" else "the blocking call"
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
  # One launch has no interval, and is all that a clear loser gets.
  state <- ifelse(clear %in% TRUE | (is.na(low) & candidates$gain_percent < 0), "result",
                  "unresolved")
  ifelse(candidates$contended == 1, "contended", ifelse(candidates$failed == 1, "missing", state))
}

# The best variant over all the steps is on top.
gains_map <- function(candidates) {
  step <- step_of(candidates)
  firsts <- candidates[!duplicated(step), ]
  variants <- names(sort(tapply(candidates$place, candidates$variant, mean), decreasing = TRUE))
  several <- length(unique(firsts$collective)) > 1
  label <- paste0(percent_label(candidates$gain_percent), ifelse(candidates$chosen == 1, " *", ""))
  list(rows = short_name(variants), titles = c("", "Message size", ""),
       columns = paste0(if (several) paste0(firsts$collective, " "), size_label(firsts$bytes)),
       tiles = map_tiles(match(candidates$variant, variants), as.integer(step),
                         gain_state(candidates), candidates$gain_percent, label))
}

draw_bars <- function(frame, ranking, y, half) {
  reach <- c(0, 1.02 * ranking$total_us, pmin(ranking$total_high_us, 1.3 * max(ranking$total_us)))
  place <- chart_x_axis(frame, axis_linear(reach, "Time of a step", count = 4, function(us) {
    ifelse(us == 0, "0", time_label(us))
  }), 7.5)
  contended <- ranking$contended == 1
  fill <- ifelse(ranking$chosen == 1, ramp[["best"]], ink[["range"]])
  fill[contended] <- tile_states["contended", "fill"]
  end <- place(ranking$total_us)
  rect(frame$left, y - half, end, y + half, col = fill, border = NA)
  hatch(rep(frame$left, sum(contended)), y[contended] - half, end[contended], y[contended] + half)
  segments(place(ranking$total_low_us), y, place(ranking$total_high_us))
}

draw_ranking <- function(where, ranking) {
  decisions <- c(change = paste("use", short_name(ranking$variant[ranking$chosen == 1][1])),
                 keep = paste("keep", baseline_words(ranking)), unclear = "no clear difference",
                 contended = "contended")
  first <- ranking[1, ]
  narrow <- where$width < 5
  room <- area_inset(where, top = if (narrow) 0 else 0.2, bottom = 0.42)
  pitch <- min(0.4, room$height / nrow(ranking))
  size <- min(8.5, 0.8 * 72 * pitch)
  if (!narrow) {
    chart_heading(room, sprintf("%s, %s, with %s of compute", first$collective,
                                size_label(first$bytes), time_label(first$comp_us)),
                  if (first$decision %in% names(decisions)) decisions[[first$decision]] else "")
  }
  names <- text_shorten(short_name(ranking$variant), 0.42 * where$width, size, TRUE)
  frame <- area_inset(room, max(text_width(names, size, TRUE), 1) + 0.1, 0,
                      if (narrow) 0.6 else 2.2,
                      room$height - pitch * nrow(ranking))
  y <- frame$top + (seq_len(nrow(ranking)) - 0.5) * pitch
  draw_bars(frame, ranking, y, 0.36 * pitch)
  bold <- ranking$chosen == 1
  text_draw(frame$left - 0.07, y, names, size, 1, bold = bold)
  text_draw(frame$right + 0.6, y, percent_label(ranking$gain_percent), size, 1, bold = bold)
  remark <- interval_label(ranking$gain_low, ranking$gain_high, percent_label)
  remark[ranking$launches == 1] <- "one launch"
  remark[ranking$variant == ranking$baseline] <- "the baseline"
  remark[ranking$contended == 1] <- "contended"
  remark[ranking$failed == 1] <- "failed"
  if (!narrow) {
    text_draw(frame$right + 0.8, y, remark, size, colour = ink[["soft"]])
  }
}

ranking_page <- function(batch, per_page) {
  figure <- function(ranking) function(where) draw_ranking(where, ranking)
  page(
    "Ranking of the variants",
    paste0("Shorter is better; a blue bar is the one to use. Lines are 95% intervals, and figures ",
           "are the time saved over ", baseline_words(batch[[1]]), "."),
    function(body) Map(draw_ranking, area_split(body, per_page, 1, 0.15)[seq_along(batch)], batch),
    paste(batch[[1]]$collective[1], size_label(batch[[1]]$bytes[1])),
    figures = setNames(lapply(batch, figure),
                       vapply(batch, function(ranking) paste0("ranking_", ranking$step[1] + 1), ""))
  )
}

# For a program: what each variant was predicted to save, and below it what it did save.
draw_program_gains <- function(where, gains) {
  gains <- head(gains[order(gains$runs == 0), ], 8)
  pitch <- min(0.7, (where$height - 0.75) / nrow(gains))
  frame <- area(where$left + 0.2, where$top, where$right - 0.2, where$top + pitch * nrow(gains))
  reach <- unlist(gains[c("predicted_s", "measured_s", "measured_low_s", "measured_high_s")])
  place <- chart_x_axis(frame, seconds_axis(reach, "Time saved"))
  y <- frame$top + (seq_len(nrow(gains)) - 0.42) * pitch
  names <- paste0(short_name(gains$variant),
                  ifelse(gains$changes_code == 1, " (a change of code)", ""))
  text_draw(frame$left + 0.03, y - 0.38 * pitch, text_shorten(names, frame$width, 8, TRUE), 8,
            bold = gains$chosen == 1)
  fills <- c(ink[["range"]], ramp[["good"]])
  rect(place(0), y - 0.2 * pitch, place(gains$predicted_s), y, col = fills[1], border = NA)
  rect(place(0), y, place(gains$measured_s), y + 0.2 * pitch, col = fills[2], border = NA)
  segments(place(gains$measured_low_s), y + 0.1 * pitch, place(gains$measured_high_s))
  key_fills(area_inset(where, 0.1, frame$height + 0.5),
            c("predicted", "measured, with its 95% interval"), fills)
}

program_pages <- function(advice) {
  gains <- advice$gains
  draw <- function(where) {
    if (nrow(gains) == 0) page_nothing_measured(where) else draw_program_gains(where, gains)
  }
  front <- front_pages(advice$findings, "Advice for a program",
                       "Only a gain that was measured in the program itself is advised.",
                       list("Time saved in a run" = draw))
  front[[1]]$figures <- list(gains = draw)
  front
}

pages <- function(advice) {
  if ("Program" %in% advice$findings$topic) {
    return(program_pages(advice))
  }
  candidates <- advice$cells
  baseline <- baseline_words(candidates)
  gains <- function(where) {
    map_with_key(where, gains_map(candidates), gain_scale, 7.5,
                 tile_states[c("unresolved", "contended", "missing"), ])
  }
  front <- front_pages(
    advice$findings, paste(c("Advice", unique(candidates$collective)), collapse = ": "),
    paste0("Every variant did the same sizes and the same total work. Blue saves time over ",
           baseline,
           ", and * marks the one to use."),
    setNames(list(gains), paste("Time saved over", baseline))
  )
  per_page <- if (length(unique(candidates$variant)) > 18) 1 else 2
  rankings <- split(candidates, step_of(candidates))
  c(front, lapply(in_batches(rankings, per_page), ranking_page, per_page))
}
