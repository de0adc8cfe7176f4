# Where a program waits for MPI: its top call sites, and with a run, their places on the overhead
# map.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

sites_drawn_max <- 8
part_words <- c("could be hidden, at most", "only a change of code can hide it")

input <- function(request) {
  is_profile <- formats_of(request$files) == "profile"
  if (sum(is_profile) != 1) {
    fail("this graph needs one profile. Give the NAME_profile.dat of bench_nbc_profile.",
         status = 2)
  }
  profile <- input_describe(tables_open(request$files[is_profile], "sites"),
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

draw_sites <- function(where, sites) {
  fills <- c(ramp[["best"]], hue[["transfer"]])
  pitch <- min(0.62, (where$height - 0.75) / nrow(sites))
  frame <- area(where$left + 0.1, where$top, where$right - 0.5, where$top + pitch * nrow(sites))
  place <- chart_x_axis(frame, seconds_axis(sites$exposed_s, "Time on the mean rank that runs it"))
  y <- frame$top + (seq_len(nrow(sites)) - 0.35) * pitch
  text_draw(frame$left + 0.03, y - 0.36 * pitch,
            text_shorten(site_names(sites), where$width - 0.2, 8), 8)
  rect(frame$left, y - 0.17 * pitch, place(sites$exposed_s), y + 0.17 * pitch, col = fills[2],
       border = NA)
  rect(frame$left, y - 0.17 * pitch, place(sites$hideable_s), y + 0.17 * pitch, col = fills[1],
       border = NA)
  text_draw(place(sites$exposed_s) + 0.05, y, sprintf("%.0f%%", sites$exposed_percent), 8)
  key_fills(area_inset(where, 0.1, frame$height + 0.5), part_words, fills)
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

pages <- function(profile) {
  sites <- head(profile$sites, sites_drawn_max)
  sites$number <- seq_len(nrow(sites))
  draw <- if (nrow(sites) == 0) page_nothing_measured else function(where) draw_sites(where, sites)
  front <- front_pages(
    profile$findings, "Where the program waits for MPI",
    "Time inside MPI calls is exposed. A wait can hide behind the compute since its post.",
    list("Exposed time at each call site" = draw)
  )
  front[[1]]$figures <- list(sites = draw)
  c(front, if (!is.null(profile$run)) map_pages(profile$run, sites))
}
