#!/usr/bin/env bash
# What a real cluster does to a run: registered memory, ranks that differ, settings from files.
# shellcheck source=tests/mpi.sh
. "${srcdir:?}/tests/mpi.sh"

# grows_under_registration OPTIONS...
grows_under_registration() {
  exits 0 launch 2 env "$(preload registration)" "$nbc" -m 4K:1M --comp-times 20us --precision 10 "$@"
  has err 'registered [1-9]'
  equal "$(values bytes out_raw.dat | sort -u | wc -l) $(values code --table gaps out_raw.dat)" '9 '
}

a_failed_allocation_is_called_that() {
  exits 0 launch 2 env "$(preload faults)" FAULT=no-memory "$nbc" -C ibcast -m 4K,256M --comp-times 20us --precision 10
  has out '256 MiB: skipped, as the system refused the memory'
}

# two_ways WORDS-OF-RANK-0 WORDS-OF-RANK-1: what follows the program, or after a bar, what precedes it.
two_ways() {
  local first=${1%|*} second=${2%|*} before=
  [[ $2 != *'|'* ]] || before=${2#*|}
  # shellcheck disable=SC2086
  launch 1 "$nbc" $first : -n 1 $before "$nbc" $second
}

ranks_with_other_options_are_refused() {
  local options key status
  while IFS='|' read -r options key; do
    # Under MPICH 5, ranks with different thread levels also fail in their last barrier.
    [[ $key == progress ]] && status=nonzero || status=2
    exits "$status" two_ways '-C ibcast -m 4K' "-C ibcast -m 4K $options" </dev/null
    says_once "the ranks differ in $key: .* on rank 0, and .* on rank 1"
  done <<'CASES'
-C ibarrier|collectives
-m 8K|sizes
--loop 2|loop
--progress thread|progress
--no-check|payload_check
--show-placement|show_placement
CASES
  test ! -e out_raw.dat
  exits 0 two_ways "-C ibcast ${tiny[*]}" "${tiny[*]} --threads 1 -C MPI_Ibcast"
  lacks out 'not alike'
}

a_variable_on_one_rank_is_recorded_and_named() {
  exits 0 two_ways "-C ibcast ${tiny[*]}" "-C ibcast ${tiny[*]}|env UCX_RNDV_THRESH=9999"
  has out "1 rank on $(hostname).* differs from rank 0 in UCX_RNDV_THRESH"
  has out_raw.dat 'UCX_RNDV_THRESH.rank 1.. 9999'
}

a_hang_names_a_setting_that_differs() {
  local options='-C ibcast -m 64 --comp-times 5ms --watchdog 1s'
  exits nonzero two_ways "$options" "$options|env $(preload faults) FAULT=hang FAULT_AFTER=9 UCX_A=1"
  says_once 'hangs.*likely cause is that (UCX_A|LD_PRELOAD) on'
}

ranks_that_share_no_memory_still_share_their_node() {
  MPIR_CVAR_NOLOCAL=1 exits 0 bench 2 -C ibcast "${tiny[@]}"
  has out 'Ranks 2 on 1 host'
  equal "$(values cpu --table placement out_raw.dat | sort | uniq -d)" ''
}

a_setting_from_a_file_is_recorded_and_compared() {
  exits 0 bench 2 -C ibcast "${tiny[@]}" -o plain
  mkdir .openmpi
  printf 'btl_vader_eager_limit = 8192\nbtl_sm_eager_limit = 8192\n' >.openmpi/mca-params.conf
  HOME=$PWD exits 0 bench 2 -C ibcast "${tiny[@]}" -o tuned
  exits 0 "$builddir/bench_nbc_report" --compare plain_raw.dat tuned_raw.dat
  # Open MPI 5 hands a file's settings on as variables.
  has out 'btl_(vader|sm)_eager_limit: (4096|\(not set\)) -> 8192'
}

the_librarys_settings_are_recorded() {
  exits 0 bench 2 -C ibcast "${tiny[@]}"
  grep -Eiq '^fact library .*ibcast.*algorithm' out_raw.dat
  exits 0 launch 2 env "$(preload faults)" FAULT=no-tools "$nbc" -C ibcast "${tiny[@]}"
  lacks out_raw.dat 'fact library'
}

another_job_can_resume() {
  FI_CXI_COLL_JOB_ID=1 exits 0 bench 2 -C ibcast "${tiny[@]}"
  FI_CXI_COLL_JOB_ID=2 exits 0 bench 2 -C ibcast "${tiny[@]}" --resume
  FI_CXI_RX_MATCH_MODE=hybrid exits 1 bench 2 -C ibcast "${tiny[@]}" --resume
}

check "growing sizes under registration" grows_under_registration -C iallreduce,ialltoallv,halo
check "cold buffers under registration" grows_under_registration -C ibcast --cold
check "communicators under registration" grows_under_registration -C iallgather --communicators 3
"$nbc" -C ibarrier --dry-run | grep -q 'persistent collectives: no' ||
  check "persistent requests under registration" grows_under_registration -C iallreduce --persistent
[[ $(preload faults) == *libasan* ]] || check_each a_failed_allocation_is_called_that
check_each ranks_with_other_options_are_refused a_variable_on_one_rank_is_recorded_and_named \
  a_hang_names_a_setting_that_differs ranks_that_share_no_memory_still_share_their_node \
  the_librarys_settings_are_recorded another_job_can_resume
is_open_mpi && check_each a_setting_from_a_file_is_recorded_and_compared
finish
