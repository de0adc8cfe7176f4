# How much of the shorter of communication and compute is not hidden behind the longer.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

pages <- function(run) {
  ratio_pages(
    run, "overhead_ratio", "Overhead ratio",
    paste("0: the shorter of communication and compute is hidden. 1: they run in turn.",
          "Above 1: worse than that. Small figures are 95% intervals."),
    overhead_scale(), overhead_looks
  )
}
