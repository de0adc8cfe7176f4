# From a command line to files, or to one message and an exit status.

fail <- function(..., status = 1) {
  stop(structure(
    list(message = paste0(...), call = NULL, status = status),
    class = c("failure", "error", "condition")
  ))
}

# R expands a leading ~ even where the shell was told not to.
literal_path <- function(path) {
  sub("^~", "./~", path)
}

command_request <- function(graph, words) {
  option <- function(name, default) {
    prefix <- paste0("^--", name, "=")
    tail(c(default, sub(prefix, "", grep(prefix, words, value = TRUE))), 1)
  }
  files <- grep("^--((format|output-dir|labels|by|threshold)=|paper$)", words, value = TRUE,
                invert = TRUE)
  format <- option("format", "pdf")
  if (length(files) == 0 || any(startsWith(files, "-")) || !format %in% names(devices)) {
    fail("run it as Rscript ", graph, ".R [--format=pdf|png|svg] [--output-dir=DIR] FILE...",
         status = 2)
  }
  list(files = literal_path(files), format = format,
       folder = literal_path(option("output-dir", "")), paper = "--paper" %in% words,
       by = option("by", "label"), flags = grep("^--(labels|by|threshold)=", words, value = TRUE))
}

# A graph's script defines `pages`, from its input to a list of pages. It may also define `input`,
# from the request to that input, and `documents`, from the input to named lists of pages.
graph_load <- function(name) {
  graph <- new.env(parent = globalenv())
  graph$input <- function(request) run_open(request$files)
  graph$documents <- function(input) setNames(list(graph$pages(input)), name)
  sys.source(file.path(scripts_folder, paste0(name, ".R")), graph)
  graph
}

command_draw <- function(name, words) {
  request <- command_request(name, words)
  if (name == "report") {
    name <- c(intersect(c("profile", "advice"), formats_of(request$files)), name)[1]
  }
  graph <- graph_load(name)
  input <- graph$input(request)
  folder <- if (nzchar(request$folder)) request$folder else input$folder
  output_prepare(folder)
  documents <- output_measuring(graph$documents(input))
  writeLines(output_write(documents, input, folder, request$format, request$paper))
}

command_run <- function(name, words) {
  complain <- function(text, status) {
    cat("bench_nbc_gen_graphs: ", text, "\n", sep = "", file = stderr())
    status
  }
  tryCatch({
    command_draw(name, words)
    0
  }, failure = function(failure) {
    complain(failure$message, failure$status)
  }, error = function(error) {
    complain(paste0("R could not draw: ", conditionMessage(error), ". Earlier graphs are kept, ",
                    "and bench_nbc_report gives the results as text."), 1)
  })
}
