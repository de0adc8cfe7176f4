#!/usr/bin/env bash
# Where threads end up under a real launcher, and what is said about it.
# shellcheck source=tests/mpi.sh
. "${srcdir:?}/tests/mpi.sh"

need "hwloc's tools" command -v hwloc-calc
mapfile -t cpus < <(hwloc-calc --restrict "$(hwloc-bind --get)" --no-smt --po -I pu all | tr , '\n')
pair=${cpus[0]},${cpus[1]}
# These libraries would pin ranks again in MPI_Init.
export I_MPI_PIN=0 MVP_ENABLE_AFFINITY=0

placed() {
  equal "$(awk '$1 == "rank" { printf "%s.%s:%s ", $2, $6, $8 }' out)" "$1 "
}

a_shared_mask_is_split_despite_omp_proc_bind() {
  exits 0 launch 2 taskset -c "$pair" env OMP_PROC_BIND=true "$nbc" --show-placement
  placed "0.0:${cpus[0]} 1.0:${cpus[1]}"
  has err 'one node'
  test ! -e out_raw.dat
}

threads_are_honoured() {
  exits 0 launch 1 taskset -c "$pair" "$nbc" --show-placement
  placed "0.0:${cpus[0]} 0.1:${cpus[1]}"
  exits 0 launch 1 taskset -c "$pair" env OMP_NUM_THREADS=1 "$nbc" --show-placement
  placed "0.0:${cpus[0]}"
  exits 0 launch 1 taskset -c "$pair" env OMP_NUM_THREADS=1 "$nbc" --threads 2 -C ibcast "${tiny[@]}"
  equal "$(values cpu --table placement out_raw.dat | paste -sd,)" "$pair"
  exits 1 launch 1 taskset -c "$pair" env OMP_THREAD_LIMIT=1 "$nbc" --show-placement
  says_once 'OMP_THREAD_LIMIT'
}

a_spare_core_takes_the_progress_thread() {
  exits 0 launch 1 taskset -c "$pair" "$nbc" --spare-core --progress thread -C iallreduce "${tiny[@]}"
  every "cpu == ${cpus[0]} && spare_cpu == ${cpus[1]}" --table placement out_raw.dat
  exits 1 launch 2 taskset -c "$pair" "$nbc" --spare-core -C ibcast
  eval "exits 0 timeout 60 $(hint err 'no core left') --show-placement"
}

threads_are_never_stacked() {
  exits 0 launch 1 taskset -c "${cpus[1]}" env OMP_NUM_THREADS=2 "$nbc" --show-placement
  placed "0.0:${cpus[1]}"
  eval "exits 0 timeout 60 $(hint err '2 threads were asked')"
  test "$(grep -c '^rank 0' out)" -ge 2
  exits 0 launch 1 taskset -c "${cpus[1]}" "$nbc" --show-placement
  cp err first
  eval "exits 0 timeout 60 $(hint first 'cores of .* are idle')"
  lacks err 'are idle'
  eval "exits 0 timeout 60 $(hint first 'There is one rank')"
  lacks err 'one rank|share cores'
}

ranks_on_one_core_are_contended() {
  exits 0 launch 2 taskset -c "${cpus[0]}" env "$(preload yield)" "$nbc" -C iallreduce "${tiny[@]}"
  every 'verdict == "contended"' out_raw.dat
  eval "exits 0 timeout 60 $(hint out 'Ranks share cores') --show-placement"
  lacks err 'share cores'
}

a_busy_neighbour_is_contention() {
  timeout 60 taskset -c "${cpus[1]}" sha1sum /dev/zero &
  exits 0 launch 2 taskset -c "$pair" "$nbc" -C iallreduce -m 256K --comp-times 5ms --precision 10
  every 'verdict == "contended"' out_raw.dat
}

the_librarys_thread_on_the_ranks_core_is_contention() {
  exits 0 launch 2 -bind-to core -genv MPIR_CVAR_ASYNC_PROGRESS 1 "$nbc" -C iallreduce --quick --threads 1
  every 'verdict == "contended"' out_raw.dat
  has out 'leave a core free'
}

calibration_stays_in_its_mask() {
  exits 0 taskset -c "${cpus[1]}" "$builddir/bench_raw_estim" one
  equal "$(awk '$1 == "rate" { print $3 }' one | sort -u)" "${cpus[1]}"
}

mixed_kinds_of_core() {
  lstopo-no-graphics -i 'pack:1 core:2 pu:2' machine.xml
  hwloc-annotate machine.xml machine.xml -- root -- cpukind 0x3 0 0
  hwloc-annotate machine.xml machine.xml -- root -- cpukind 0xc 1 0
  exits 0 launch 1 env HWLOC_XMLFILE=machine.xml "$nbc" -C ibarrier --comp-times 20us --precision 10
  has out 'mixed kinds of core.*no thread is pinned'
  every 'core_kind == "0+1" && cpu == 2 * thread' --table placement out_raw.dat
}

# warns_of_kinds MHZ: whether a core with that top frequency is of another kind than one with 3366.
warns_of_kinds() {
  lstopo-no-graphics -f -i 'pack:1 core:2 pu:1' machine.xml
  hwloc-annotate machine.xml machine.xml -- root -- cpukind 0x1 -1 0 FrequencyMaxMHz 3366
  hwloc-annotate machine.xml machine.xml -- root -- cpukind 0x2 -1 0 FrequencyMaxMHz "$1"
  launch 1 env HWLOC_XMLFILE=machine.xml "$nbc" --show-placement 2>&1 | awk '/mixed kinds/ { n++ } END { print n + 0 }'
}

kinds_that_differ_by_a_few_megahertz_are_one() {
  equal "$(warns_of_kinds 3411) $(warns_of_kinds 2400)" '0 1'
}

teams_are_equal() {
  exits 0 launch 3 env HWLOC_SYNTHETIC='pack:2 core:6 pu:1' "$nbc" --show-placement
  equal "$(awk '{ print $2 }' out | uniq -c | awk '{ print $1 }' | xargs)" '4 4 4'
}

another_librarys_launcher() {
  local other=mpiexec.openmpi
  is_open_mpi && other=mpiexec.mpich
  MPIEXEC=$other exits nonzero bench 2 -C ibcast
  # MPICH 5 refuses by itself, inside MPI_Init.
  grep -q 'unsupported PMI' err || says_once "each is alone.*linked to ${library//[^[:alnum:] ]/.}"
  test ! -e out_raw.dat
  grep -q 'unsupported PMI' err || eval "exits 0 timeout 60 $(hint err 'each is alone') --show-placement"
}

check_each a_shared_mask_is_split_despite_omp_proc_bind threads_are_honoured \
  a_spare_core_takes_the_progress_thread threads_are_never_stacked ranks_on_one_core_are_contended \
  a_busy_neighbour_is_contention calibration_stays_in_its_mask mixed_kinds_of_core \
  kinds_that_differ_by_a_few_megahertz_are_one teams_are_equal
[[ $library == MPICH* ]] && check_each the_librarys_thread_on_the_ranks_core_is_contention
need "the launchers of both Open MPI and MPICH" hash mpiexec.openmpi mpiexec.mpich
check_each another_librarys_launcher
finish
