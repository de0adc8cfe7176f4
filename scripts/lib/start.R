# Sourced by a script that Rscript runs, with `script` set to its path. Loads the shared code and
# runs that script's graph.

if (getRversion() < "4.0.0") {
  cat("bench_nbc_gen_graphs: this is R ", format(getRversion()), ", and the graphs need 4.0 or ",
      "later. Load a newer R, or copy the raw file to a machine that has one.\n",
      sep = "", file = stderr())
  quit(save = "no", status = 1)
}

# In the C locale a file name is plain bytes. Text to draw is marked as UTF-8, which cairo takes.
invisible(Sys.setlocale("LC_ALL", "C"))
# Most functions run only a few times, so compiling them would take longer than all the drawing.
invisible(compiler::enableJIT(0))
options(OutDec = ".", scipen = 0, digits = 7, warn = 0, stringsAsFactors = FALSE)
for (package in c("grDevices", "graphics", "stats", "utils")) {
  library(package, character.only = TRUE)
}

scripts_folder <- dirname(script)
for (part in setdiff(list.files(file.path(scripts_folder, "lib"), "[.]R$"), "start.R")) {
  source(file.path(scripts_folder, "lib", part))
}
quit(save = "no", status = command_run(sub("[.]R$", "", basename(script)), commandArgs(TRUE)))
