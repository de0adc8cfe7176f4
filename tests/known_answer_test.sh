#!/usr/bin/env bash
# The timed loop, against costs that are known by construction.
# shellcheck source=tests/known.sh
. "${srcdir:?}/tests/known.sh"

an_idle_thread_is_contention() {
  known KNOWN_MODE=thread 16K 30ms
  every 'verdict == "contended" && core_share < 0.75' out_raw.dat
  has out 'leave a core free'
}

the_slowest_rank_counts() {
  is_paid_in wait_us slow-rank
  every 'comm_min_us > 16000' out_raw.dat
  every 'rank == 0 || wait_us > 16000' --table ranks out_raw.dat
}

clocks_that_differ_change_nothing() {
  known 'KNOWN_MODE=offload KNOWN_CLOCK_OFFSET_S=1000 KNOWN_CLOCK_PPM=100' 16K 2ms
  every 'comm_min_us > 8000 && comm_min_us < 1e6' out_raw.dat
  has out 'Clock error between 2 clocks'
}

# The search is tested on made-up times. No size above 64 KiB can take 16 ms, even to a factor of 2.
steps_by_time_find_a_size() {
  exits 0 launch 2 env "$(preload known_answer)" KNOWN_MODE=wait "$nbc" -C ibcast \
    --comm-times 10us,16ms --comp-times match --precision 10
  every 'comm_target_us == 16000 && bytes > 1000 && bytes < 65536' out_raw.dat
  has out '10 us: unreachable, as the smallest message takes longer'
}

a_slow_clock_is_measured() {
  known KNOWN_CLOCK_READ_US=1.2 8 match
  every 'read_us > 1.1' --table clock out_raw.dat
  has out 'Warning: The clock is slow'
}

times_of_a_loop_are_for_one_step() {
  is_paid_in wait_us wait --loop 8
  every 'comm_min_us < 32000' out_raw.dat
  has out 'iallreduce \(loop of 8\)'
}

# pair OPERATION COSTLY-MESSAGES TEST...
pair() {
  operation=$1 KNOWN_MESSAGES=$2 "${@:3}"
}

if has_partitions; then
  check "partitions, sent as they are marked" pair partitioned free is_hidden offload
  check "partitions, sent in the wait" pair partitioned free is_paid_in wait_us wait
fi
check "rput, off the CPU" pair rput free is_hidden offload
check "rput, in the flush" pair rput free is_paid_in wait_us wait
check "rget, in the call" pair rget free is_paid_in call_us call
check "isend, off the CPU" pair isend sent is_hidden offload --persistent
check "isend, in the wait" pair isend sent is_paid_in wait_us wait
check "irecv, on the compute core" pair irecv received a_theft_slows_the_compute
check "sendrecv, in the call" pair sendrecv sent is_paid_in call_us call
check "off the CPU" is_hidden offload
check "in the posting call" is_paid_in call_us call
check "in the wait" is_paid_in wait_us wait
check "poll-only, not polled" is_paid_in wait_us poll
check "poll-only, polled" is_hidden poll --progress poll
check_each a_theft_slows_the_compute an_idle_thread_is_contention the_slowest_rank_counts \
  clocks_that_differ_change_nothing steps_by_time_find_a_size a_slow_clock_is_measured \
  times_of_a_loop_are_for_one_step
finish
