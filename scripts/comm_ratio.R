# Whether the transfer moves while the program computes.

if (sys.nframe() == 0) {
  script <- gsub("~\\+~", " ", substring(grep("^--file=", commandArgs(), value = TRUE)[1], 8))
  source(file.path(dirname(script), "lib", "start.R"))
}

pages <- function(run) {
  scale <- colour_scale("Communication ratio", c(0, 0.25, 0.5, 1, 1.5), ramp, seq(0, 1.5, 0.25),
                        c("in the background" = 0.2, "all inside MPI calls" = 1))
  ratio_pages(
    run, "comm_ratio", "Communication ratio",
    paste("Time inside MPI calls, over the communication alone. Near 1 where the compute is the",
          "longer: nothing moved in the background."),
    scale, function(cells) ratio_looks(cells, "comm_ratio")
  )
}
