# File I/O against known answers, and through the real library into memory.

# Open MPI's ROMIO lacks the collective ones.
with_collective <- function(names, library = "") {
  paste("-C", paste(c(names, if (library != "romio") paste0(names, "_all")), collapse = ","))
}

# The median of five launches. IMB-IO shares its 8 KiB out between the two ranks.
imb_overlap <- function(launcher, benchmark) {
  command <- c(launcher, peer("IMB-IO"), benchmark, "-npmin", 2, "-msglog", "13:13", "-iter", 10)
  median(replicate(5, {
    rows <- peer_rows(run(command))
    rows[nrow(rows), ncol(rows)]
  }))
}

known_file_answers <- function(mode) {
  truth <- as.numeric(mode != "offload")
  cause <- if (truth == 0) "none" else mode
  options <- paste(with_collective(c("iwrite", "iread")),
                   "--directory /dev/shm -m 4K --comp-times match")
  cells <- do.call(rbind, lapply(paste0(mode, 1:5), bench, options, layered(MODE = mode)))
  errors <- abs(cells$overhead_ratio - truth)
  right <- errors <= 0.05 & cells$cause == cause
  target(paste("four operations in five launches,", mode),
         sprintf("%d of %d right, at worst %.3f off", sum(right), nrow(cells), max(errors)),
         sprintf("19 of 20 within 0.05 of %d, with the cause %s", truth, cause),
         mean(right) >= 0.95)
  if (is.null(peer("IMB-IO"))) {
    return(unmeasured(paste("IMB-IO,", mode), "PEERS"))
  }
  ours <- round(tapply(cells$overlap_percent, cells$collective, median)) + 0
  figure(sprintf("overlap of a write and a read, %s (truly %d%%)", mode, 100 * (1 - truth)),
         sprintf("ours %.0f%% and %.0f%%, IMB-IO %.0f%% and %.0f%%", ours[["iwrite"]],
                 ours[["iread"]],
                 imb_overlap(layered(MODE = mode), "P_IWrite_Expl"),
                 imb_overlap(layered(MODE = mode), "P_IRead_Expl")))
}

# One core for each rank, so a library's thread has none to itself.
libraries_for_files <- function() {
  mpich <- Sys.getenv("MPICH_BUILD")
  c(list(ompio = list(c(mpiexec, "--mca", "io", "ompio"), built("bench_nbc")),
         romio = list(c(mpiexec, "--mca", "io", "^ompio"), built("bench_nbc"))),
    if (nzchar(mpich)) {
      list(mpich = list(c("mpiexec.mpich", "-bind-to", "core", "-n", 2),
                        file.path(mpich, "bench_nbc")))
    })
}

checkpoints <- function(name, launcher, program) {
  for (sync in c("", "--sync")) {
    options <- trimws(paste(with_collective("iwrite", name), "--directory . -m 16M",
                            "--comp-times match --time-limit 12s", sync))
    cells <- bench(paste0(name, "-checkpoint", sync), options, launcher, program)
    for (i in seq_len(nrow(cells))) {
      figure(paste(name, cells$collective[i], "of 16 MiB to this folder", sync),
             with(cells[i, ], sprintf(
        "%.1f ms, %.0f%% hidden (%.0f to %.0f), %s, speed-up %.2f", comm_us / 1e3, overlap_percent,
        100 * (1 - overhead_high), 100 * (1 - overhead_low), cause, speedup
      )))
    }
  }
}

sections$io <- function() {
  for (mode in c("offload", "call", "wait")) known_file_answers(mode)
  libraries <- libraries_for_files()
  for (name in names(libraries)) {
    launcher <- libraries[[name]][[1]]
    program <- libraries[[name]][[2]]
    options <- paste(with_collective(c("iwrite", "iread"), name), "--directory /dev/shm -T")
    cells <- bench(name, options, launcher, program)
    wrong <- sum(cells$verdict %in% c("overlapped", "partial"))
    target(paste("copies into memory called overlapped or partial,", name),
           paste(wrong, "of", nrow(cells)),
           "none", wrong == 0)
    checkpoints(name, launcher, program)
  }
}
