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

a_full_disk_ends_it() {
  mkdir small
  exits 1 unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=72k none small; exec "$@"' - \
    "${advise[@]}" "${tiny[@]}" -o small/out -- "${launcher[@]}"
  has err 'bench_nbc_advise: .*No space left'
}

a_message_arrives_behind_the_launchers_tags() {
  local tags=-prepend-rank
  is_open_mpi && tags=--tag-output
  exits 1 "${advise[@]}" "${tiny[@]}" -- "${launcher[@]}" $tags env "$(preload faults)" FAULT=corrupt
  has err 'first launch failed: iallreduce of 1024 bytes delivered wrong data'
}

a_second_one_is_refused_and_nohup_holds() {
  nohup "${advise[@]:2}" "${tiny[@]}" --launches 2 -- "${launcher[@]}" >first 2>&1 &
  local job=$!
  timeout 60 sh -c 'until [ -e out_advice ]; do sleep 0.1; done'
  exits 1 "${advise[@]}" "${tiny[@]}" -- "${launcher[@]}"
  has err 'another run is writing out_advice.dat'
  kill -HUP $job
  wait $job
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

check_each polling_is_found failures_are_reported_and_words_stay_words a_dry_run_launches_nothing wrong_usage \
  a_message_arrives_behind_the_launchers_tags a_second_one_is_refused_and_nohup_holds
need "a mount namespace" unshare --map-root-user --mount true
check_each a_full_disk_ends_it
finish
