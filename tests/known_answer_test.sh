#!/usr/bin/env bash
# Verdicts against answers known by construction, with wide margins.
# shellcheck source=tests/mpi.sh
. "${srcdir:?}/tests/mpi.sh"

# Late enough that no theft falls in the post.
export KNOWN_STEAL_DELAY_US=200

# known 'VARIABLES' SIZE COMPUTE OPTIONS...: 16 KiB costs 8 ms under the layer.
known() {
  local variables
  read -ra variables <<<"$1"
  exits 0 launch 2 env "$(preload known_answer)" "${variables[@]}" "$nbc" -C "${operation:-iallreduce}" -m "$2" \
    --threads 1 --time-limit 8s --comp-times "${@:3}"
}

# Compute starts slowly on a core that has only spun. That adds to a serialized sample, so there the
# compute is long enough to dwarf it.
gives() {
  local compute=(2ms)
  [[ $2 == serialized ]] && compute=(8ms --precision 0.1)
  known "KNOWN_MODE=$1" 16K "${compute[@]}" "${@:4}"
  every "verdict == \"$2\" && cause == \"$3\"" out_raw.dat
}

a_fraction() {
  known 'KNOWN_MODE=fraction KNOWN_FRACTION=0.5' 16K 9ms --precision 0.1
  every 'overhead_ratio > 0.2 && overhead_ratio < 0.8' out_raw.dat
}

an_idle_thread_is_contention() {
  "$builddir/bench_raw_estim"
  known KNOWN_MODE=thread 16K 30ms --precision 10
  every 'verdict == "contended" && core_share < 0.75' out_raw.dat
  has out 'leave a core free'
  (($(nproc) > 2)) || has out 'MPI impact is .*takes the workers'
}

the_slowest_rank_counts_and_is_named() {
  gives slow-rank serialized wait
  every 'comm_us > 14000' out_raw.dat
  has out 'Straggler: rank 1'
}

clocks_that_differ_change_nothing() {
  known 'KNOWN_MODE=offload KNOWN_CLOCK_OFFSET_S=1000 KNOWN_CLOCK_PPM=100 KNOWN_NOISE=1' 16K 2ms
  every 'verdict == "overlapped" && comm_us > 8000 && comm_us < 12000' out_raw.dat
  has out 'Clock error between 2 clocks'
}

steps_by_time_find_the_modelled_size() {
  exits 0 launch 2 env "$(preload known_answer)" KNOWN_MODE=wait "$nbc" -C ibcast \
    --comm-times 10us,4ms --comp-times match --precision 10
  every 'bytes > 5000 && bytes < 11000' out_raw.dat
  has out '10 us: unreachable, as the smallest message takes longer'
}

# The transfer is a sixteenth of the compute, and its cost is all that tells the two modes apart.
long_compute() {
  known "KNOWN_MODE=$1" 2K 16ms --precision 0.2
  every "$2" out_raw.dat
}

a_late_theft_is_no_overlap() {
  known 'KNOWN_MODE=steal KNOWN_STEAL_DELAY_US=12000' 8K 20ms --precision 0.2
  every 'verdict != "overlapped" && overhead_high > 0.6' out_raw.dat
}

a_slow_clock_is_no_overlap() {
  known KNOWN_CLOCK_READ_US=1.2 8 match
  every 'verdict != "overlapped" && verdict != "partial"' out_raw.dat
  every 'read_us > 1.1' --table clock out_raw.dat
  has out 'Warning: The clock is slow'
}

times_of_a_loop_are_for_one_step() {
  gives offload overlapped none --loop 4
  every 'comm_us > 8000 && comm_us < 12000 && blocking_us > 6000 && blocking_us < 12000 && comp_us < 6000' out_raw.dat
  has out 'iallreduce \(loop of 4\)'
}

# pair OPERATION COSTLY-MESSAGES MODE VERDICT CAUSE OPTIONS...
pair() {
  operation=$1 KNOWN_MESSAGES=$2 gives "${@:3}"
}

# The first of 8 shares has nothing to hide, so the best ratio is 1/8.
partitions() {
  operation=partitioned known "KNOWN_MODE=$1" 16K 8ms --precision 0.2
  every "comm_us > 8000 && $2" out_raw.dat
}

if has_partitions; then
  check "partitions, sent as they are marked" partitions offload 'overhead_ratio < 0.45'
  check "partitions, sent in the wait" partitions wait 'overhead_ratio > 0.7'
fi
check "rput, off the CPU" pair rput free offload overlapped none
check "rput, in the flush" pair rput free wait serialized wait
check "rget, off the CPU" pair rget free offload overlapped none
check "rget, in the call" pair rget free call serialized call
check "isend, off the CPU" pair isend sent offload overlapped none --persistent
check "isend, in the wait" pair isend sent wait serialized wait
check "irecv, on the compute core" pair irecv received steal serialized compute
check "irecv, polled" pair irecv received poll overlapped none --progress poll
check "sendrecv, in a loop" pair sendrecv received offload overlapped none --loop 2
check "sendrecv, in the call" pair sendrecv sent call serialized call
check "off the CPU, under long compute" long_compute offload 'overhead_ratio < 0.4'
check "on the compute core, under long compute" long_compute steal 'overhead_ratio > 0.6'
check "off the CPU" gives offload overlapped none
check "in the posting call" gives call serialized call
check "in the wait" gives wait serialized wait
check "on the compute core" gives steal serialized compute
check "poll-only, not polled" gives poll serialized wait
check "poll-only, polled" gives poll overlapped none --progress poll
check_each a_fraction an_idle_thread_is_contention the_slowest_rank_counts_and_is_named \
  clocks_that_differ_change_nothing steps_by_time_find_the_modelled_size \
  a_late_theft_is_no_overlap a_slow_clock_is_no_overlap times_of_a_loop_are_for_one_step
finish
