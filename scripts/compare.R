# Two runs: their overhead maps side by side, and the difference.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

change_scale <- colour_scale("New minus old", c(-1, -0.3, 0, 0.3, 1), ramp, seq(-1, 1, 0.5),
                             c(better = -0.8, "within noise" = 0, worse = 0.8))
change_states <- tile_states[c("unresolved", "contended", "missing"), ]
change_states$words <- c("cannot be compared", "contended in either run", "not in both runs")

input <- function(files) {
  both <- tables_open(files, "cells", "--compare")
  both$sides <- list(Old = run_open(files[1]), New = run_open(files[2]))
  both$names <- c(setup_text(both$findings, "Old"), setup_text(both$findings, "New"))
  both$folder <- both$sides$New$folder
  both$stem <- paste0(both$sides$Old$stem, "_vs_", both$sides$New$stem)
  both$footer <- paste0(c("old: ", "new: "), both$names, collapse = "  |  ")
  both
}

# Only a change beyond noise gets a colour of its own.
change_looks <- function(pairs) {
  either <- function(verdict) pairs$old_verdict == verdict | pairs$new_verdict == verdict
  state <- ifelse(pairs$change == "unknown", "unresolved", "result")
  state[either("contended")] <- "contended"
  state[either("absent")] <- "missing"
  speed <- c(slower = 1, faster = -1)[pairs$change]
  moved <- pairs$change %in% c("worse", "better")
  list(
    state = state,
    value = ifelse(is.na(speed), ifelse(moved, pairs$difference, 0), speed),
    label = ifelse(is.na(speed), sprintf("%+.2f", round(pairs$difference, 2) + 0), pairs$change),
    detail = ifelse(is.na(speed), ifelse(state == "result", sprintf("noise %.2f", pairs$noise), ""),
                    sprintf("time \u00d7 %.2f", pairs$slowdown))
  )
}

draw_difference <- function(where, both, collective, size = 9) {
  pairs <- both$cells[both$cells$collective %in% collective & both$cells$probe == 0, ]
  pairs$bytes <- pairs$new_bytes
  map_with_key(where, cells_map(pairs, change_looks(pairs)), change_scale, size, change_states)
}

draw_sides <- function(body, both, collective) {
  halves <- area_split(area_inset(body, top = 0.2, bottom = key_map_height), 1, 2)
  for (i in 1:2) {
    run <- both$sides[[i]]
    subject <- head(run$series[run$series$collective == collective, ], 1)
    chart_heading(halves[[i]], paste(c(names(both$sides)[i], subject$title), collapse = ": "),
                  both$names[i], 10)
    if (nrow(subject) == 0) {
      page_message(halves[[i]], paste("This run did not measure", collective))
    } else {
      map_draw(halves[[i]], series_map(run, subject), overhead_scale(), 8)
    }
  }
  key_map(body, overhead_scale())
}

pages <- function(both) {
  subjects <- data.frame(title = unique(both$cells$collective))
  reading <- paste("The new overhead ratio minus the old: blue got better, and red worse.",
                   "'Slower' and 'faster' are of the communication itself.")
  changed <- both$cells$collective[!both$cells$change %in% c("same", "unknown")]
  compared <- both$cells$collective[both$cells$change != "unknown"]
  first <- head(c(changed, compared, subjects$title), 1)
  front <- front_pages(both$findings, "Comparison of two runs", reading,
                       paste(c("Change in overhead ratio", first), collapse = ": "),
                       function(where) draw_difference(where, both, first, 8))
  sides <- page_for_each(
    subjects, "Old and new",
    "The overhead ratio of both runs, in the same colours: 0 is hidden, and 1 is serialized.",
    function(body, subject) draw_sides(body, both, subject$title)
  )
  differences <- page_for_each(subjects, "Difference", reading, function(body, subject) {
    draw_difference(body, both, subject$title)
  })
  differences <- lapply(differences, function(page) {
    modifyList(page, list(key = paste(page$key, "difference")))
  })
  c(front, rbind(sides, differences))
}
