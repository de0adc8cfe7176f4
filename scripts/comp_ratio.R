# Whether the transfer slows the compute.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

pages <- function(run) {
  ratio_pages(
    run, "comp_ratio", "Computation ratio",
    paste("Compute time beside the collective, over the same work alone.",
          "Above 1: the communication slowed the compute."),
    slowdown_scale("Computation ratio"), function(cells) ratio_looks(cells, "comp_ratio"),
    function(looks) looks$state == "result" & abs(looks$value - 1) > thresholds$impact_slight
  )
}
