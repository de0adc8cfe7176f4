# Comparison and advice.

regresses <- function(old, new) {
  words <- c("--compare", old, new, "--fail-on-regression")
  system2(built("bench_nbc_report"), words, stdout = FALSE, stderr = FALSE) == 3
}

sections$compare <- function() {
  series <- function(name, options, launcher) {
    lapply(0:launches, function(i) bench(paste0(name, i), options, launcher))
  }
  files <- function(runs) vapply(runs, attr, "", "file")
  idle <- series("idle", "-C iallreduce --quick", mpiexec)
  contended <- sum(vapply(idle[-1], function(cells) any(cells$verdict == "contended"), TRUE))
  target(
    "contended on an idle machine", paste(contended, "of", launches), "1 of 20",
    contended <= launches / 20
  )
  alarms <- sum(mapply(regresses, head(files(idle), -1), files(idle)[-1]))
  target("false alarms", paste(alarms, "of", launches), "1 of 20", alarms <= launches / 20)

  options <- "-C iallreduce --comm-times 2ms --comp-times 2ms"
  before <- series("before", options, layered(MODE = "fraction", FRACTION = 0.6))
  after <- series("after", options, layered(MODE = "fraction", FRACTION = 0.3))
  caught <- sum(mapply(regresses, files(before)[-1], files(after)[-1]))
  target(
    "a planted change of 0.3 is caught", paste(caught, "of", launches), "19 of 20",
    caught >= 0.95 * launches
  )
}

advise <- function(name, options, launcher, program = built("bench_nbc_advise")) {
  output <- run(c(program, "-C", "iallreduce", "-o", name, options, "--", launcher))
  structure(table_of(paste0(name, "_advice.dat")), seconds = attr(output, "seconds"))
}

sections$advice <- function() {
  plain <- advise("plain", NULL, mpiexec)
  wall_time("default advice", attr(plain, "seconds"), 120)
  figure("decisions on shared memory", paste(plain$decision[plain$place == 1], collapse = " "))
  if (is.null(two_hosts())) {
    return(unmeasured("advice on the two-host bed", "root and namespaces"))
  }
  options <- c("-m", "128K", "--try", "OMPI_MCA_btl_tcp_eager_limit=1048576")
  ranking <- advise("tcp", options, two_hosts())
  best <- ranking[ranking$chosen == 1, ]
  value <- sprintf(
    "%s saves %.1f%% (%.1f to %.1f)", best$variant, best$gain_percent, best$gain_low, best$gain_high
  )
  target("a remedy for 128 KiB over TCP", value[1], "a decision", nrow(best) == 1)
}
