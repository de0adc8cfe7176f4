# Numbers as labels, to three digits as in bench_nbc_report.

three_digits <- function(value) {
  ifelse(abs(value) >= 999.5, sprintf("%.0f", value), sprintf("%.3g", value))
}

with_unit <- function(value, scales, names) {
  unit <- pmax(1, findInterval(value, 0.9995 * scales))
  ifelse(is.na(value), "", paste(three_digits(value / scales[unit]), names[unit]))
}

time_label <- function(us) {
  with_unit(us, 1000^(-1:2), c("ns", "\u00b5s", "ms", "s"))
}

size_label <- function(bytes) {
  ifelse(bytes %in% 0, "no payload", with_unit(bytes, 1024^(0:3), c("B", "KiB", "MiB", "GiB")))
}

ratio_label <- function(value) {
  # Adding zero turns -0 into 0.
  ifelse(abs(value) >= 10, sprintf("%.0f", value), sprintf("%.2f", round(value, 2) + 0))
}

interval_label <- function(low, high, label = ratio_label) {
  ifelse(is.na(low + high), "", paste(label(low), "to", label(high)))
}

percent_label <- function(value) {
  ifelse(is.na(value), "", sub("^[+-]0%", "0%", sprintf("%+.0f%%", value)))
}
