# Where a program waits for MPI, and why: by call site, by rank, and with a run, on the overhead
# map.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

sites_drawn_max <- 8
cause_columns <- c("late_s", "busy_s", "transfer_s", "unknown_s")
cause_words <- c("partner late", "partner busy computing", "transfer", "unknown")

cause_fills <- function() c(hue[c("late", "busy", "transfer")], ink[["range"]])

input <- function(request) {
  is_profile <- formats_of(request$files) == "profile"
  if (!any(is_profile)) {
    fail("this graph needs a profile. Give the NAME_profile.dat of bench_nbc_profile.",
         status = 2)
  }
  profile <- input_describe(tables_open(request$files[is_profile], c("sites", "ranks")),
                            request$files[is_profile])
  if (!all(is_profile)) {
    profile$run <- run_open(request$files[!is_profile])
    if (!any(profile$sites$collective %in% profile$run$cells$collective)) {
      fail("the run measured none of the profile's operations. Run a command from its report.")
    }
  }
  profile
}

site_names <- function(sites) {
  paste0(sites$number, "  ", sites$call, " at ", sites$site)
}

percent_axis <- function(values, title) {
  axis_linear(c(0, values), title, count = 4, function(percent) paste0(three_digits(percent), "%"))
}

# Each row's running totals of the causes, from 0, in the unit of `whole`.
cause_edges <- function(rows, whole) {
  shares <- as.matrix(rows[cause_columns]) / pmax(rows$exposed_s, 1e-12)
  cbind(0, t(apply(shares * whole, 1, cumsum)))
}

draw_sites <- function(where, sites) {
  pitch <- min(0.62, (where$height - 0.95) / nrow(sites))
  frame <- area(where$left + 0.1, where$top, where$right - 0.5, where$top + pitch * nrow(sites))
  place <- chart_x_axis(frame, percent_axis(sites$exposed_percent, "Share of all the ranks' time"))
  y <- frame$top + (seq_len(nrow(sites)) - 0.35) * pitch
  sizes <- ifelse(is.na(sites$bytes), "", paste(" of", size_label(sites$bytes)))
  words <- paste0(sites$number, "  ", sites$call, sizes, " at ", sites$site)
  # The way through a library goes first, from its end, so that no name is cut in its middle.
  for (shorter in list(c(" to [^ ]*[)]$", ")"), c(" [(]through .*", ""))) {
    long <- text_width(words, 8) > where$width - 0.2
    words[long] <- sub(shorter[1], shorter[2], words[long])
  }
  text_draw(frame$left + 0.03, y - 0.36 * pitch, text_shorten(words, where$width - 0.2, 8), 8)
  edges <- cause_edges(sites, sites$exposed_percent)
  for (i in seq_along(cause_columns)) {
    rect(place(edges[, i]), y - 0.17 * pitch, place(edges[, i + 1]), y + 0.17 * pitch,
         col = cause_fills()[i], border = NA)
  }
  text_draw(place(sites$exposed_percent) + 0.05, y, sprintf("%.1f%%", sites$exposed_percent), 8)
  key_fills(area_inset(where, 0.1, frame$height + 0.5), cause_words, cause_fills())
}

# A column for each rank, stacked between the columns of `edges`.
draw_rank_columns <- function(frame, ranks, edges, fills, title) {
  ticks <- unique(round(pretty(ranks$rank, 8)))
  ticks <- ticks[ticks >= min(ranks$rank) & ticks <= max(ranks$rank)]
  across <- list(limits = range(ranks$rank) + c(-0.7, 0.7), ticks = ticks,
                 labels = sprintf("%.0f", ticks), title = "Rank", warp = identity)
  place <- chart(frame, across, seconds_axis(edges[, ncol(edges)], "Time"))
  half <- if (nrow(ranks) > 64) 0.5 else 0.35
  left <- place$x(ranks$rank - half)
  # Among thousands, one rank that stands out must still be seen.
  right <- pmax(place$x(ranks$rank + half), left + 0.012)
  for (i in seq_along(fills)) {
    rect(left, place$y(edges[, i]), right, place$y(edges[, i + 1]), col = fills[i], border = NA)
  }
  chart_heading(frame, title)
}

draw_ranks <- function(where, ranks) {
  halves <- lapply(area_split(area_inset(where, top = 0.3), 2, 1, 0.05), area_inset, left = 0.8,
                   top = 0.25, right = 0.1, bottom = 0.5)
  key_fills(area_inset(where, 0.8), cause_words, cause_fills())
  draw_rank_columns(halves[[1]], ranks, cause_edges(ranks, ranks$exposed_s), cause_fills(),
                    "How long each rank waited, and why")
  draw_rank_columns(halves[[2]], ranks, cbind(0, ranks$caused_s), ink[["soft"]],
                    "How long other ranks waited for it, as it was late or busy")
}

# Where values lie along the rows or columns of a map, from 0 to 1. Those beyond it go to its edge.
along_map <- function(values, steps, centres) {
  centres <- tapply(log(pmax(centres, 1)), steps, median)
  count <- length(centres)
  if (length(unique(centres)) < 2) {
    return(rep(0.5, length(values)))
  }
  (approx(centres, seq_len(count), log(pmax(values, 1)), yleft = 0.7, yright = count + 0.3,
          ties = mean)$y - 0.5) / count
}

draw_sites_on_map <- function(where, run, subject, sites) {
  cells <- of_series(run$cells, subject)
  sites <- sites[sites$collective == subject$collective, ]
  map <- cells_map(cells, overhead_looks(cells))
  room <- area_inset(where, bottom = 0.21 * nrow(sites) + 0.05)
  map_with_key(room, map, overhead_scale())
  frame <- map_frame(area_inset(room, bottom = key_map_height), map, 9)
  x <- frame$left + frame$width * along_map(sites$window_us, column_step(cells),
                                            cells$column_comp_us)
  y <- frame$bottom - frame$height * along_map(ifelse(is.na(sites$bytes), 0, sites$bytes),
                                               row_step(cells), cells$bytes)
  # Sites at one place stand side by side.
  x <- x + 0.24 * (ave(x, round(x, 1), round(y, 1), FUN = seq_along) - 1)
  points(x, y, pch = 21, bg = "white", cex = 2.6)
  text_draw(x, y, sites$number, 8, 0.5, bold = TRUE)
  words <- sprintf("%s: %s, with %s of compute", site_names(sites), size_label(sites$bytes),
                   time_label(sites$window_us))
  text_draw(where$left, room$bottom + 0.21 * seq_len(nrow(sites)),
            text_shorten(words, where$width, 8), 8)
}

map_pages <- function(run, sites) {
  draw <- function(where, subject) draw_sites_on_map(where, run, subject, sites)
  measured <- run$series$series %in% run$cells$series & run$series$collective %in% sites$collective
  pages_that_tell(page_for_each(
    run$series[measured, ], "Sites on the overhead map",
    "A number stands at its site's size and compute, or at the edge if that is beyond the map.",
    draw
  ))
}

rank_pages <- function(ranks) {
  draw <- function(where) draw_ranks(where, ranks)
  if (nrow(ranks) > 0) {
    list(page("Waiting by rank",
              "A rank that waits little above, and is waited for below, holds the others up.",
              draw, "ranks", figures = list(ranks = draw)))
  }
}

pages <- function(profile) {
  sites <- head(profile$sites[profile$sites$exposed_s > 0, ], sites_drawn_max)
  sites$number <- seq_len(nrow(sites))
  draw <- function(where) {
    if (nrow(sites) == 0) page_message(where, "No call waited.") else draw_sites(where, sites)
  }
  front <- front_pages(
    profile$findings, "Where the program waits for MPI",
    paste("The partner had not yet posted (late), had posted and was computing (busy),",
          "or was in MPI too or done (transfer)."),
    list("Waiting at each call site, by cause" = draw)
  )
  front[[1]]$figures <- list(sites = draw)
  c(front, rank_pages(profile$ranks), if (!is.null(profile$run)) map_pages(profile$run, sites))
}
