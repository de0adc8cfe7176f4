# Launching programs, reading their tables, and keeping the score.

score <- list2env(list(met = 0, missed = 0, unmeasured = 0))
launches <- as.integer(Sys.getenv("LAUNCHES", "20"))
mpiexec <- c(Sys.getenv("MPIEXEC", "mpiexec"), "-n", 2)
Sys.setenv(OMPI_ALLOW_RUN_AS_ROOT = 1, OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1)

built <- function(name) file.path(builddir, name)

figure <- function(name, value) cat(sprintf("       %s: %s\n", name, value))

target <- function(name, value, goal, met) {
  outcome <- if (isTRUE(met)) "met" else "missed"
  score[[outcome]] <- score[[outcome]] + 1
  cat(sprintf("%-6s %s: %s (target: %s)\n", outcome, name, value, goal))
}

# A figure that sums up several tries says how, and how far they spread.
of_tries <- function(values, format = "%.2f", how = "median") {
  value <- if (how == "median") median(values) else min(values)
  sprintf(sprintf("%s (%%s of %%d, from %s to %s)", format, format, format), value, how,
          length(values),
          min(values), max(values))
}

unmeasured <- function(name, reason) {
  score$unmeasured <- score$unmeasured + 1
  cat(sprintf("%-6s %s: not measured, needs %s\n", "-", name, reason))
}

# Returns the output, with the wall time as an attribute.
run <- function(words, limit = 300) {
  start <- Sys.time()
  output <- system2("timeout", shQuote(c(limit, words)), stdout = TRUE, stderr = "errors.log")
  if (!is.null(attr(output, "status"))) {
    stop(paste(c(words, "failed:", readLines("errors.log")), collapse = " "), call. = FALSE)
  }
  structure(output, seconds = as.numeric(Sys.time() - start, units = "secs"))
}

table_of <- function(files, table = "cells") {
  read.csv(text = run(c(built("bench_nbc_report"), "--format", "csv", "--table", table, files)))
}

# One launch. Returns its cells, with the file, summary and wall time as attributes.
bench <- function(name, options, launcher = mpiexec, program = built("bench_nbc"), limit = 300) {
  summary <- run(c(launcher, program, strsplit(options, " ")[[1]], "-o", name), limit)
  file <- paste0(name, "_raw.dat")
  structure(table_of(file), file = file, summary = summary, seconds = attr(summary, "seconds"))
}

# A launcher's words that put the known-answer layer under a program.
layered <- function(..., launcher = mpiexec) {
  settings <- c(...)
  stopifnot(file.exists(built("tests/known_answer.so")))
  c(
    launcher, "env", paste0("LD_PRELOAD=", built("tests/known_answer.so")),
    paste0("KNOWN_", names(settings), "=", settings)
  )
}

peer <- function(name) {
  path <- file.path(Sys.getenv("PEERS", "/nonexistent"), name)
  if (file.exists(path)) path
}

# The rows of numbers in a peer's output.
peer_rows <- function(output) read.table(text = grep("^ *[0-9]+ +[0-9.]+ ", output, value = TRUE))

two_hosts <- function() {
  if (system2("unshare", c("--net", "--time", "true"), stderr = FALSE) == 0) {
    c(file.path(srcdir, "tests/beds/two-hosts"), "-r", "100mbit", "--")
  }
}
