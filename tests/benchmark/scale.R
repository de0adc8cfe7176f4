# Known answers on many ranks, which are simulated.

known_at_scale <- function(ranks, mode) {
  slow_rank <- ranks * 3 / 4 - 1
  launcher <- c("env", paste0("SIMULATED_MODE=", mode), paste0("SIMULATED_RANK=", slow_rank),
                file.path(srcdir, "tests/beds/simulate"), ranks, "--cfg=smpi/wtime:4e-6")
  options <- paste("-C iallreduce --threads 1 -m 2K --comp-times match --precision 0.2 --no-check",
                   "--watchdog 1h")
  cell <- bench(paste0(mode, ranks), options, launcher, built("smpi/bench_nbc"), limit = 3600)
  findings <- table_of(attr(cell, "file"), "findings")
  named <- as.numeric(sub("Straggler: rank ([0-9]+) .*", "\\1",
                          findings$text[findings$topic == "straggler"]))
  truth <- c(background = 0, wait = 1, half = 0.5, "slow-rank" = 1)[[mode]]
  cause <- if (truth == 0) "none" else "wait"
  target(sprintf("%s on %d simulated ranks", mode, ranks),
         sprintf("%.3f, %s, %s named, in %.0f s", cell$overhead_ratio, cell$cause,
                 if (length(named)) paste("rank", named) else "no rank", attr(cell, "seconds")),
         sprintf("within 0.05 of %g, %s", truth, cause),
         abs(cell$overhead_ratio - truth) <= 0.05 && cell$cause == cause &&
         cell$verdict != "unresolved" &&
           identical(named, slow_rank[mode == "slow-rank"]))
  cell
}

sections$scale <- function() {
  if (!file.exists(built("smpi/bench_nbc"))) {
    return(unmeasured("known answers at scale", "SimGrid"))
  }
  for (ranks in c(64, 256, 1024)) {
    for (mode in c("background", "wait", "half", "slow-rank")) known_at_scale(ranks, mode)
  }
}
