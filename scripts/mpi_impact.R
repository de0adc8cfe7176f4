# What MPI costs the compute while nothing is sent.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

# A progress thread that takes the workers' cores is such a cost, so contended cells keep a figure.
impact_looks <- function(cells) {
  looks <- ratio_looks(cells, "mpi_impact_ratio", "mpi_impact")
  shown <- looks$state == "contended" & !is.na(looks$value)
  looks$detail[shown] <- looks$label[shown]
  looks
}

draw_impact <- function(body, run, subject) {
  cells <- of_series(run$cells, subject)
  if (nrow(cells) == 0) {
    return(page_nothing_measured(body))
  }
  findings <- of_series(run$findings, subject)
  said <- findings$text[findings$topic == "impact"]
  if (all(is.na(cells$mpi_impact_ratio))) {
    advice <- paste("MPI impact is not measured. Run bench_raw_estim on a node of the same kind,",
                    "and give its file to bench_nbc with -b.")
    return(page_message(body, c(said, advice)[1]))
  }
  top <- text_paragraph(body$left, body$top - 0.1, paste(said, collapse = " "), body$width)
  map_with_key(area_inset(body, top = top + 0.15 - body$top),
               series_map(run, subject, impact_looks), slowdown_scale("MPI impact"))
}

pages <- function(run) {
  page_for_each(
    run$series, "MPI impact",
    paste("Compute alone in the MPI program, over the same work without MPI.",
          "Above 1: MPI costs time even when idle, or the machine slowed."),
    function(body, subject) draw_impact(body, run, subject)
  )
}
