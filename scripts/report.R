# Every graph of a run, each in a file of its own, and all of them in the report.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

graphs <- c("summary", "overview", "overhead_ratio", "comm_ratio", "comp_ratio", "mpi_impact",
            "breakdown", "speedup", "time_vs_size", "ranks", "nodes")

documents <- function(run) {
  names <- setdiff(graphs, if (nrow(run$series) < 2) "overview")
  each <- lapply(setNames(nm = names), function(name) graph_load(name)$pages(run))
  c(each, list(report = pages_that_tell(do.call(c, unname(each)))))
}
