#!/usr/bin/env bash
# Every collective, with its payload checked, in every way of sending.
# shellcheck source=tests/mpi.sh
. "${srcdir:?}/tests/mpi.sh"

# measures_all RANKS COUNT OPTIONS...: that many collectives have a cell, or are skipped with a reason.
measures_all() {
  local ranks=$1 count=$2 all=(-C all)
  shift 2
  [[ ${1:-} != -C ]] || all=()
  exits 0 launch "$ranks" env "$(preload yield)" "$nbc" "${all[@]}" -m 20K --comp-times 20us --precision 10 "$@"
  local skipped
  skipped=$(grep -oE 'Skipped [a-z, ]+: this MPI' out | grep -oE 'rput|rget|partitioned' | sort -u | wc -l)
  equal $(($(values collective out_raw.dat | sort -u | wc -l) + skipped)) "$count"
  has out 'All collectives'
}

for ranks in 1 2 3 5; do
  check "all collectives on $ranks ranks" measures_all $ranks 29
done

in_place() {
  measures_all 3 15 --in-place --uneven --datatype double --op max
  has out 'rule out ibarrier, ibcast'
  every 'in_place == 1 && datatype == "double"' out_raw.dat
  # Without ireduce: MPICH 4.0's own MPI_Reduce crashes in place on another root than 0.
  measures_all 3 2 -C igatherv,iscatterv --in-place --uneven --root 2
  every 'root == 2' out_raw.dat
}

strided_and_cold() {
  measures_all 3 20 --strided --uneven --cold --root rotate --datatype int --communicators 2
  every 'communicators == 2 && (bytes == 0 || (layout == "strided" && cache == "cold"))' out_raw.dat
}

persistent() {
  if "$nbc" -C ibarrier --dry-run | grep -q 'persistent collectives: no'; then
    exits 2 "$nbc" -C iallreduce --persistent
    says_once 'no persistent collectives'
    return
  fi
  local names name wrong=() crashing=()
  # These libraries really deliver wrong data, which must be caught (doc/clusters.md).
  case $library in
    "MPICH Version: 4.0"*) wrong=(igather iscatter iallgather) ;;
    "MVAPICH Version: 4.1"*) wrong=(iscatter) ;;
    "Intel(R) MPI Library 2021.17"*) wrong=(igather iscatter) crashing=(iallgather) ;;
  esac
  for name in "${wrong[@]}"; do
    exits 1 bench 2 -C "$name" --persistent "${tiny[@]}"
    says_once "$name of 1024 bytes delivered wrong data"
  done
  names=$("$nbc" --list 2>/dev/null | grep -vxFf <(printf '%s\n' rput rget partitioned "${wrong[@]}" "${crashing[@]}"))
  measures_all 2 "$(wc -l <<<"$names")" -C "$(paste -sd, <<<"$names")" --persistent --communicators 2 --progress poll:5us
  every 'persistent == 1 && setup_us >= 0' out_raw.dat
}

# On a made-up machine, since this one may have only a core for each rank.
several_threads_mark_partitions() {
  exits 0 launch 2 env HWLOC_SYNTHETIC='core:8 pu:1' "$nbc" -C partitioned --threads 3 -m 1000 \
    --comp-times 200us --precision 10
  has out 'with 3 threads each'
  every 'bytes == 984 && samples > 0' out_raw.dat
}

every_reduction_is_exact() {
  local op
  for op in prod min band bor bxor; do
    exits 0 launch 3 env "$(preload yield)" "$nbc" -C iallreduce,iexscan "${tiny[@]}" --op $op
  done
}

a_grid_of_two_axes() {
  exits 0 launch 4 env "$(preload yield)" "$nbc" -C halo,ineighbor_alltoallw --uneven "${tiny[@]}"
  every '(bandwidth_mb_s * comm_us / bytes) ^ 2 > 15.9' out_raw.dat
}

a_grid_with_edges() {
  exits 0 launch 3 env "$(preload yield)" "$nbc" -C halo,ineighbor_alltoall,sendrecv --non-periodic "${tiny[@]}"
  every 'grid == (collective == "sendrecv" ? "periodic" : "non-periodic")' out_raw.dat
}

cells_are_named_one_by_one() {
  exits 0 bench 2 --cell isend,4K,50us --cell ibcast,8,20us --cell isend,16,20us --precision 10
  equal "$(values bytes out_raw.dat | sort -n | xargs)" '8 16 4096'
  exits 2 "$nbc" --cell isend,4K
  exits 2 "$nbc" --cell isend,4K,1ms -m 8
}

one_sided_buffers_grow_and_multiply() {
  exits 0 bench 2 -C rput,rget -m 8,64K,4M --comp-times 20us --precision 10 --communicators 2 --progress poll:5us
  equal "$(values bytes out_raw.dat | wc -l)" 6
  exits 0 bench 2 -C rput,rget "${tiny[@]}" --strided
  exits 2 "$nbc" -C rput --persistent
}

without_a_window_they_are_skipped_or_refused() {
  local job=(launch 2 env "$(preload faults)" FAULT=no-window "$nbc" "${tiny[@]}")
  exits 0 "${job[@]}" -C all
  has out 'Skipped rput, rget: this MPI library cannot make a window'
  every 'collective != "rput" && collective != "rget"' out_raw.dat
  exits 2 "${job[@]}" -C ibcast,rget
  says_once 'rget: this MPI library cannot make a window'
}

every_thread_has_partitions() {
  if ! has_partitions; then
    exits 2 "$nbc" -C partitioned
    says_once 'no partitioned transfers'
    return
  fi
  local polls=(--progress poll:5us)
  if [[ $library == "Open MPI v5.0"* ]]; then
    exits 2 bench 2 -C partitioned "${polls[@]}"
    says_once 'before its partitions are ready.*Leave out --progress'
    polls=()
  fi
  exits 0 bench 2 -C partitioned -m 1,1001 --threads 1 --comp-times 20us --precision 10 --communicators 2 "${polls[@]}"
  equal "$(values bytes out_raw.dat | xargs)" '8 1000'
}

sizes_round_to_whole_elements() {
  exits 0 bench 2 -C iallreduce -m 1,7,17 --datatype double --comp-times 20us --precision 10
  equal "$(values bytes out_raw.dat | xargs)" '8 16'
}

# Rank 1 receives something in every collective when it is the root, but for a broadcast.
a_flipped_bit_is_caught() {
  local root=1 faulty=1
  [[ $1 == rput ]] && faulty=0
  [[ $1 == ibcast ]] && root=0
  exits 1 launch 2 env "$(preload faults)" FAULT=corrupt FAULT_RANK=$faulty "$nbc" -C "$1" --root $root "${tiny[@]}"
  says_once "$1 of 1024 bytes delivered wrong data to rank 1, first at offset [0-9]"
}

check_each in_place strided_and_cold persistent every_reduction_is_exact a_grid_of_two_axes \
  one_sided_buffers_grow_and_multiply without_a_window_they_are_skipped_or_refused every_thread_has_partitions \
  a_grid_with_edges cells_are_named_one_by_one sizes_round_to_whole_elements
for collective in $("$nbc" --list 2>/dev/null | grep -v ibarrier); do
  [[ $collective != partitioned ]] || has_partitions || continue
  check "a flipped bit is caught in $collective" a_flipped_bit_is_caught "$collective"
done
if has_partitions; then
  check_each several_threads_mark_partitions
fi
finish
