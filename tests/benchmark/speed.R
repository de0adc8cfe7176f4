# What a run costs, and how well it hits its own targets.

wall_time <- function(name, seconds, most) {
  target(paste("wall time,", name), sprintf("%.1f s", seconds), paste(most, "s"), seconds <= most)
}

sections$kernels <- function() {
  program <- built("tests/benchmark/kernel_ratios")
  if (!file.exists(program)) {
    return(unmeasured("kernel ratios", "OpenBLAS"))
  }
  # Each launch gets other pages of memory, which moves triad's ratio by up to 5%.
  ratios <- replicate(9, read.table(text = run(c("env", "OPENBLAS_NUM_THREADS=1", program)))[[4]])
  goals <- c("gemm against OpenBLAS" = 0.8, "triad against STREAM" = 0.95)
  for (i in 1:2) {
    value <- sprintf("%.2f (%.2f to %.2f)", median(ratios[i, ]), min(ratios[i, ]), max(ratios[i, ]))
    target(names(goals)[i], value, goals[i], median(ratios[i, ]) >= goals[i])
  }
  wall_time("bench_raw_estim", attr(run(built("bench_raw_estim")), "seconds"), 5)
}

# Whole default runs, by turns of two collectives. Each target must hold in every one.
sections$steps <- function() {
  runs <- lapply(seq_len(launches / 2), function(i) {
    cells <- bench(paste0("run", i), paste("-C", c("iallreduce", "iallgather")[i %% 2 + 1], "-T"))
    cells[cells$diagonal == 1, ]
  })
  verdicts <- unlist(lapply(runs, `[[`, "verdict"))
  resolved <- sum(!verdicts %in% c("unresolved", "contended"))
  target(
    "diagonal cells resolved", paste(resolved, "of", length(verdicts)), "all",
    resolved == length(verdicts)
  )
  for (axis in c("comm", "comp")) {
    misses <- vapply(runs, function(cells) {
      100 * median(abs(cells[[paste0(axis, "_us")]] / cells[[paste0(axis, "_target_us")]] - 1))
    }, 0)
    value <- sprintf("%.1f%% to %.1f%% in %d runs", min(misses), max(misses), length(runs))
    target(paste(axis, "time against its target"), value, "10%", all(misses <= 10))
  }
  ranges <- unlist(lapply(runs, function(cells) cells$bytes_max / cells$bytes_min))
  figure(
    "largest over smallest size of a diagonal cell",
    sprintf("median %.2f, at most %.2f", median(ranges), max(ranges))
  )
}

# An upper bound: a size that moves is checked between rounds, with the bookkeeping.
checking_seconds <- function(file) {
  phases <- table_of(file, "phases")
  visits <- aggregate(time_us ~ round + time_s, table_of(file, "samples"), sum)
  pauses <- diff(visits$time_s) - head(visits$time_us, -1) / 1e6
  diff(phases$time_s[phases$phase %in% c("check", "measure")]) +
    sum(pauses[diff(visits$round) > 0])
}

default_run <- function(collective) {
  cells <- bench(collective, paste("-C", collective, "-T"))
  wall_time(paste("default run of", collective), attr(cells, "seconds"), 30)
  skew <- median(cells$skew_us)
  target("start skew", sprintf("%.3f us", skew), "1 us", skew < 1)
  note <- grep("samples took", table_of(attr(cells, "file"), "findings")$text, value = TRUE)
  share <- as.numeric(sub(".*samples took ([0-9]+)%.*", "\\1", note))
  target("time inside samples", paste0(share, "%"), "85%", share >= 85)
  checking <- checking_seconds(attr(cells, "file")) / attr(cells, "seconds")
  target("time in payload checks", sprintf("%.1f%%", 100 * checking), "5%", checking < 0.05)
  cells
}

sections$default <- function() {
  default_run("iallgather")
  file <- attr(default_run("iallreduce"), "file")
  wall_time("graphs", attr(run(c(built("bench_nbc_gen_graphs"), file)), "seconds"), 10)
  wall_time("--quick", attr(bench("quick", "-C iallreduce --quick"), "seconds"), 5)
  one <- bench("one", "-C iallreduce --comm-times 2ms --comp-times 2ms")
  wall_time("one 2 ms cell", attr(one, "seconds"), 2)
}

sections$all <- function() {
  wall_time("-C all --quick", attr(bench("all", "-C all --quick"), "seconds"), 120)
}

# Rank 0 holds the most. A run that only starts MPI is the baseline, and buffers are tiny.
sections$memory <- function() {
  if (!file.exists("/usr/bin/time")) {
    return(unmeasured("memory", "GNU time"))
  }
  peak <- function(name, options) {
    run(c(mpiexec, "/usr/bin/time", "-a", "-o", name, "-f", "%M", built("bench_nbc"), options))
    max(scan(name, quiet = TRUE)) / 1024
  }
  extra <- peak("grid", c("-C", "iallreduce", "-m", "4:512", "--time-limit", "8s")) -
    peak("idle", "--show-placement")
  target("memory of a rank beyond MPI", sprintf("%.1f MiB", extra), "32 MiB", extra < 32)
}

against_osu <- function(collective) {
  cells <- bench(
    collective, paste("-C", collective, "-m 256K:4M --comp-times match --time-limit 2s")
  )
  # With next to no compute, the cells of a size make one transfer after another.
  steps <- paste0(1:8, "us", collapse = ",")
  warm <- bench("warm", paste("-C", collective, "-m 256K:4M --time-limit 2s --comp-times", steps))
  warm_us <- tapply(warm$comm_us, factor(warm$bytes, cells$bytes), median)
  type <- if (collective == "iallreduce") "mpi_float" else "mpi_char"
  output <- run(
    c(mpiexec, peer(paste0("osu_", collective)), "-f", "-T", type, "-m", "262144:4194304")
  )
  header <- sub("^# *", "", grep("^# Size", output, value = TRUE))
  osu_us <- peer_rows(output)[[grep("^Max Comm", strsplit(header, "\\) *|Size *")[[1]])]]
  rbind(cells$comm_us / osu_us, warm_us / osu_us)
}

sections$osu <- function() {
  if (is.null(peer("osu_iallreduce"))) {
    return(unmeasured("speed and times against OSU", "PEERS"))
  }
  seconds <- replicate(5, c(
    attr(bench("sweep", "-C iallreduce -m 4:1M --comp-times match"), "seconds"),
    attr(run(c(mpiexec, peer("osu_iallreduce"))), "seconds")
  ))
  ours <- median(seconds[1, ])
  theirs <- median(seconds[2, ])
  value <- sprintf("%.2f s against %.2f s, %.2fx", ours, theirs, ours / theirs)
  target("sweep of 4 B to 1 MiB against OSU", value, "1.5x", ours <= 1.5 * theirs)

  for (collective in c("iallreduce", "ialltoall", "ibcast")) {
    ratios <- apply(replicate(5, against_osu(collective)), 1:2, median, na.rm = TRUE)
    shown <- apply(ratios, 1, function(x) paste(sprintf("%.2f", x), collapse = " "))
    target(
      paste("comm_us over OSU's slowest rank, 256 KiB to 4 MiB,", collective),
      shown[1], "0.8 to 1.2", all(abs(ratios[1, ] - 1) <= 0.2)
    )
    figure("with no compute between the transfers, as in OSU's", shown[2])
  }
}
