#!/usr/bin/env bash
# Runs side by side, and the gate, on stored files with planted times.
# shellcheck source=tests/tap.sh
. "${srcdir:?}/tests/tap.sh"
# shellcheck source=tests/planted.sh
. "$srcdir/tests/planted.sh"

report=$builddir/bench_nbc_report
samples=$srcdir/tests/data/samples

gate() {
  exits "$1" "$report" --fail-on-regression --compare "${@:2}"
}

the_gate_goes_by_the_steps_time() {
  planted >old && planted COMM=1.46 >slow && planted COMM=0.5 RATIO=1.2 >fast && planted COMP=1.7 >drifted
  gate 0 old old && has out 'No regression'
  gate 3 old slow && has out 'slower.*Regression'
  gate 0 old slow --threshold 60
  exits 0 "$report" --compare old slow
  gate 0 old drifted
  gate 0 old fast
  gate 3 fast old
  every 'change == "faster" && change_percent < -10 && difference > 0' --compare old fast
}

the_gate_needs_every_cell() {
  planted >old
  awk '$1 != "visit" || $2 == 0' old >one_cell && gate 1 old one_cell
  has err '2 of the old run.s cells are missing'
  sed '/^phase 0 done/,$d' old >stopped && gate 1 old stopped
  has err 'incomplete'
  sed 's/gemm/triad/' old >triad && gate 1 old triad
  has out 'kernel: gemm -> triad.*cannot be compared'
  gate 2 old old old
}

nothing_regresses_against_itself() {
  local name
  for name in v1_advice v2_advice v1_raw.dat v2_raw.dat v3_raw.dat v4_raw.dat; do
    gate 0 "$samples/$name" "$samples/$name"
    has out 'slower in 0 and faster in 0'
  done
}

three_libraries() {
  planted LIBRARY=Alpha >a && planted LIBRARY=Beta COMM=1.02 LARGE=0.5 >b && planted LIBRARY=Gamma COMM=2 >c
  exits 0 "$report" --compare a b c
  has out "iallreduce, 4 B to 1 KiB: a tie between 'Alpha' and 'Beta'. Their step takes 3[0-9]% less time than with 'Gamma'"
  has out "iallreduce, 64 KiB: 'Beta' wins. Its step takes 2[0-9]% less time than with 'Alpha'"
  exits 0 "$report" --compare a b c --table runs --format csv --labels 'x,=y,z'
  has out "^label,date,library,ranks,hosts,.*\"'=y\",20"
  every 'label == "Gamma" ? place == 3 : (place == 1) == ((label == "Beta") == (bytes > 1024))' --compare a b c
  exits 2 "$report" --compare a b c --labels x,y
}

labels_say_what_differs() {
  planted >a_raw.dat && planted SECOND=1 >b_raw.dat && planted DAY=3 >later && planted VARIABLE=UCX_TLS >tuned
  awk -v ranks=4 -f "$srcdir/tests/widen.awk" a_raw.dat >wide
  labels() { values label --table runs "$@" | uniq | paste -sd'|'; }
  equal "$(labels a_raw.dat b_raw.dat)" 'a|b'
  equal "$(labels a_raw.dat later)" '2026-01-01|2026-01-04'
  equal "$(labels a_raw.dat tuned)" 'default|UCX_TLS=set'
  equal "$(labels wide a_raw.dat)" '4 ranks|2 ranks'
  equal "$(labels --compare a_raw.dat,wide tuned)" '2 ranks|4 ranks|"2 ranks'
}

a_scaling_series() {
  mkdir series
  for ranks in 16 4 8; do
    planted COMM=$ranks DAY=$ranks | awk -v ranks=$ranks -f "$srcdir/tests/widen.awk" >series/${ranks}_raw.dat
  done
  exits 0 "$report" --by ranks series
  has out 'iallreduce, 64 KiB: a step with .* on 4 ranks and .* on 16'
  equal "$(values ranks --by ranks series | uniq | xargs)" '4 8 16'
}

a_trend_names_the_day_and_what_changed_with_it() {
  nights 20
  exits 0 "$report" --compare --by date nights
  has out "4 B to 64 KiB: the step takes 2[0-9]% more time since '2026-01-13'. From then on library is Beta, where it was Alpha"
  every '(change_percent > 0) == (label == "2026-01-13")' --table runs --by date nights
  exits 0 "$report" --by date nights/1_raw.dat nights/2_raw.dat
  has out 'no lasting change'
}

check_each the_gate_goes_by_the_steps_time the_gate_needs_every_cell nothing_regresses_against_itself \
  three_libraries labels_say_what_differs a_scaling_series a_trend_names_the_day_and_what_changed_with_it
finish
