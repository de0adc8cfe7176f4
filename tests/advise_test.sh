#!/usr/bin/env bash
# bench_nbc_advise, through a real launcher.
# shellcheck source=tests/mpi.sh
. "${srcdir:?}/tests/mpi.sh"

advise=(timeout 200 "$builddir/bench_nbc_advise" -C iallreduce)
set_launcher 2

polling_is_found() {
  exits 0 "${advise[@]}" -m 4K --threads 1 --loop 2 --launches 4 --precision 10 --only poll,library-thread -- \
    "${launcher[@]}" env "$(preload known_answer)" KNOWN_MODE=poll
  has out 'iallreduce, 4 KiB: use poll:(20|100)us.*At most [0-9]+% could be won. Flags: --progress poll'
  "$builddir/bench_nbc_report" out_advice.dat | diff - out
  every 'variant != "library-thread" || (contended && !chosen)' out_advice.dat
  every 'chosen ? confirmed : variant != "poll:500us" || launches == 1' out_advice.dat
  test -e out_advice.env -a ! -s out_advice.env
  equal "$(for file in out_advice/*_raw.dat; do awk '$1 == "cell" { print $4, $9 }' "$file"; done | sort -u | wc -l)" 1
}

a_winning_setting_is_written_for_sh() {
  exits 0 "${advise[@]}" -m 2K --threads 1 --loop 2 --launches 4 --precision 10 --only plain --baseline plain \
    --sweep KNOWN_MODE=call,offload --try "KNOWN_MODE=wait NOTE=it's" -- \
    "${launcher[@]}" env "$(preload known_answer)" KNOWN_MODE=wait
  has out 'use KNOWN_MODE=offload .* of the plain non-blocking time'
  lacks out 'try[0-9]'
  equal "$(cat out_advice.env)" 'export KNOWN_MODE=offload'
}

the_librarys_own_settings_are_tried() {
  exits 0 "${advise[@]}" -m 16K --comp-times 5us --precision 10 --launches 2 --only algorithms,eager-limit \
    --try OMPI_MCA_btl_tpc_eager_limit=9 -- "${launcher[@]}"
  has out 'iallreduce_algorithm=ring|IALLREDUCE_INTRA_ALGORITHM=[a-z_]*ring'
  has out 'does not know OMPI_MCA_btl_tpc_eager_limit'
  lacks out 'does not know [^ ]*(ALGORITHM|algorithm|THRESH|vader)| poll:'
  [[ $library != "Open MPI"* && $library != "MPICH Version: 4.0"* ]] || has out '(eager_limit|UCX_RNDV_THRESH)=32768'
}

# A first launch that is disturbed rightly makes it go on, so it gets three tries.
it_stops_where_next_to_nothing_can_be_won() {
  for _ in 1 2 3; do
    rm -rf out_advice*
    "${advise[@]}" -m 8 --comp-times 5ms --loop 2 --only poll:100us --launches 2 -- "${launcher[@]}" >out &&
      [[ ! -e out_advice/poll-100us_1_raw.dat ]] && break
  done
  has out 'keep the blocking call. At most [0-5]% could be won'
  lacks out 'More launches|no time for'
  equal "$(echo out_advice/*_raw.dat)" out_advice/plain_1_raw.dat
}

# shellcheck disable=SC2016
failures_are_reported_and_words_stay_words() {
  exits 0 "${advise[@]}" -m 64K --comp-times 5us --precision 10 --launches 2 --time-limit 20s --only plain --try FAULT=corrupt \
    --try 'FAULT=hang FAULT_AFTER=1' --try 'OMP_NOTE=$(touch x); y' -- "${launcher[@]}" env "$(preload faults)"
  has out 'FAULT=corrupt failed in 1 of 1 launches: .*wrong data'
  has out 'FAULT=hang FAULT_AFTER=1 failed in [12] of [12] launches: it hung'
  grep -qF 'OMP_NOTE "$(touch x); y"' out_advice/try3_1_raw.dat
  test ! -e x
}

a_full_disk_ends_it() {
  mkdir small
  exits 1 unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=72k none small; exec "$@"' - \
    "${advise[@]}" -m 64K --comp-times 5us --precision 10 -o small/out -- "${launcher[@]}"
  has err 'bench_nbc_advise: .*No space left'
}

a_message_arrives_behind_the_launchers_tags() {
  local tags=-prepend-rank
  is_open_mpi && tags=--tag-output
  exits 1 "${advise[@]}" "${tiny[@]}" -- "${launcher[@]}" $tags env "$(preload faults)" FAULT=corrupt
  has err 'first launch failed: iallreduce of 1024 bytes delivered wrong data'
}

a_second_one_is_refused_and_nohup_holds() {
  nohup "${advise[@]:2}" -m 64K --comp-times 5us --precision 10 --only poll --launches 2 -- "${launcher[@]}" >first 2>&1 &
  local job=$!
  timeout 60 sh -c 'until [ -e out_advice ]; do sleep 0.1; done'
  exits 1 "${advise[@]}" "${tiny[@]}" -- "${launcher[@]}"
  has err 'another run is writing out_advice.dat'
  kill -HUP $job
  # On a busy machine, two launches may give no advice. It has run to its end all the same.
  wait $job || has first 'there is no advice'
  has first 'time of a step'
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
  exits 2 "${advise[@]}" --only pol -- true
  exits 2 "${advise[@]}" --sweep A=1,,2 -- true
  exits 2 "${advise[@]}" -C ialreduce -- true
  has err 'Did you mean iallreduce'
  exits 1 "${advise[@]}" -- no-such-launcher
  has err 'cannot start no-such-launcher'
  exits 1 "${advise[@]}" -- true
  has err 'no readable'
}

check_each polling_is_found a_winning_setting_is_written_for_sh the_librarys_own_settings_are_tried \
  it_stops_where_next_to_nothing_can_be_won failures_are_reported_and_words_stay_words a_dry_run_launches_nothing wrong_usage \
  a_message_arrives_behind_the_launchers_tags a_second_one_is_refused_and_nohup_holds
need "a mount namespace" unshare --map-root-user --mount true
check_each a_full_disk_ends_it
finish
