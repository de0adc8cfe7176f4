#!/usr/bin/env bash
# bench_nbc_advise, through a real launcher.
# shellcheck source=tests/mpi.sh
. "${srcdir:?}/tests/mpi.sh"

advise=(timeout 200 "$builddir/bench_nbc_advise" -C iallreduce)
set_launcher 2

polling_is_found() {
  exits 0 "${advise[@]}" -m 8K --threads 1 --launches 6 --precision 10 -- \
    "${launcher[@]}" env "$(preload known_answer)" KNOWN_MODE=poll
  has out 'iallreduce, 8 KiB: use poll:(20|100)us.*Flags: --progress poll'
  "$builddir/bench_nbc_report" out_advice.dat | diff - out
  every 'variant != "library-thread" || (contended && !chosen)' out_advice.dat
  equal "$(for file in out_advice/*_raw.dat; do awk '$1 == "cell" { print $4, $9 }' "$file"; done | sort -u | wc -l)" 1
}

# shellcheck disable=SC2016
failures_are_reported_and_words_stay_words() {
  exits 0 "${advise[@]}" "${tiny[@]}" --launches 2 --time-limit 90s --try FAULT=corrupt \
    --try 'FAULT=hang FAULT_AFTER=1' --try 'OMP_NOTE=$(touch x); y' -- "${launcher[@]}" env "$(preload faults)"
  has out 'try1 failed in 2 of 2 launches: .*wrong data'
  has out 'try2 failed in 1 of 1 launches: it hung'
  grep -qF 'OMP_NOTE "$(touch x); y"' out_advice/try3_1_raw.dat
  test ! -e x
}

a_dry_run_launches_nothing() {
  exits 0 "${advise[@]}" --dry-run --try 'A=b c' -m 4K -- no-such-launcher -n 2
  has out "no-such-launcher -n 2 env 'A=b c' .*--replay"
  if is_open_mpi; then lacks out ASYNC_PROGRESS; else has out 'ASYNC_PROGRESS=1 .*--spare-core'; fi
  equal "$(echo *)" 'err out'
}

wrong_usage() {
  exits 2 "${advise[@]}"
  exits 2 "${advise[@]}" --try nothing -- true
  exits 2 "${advise[@]}" --progress poll -- true
  exits 2 "${advise[@]}" -C ialreduce -- true
  has err 'Did you mean iallreduce'
  exits 1 "${advise[@]}" -- no-such-launcher
  has err 'cannot start no-such-launcher'
  exits 1 "${advise[@]}" -- true
  has err 'no readable'
}

check_each polling_is_found failures_are_reported_and_words_stay_words a_dry_run_launches_nothing wrong_usage
finish
