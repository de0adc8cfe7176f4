#!/usr/bin/env bash
# Compute and buffers on clang's host devices, which stand in for GPUs.
# shellcheck source=tests/known.sh
. "${srcdir:?}/tests/known.sh"

need "clang's host devices" grep -q '^OFFLOAD_CFLAGS = .*-fopenmp-targets=[^ ]*-linux-' "$builddir/Makefile"
# Such a device would else start a thread on every core.
export OMP_NUM_THREADS=1
unset CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES ZE_AFFINITY_MASK

both=(--compute device --memory device)

# on_device TEST...
on_device() {
  "$@" "${both[@]}"
  every 'compute == "device" && memory == "device"' out_raw.dat
}

# A test pays the whole cost in this mode, so with polls none is left for the wait. Beside the device, it is no lost time.
the_host_polls_while_the_device_computes() {
  local ranks=1 binding=none
  on_device known KNOWN_MODE=wait 48K 150ms --progress poll
  every 'comm_min_us > 24000 && wait_us < 12000 && poll_us < 24000' out_raw.dat
  every 'spare_cpu != cpu' --table placement out_raw.dat
  lacks out 'between launches'
  on_device is_paid_in wait_us wait
}

# The machine's two CPUs are described as two packages, with both devices beside the second.
a_distant_device_is_told_of() {
  lstopo-no-graphics -i 'pack:2 core:1 pu:1' --of xml - | awk '/type="Package" os_index="1"/ { print
    for (bus = 1; bus <= 2; bus++) printf "<object type=\"PCIDev\" gp_index=\"9%d\" pci_busid=\"0000:c%d:00.0\" %s/>\n",
      bus, bus, "pci_type=\"0302 [10de:0000] [0000:0000] 00\""; next } { print }' >machine.xml
  exits 0 launch 2 --bind-to none env HWLOC_XMLFILE=machine.xml "$(preload gpu)" GPU_DEVICES=2 GPU_AWARE=1 "$nbc" --memory device --show-placement
  has err 'Rank 0 on [^ ]+ has device 0, which is not beside its cores, but beside CPU 1'
  exits 0 launch 2 "$(command -v env)" "$(preload gpu)" GPU_DEVICES=2 GPU_AWARE=1 "$nbc" --memory device --show-placement
  lacks err 'not beside'
}

with_one_core_it_polls_between_launches() {
  binding=core on_device is_hidden poll --progress poll:100us
  has out 'polls come between launches.*give each rank two'
}

# On a busy machine there is no advice, but the launches are made all the same.
the_adviser_tries_polling_beside_the_device() {
  set_launcher 1
  "$builddir/bench_nbc_advise" -C iallreduce --compute device -m 4K --comp-times 2ms --loop 1 --precision 10 --launches 2 \
    --only poll:100us -- "${launcher[@]}" --bind-to none env "$(preload known_answer)" KNOWN_MODE=wait >out 2>err ||
    has err 'there is no advice'
  every 'compute == "device" && progress == "poll:100us"' out_advice/poll-100us_1_raw.dat
}

every_payload_is_checked() {
  exits 0 bench 2 -C all -m 20K --comp-times 200us --precision 10 "${both[@]}"
  (($(values collective out_raw.dat | sort -u | wc -l) >= 28))
  has err 'cannot be asked whether it is GPU-aware'
  exits 0 bench 2 -C ialltoallv,isend -m 20K --comp-times 20us --precision 10 --memory device \
    --uneven --strided --cold --communicators 2
  every 'compute == "host" && memory == "device"' out_raw.dat
}

wrong_data_is_caught() {
  exits 1 launch 2 env "$(preload faults)" FAULT=corrupt "$nbc" -C ibcast "${tiny[@]}" --memory device
  says_once 'ibcast of 1024 bytes delivered wrong data to rank 1'
}

the_calibration_covers_the_devices() {
  exits 0 "$builddir/bench_raw_estim"
  has out 'Device 3: launch [0-9.]+ .?s, gemm [0-9.]+ Gflop/s, triad [0-9.]+ GB/s, stencil'
  local kernel
  for kernel in gemm triad stencil; do
    exits 0 bench 2 -C ibarrier --compute device --kernel $kernel --comp-times 2ms --precision 10
    every 'mpi_impact_ratio > 0.2 && mpi_impact_ratio < 5' out_raw.dat
  done
  "$builddir/bench_nbc_gen_graphs" out_raw.dat
  exits 0 "$builddir/bench_raw_estim" --compute host
  exits 0 bench 2 -C ibarrier --compute device --comp-times 2ms --precision 10
  has out 'no rate for device 0'
}

steps_below_a_launch_are_unreachable() {
  exits 0 bench 2 -C ibarrier --compute device --comp-times 10ns,2ms --precision 10
  has out 'Compute times of .* or less are unreachable.*on a device \(a launch takes '
  every 'code == "launch" && comp_target_us == 0.01' --table gaps out_raw.dat
  every 'launch_us > 0.01' --table placement out_raw.dat
  exits 1 bench 2 -C ibarrier --compute device --comp-times 10ns
  says_once 'a launch on the device takes longer.*longer --comp-times'
}

# on_gpu 'VARIABLES' OPTIONS...: with memory that only copies and iallreduce can reach.
on_gpu() {
  local variables
  read -ra variables <<<"$1"
  launch 2 env "$(preload gpu)" "${variables[@]}" "$nbc" --memory device --comp-times 20us --precision 10 "${@:2}"
}

the_host_never_touches_the_buffers() {
  exits 0 on_gpu GPU_AWARE=1 -C iallreduce -m 4K,1M
  has err 'says that it is GPU-aware, but not in which calls'
  exits 0 "$builddir/bench_nbc_report" out_raw.dat
  lacks out 'GPU-aware'
}

the_progress_thread_selects_the_device() {
  exits 0 on_gpu GPU_AWARE=1 -C iallreduce -m 4K --progress thread
}

threads_that_mark_partitions_select_the_device() {
  HWLOC_SYNTHETIC='core:8 pu:1' exits 0 on_gpu 'GPU_AWARE=1 GPU_GUARDED=0' -C partitioned -m 4K --threads 2
  has out 'with 2 threads each'
}

an_unaware_library_is_refused() {
  local name
  for name in mpich openmpi; do
    exits 1 on_gpu "GPU_AWARE=0 GPU_MPI=$name" -C iallreduce -m 4K
    says_once 'takes no buffers on NVIDIA GPUs.*--memory host'
    [[ ! -e out_raw.dat ]]
  done
}

what_open_mpi_rules_out_is_refused() {
  local open_mpi='GPU_AWARE=1 GPU_MPI=openmpi'
  exits 2 on_gpu "$open_mpi" -C iallreduce -m 4K
  says_once "iallreduce: Open MPI's own non-blocking reductions take no buffers on a GPU.*coll_ucc_enable 1"
  exits 2 on_gpu "$open_mpi" -C rget -m 4K
  says_once 'rget: .*MPI_Rget take no buffers on a GPU'
  exits 2 on_gpu "$open_mpi OMPI_MCA_coll_ucc_enable=1" -C iscan -m 4K
  says_once 'iscan: .*scans take no buffers on a GPU'
  exits 0 on_gpu "$open_mpi OMPI_MCA_coll_ucc_enable=1" -C iallreduce -m 4K
  exits 0 on_gpu "$open_mpi" -C iallreduce -m 4K --memory host
}

what_open_mpi_rules_out_is_skipped_in_all() {
  exits 0 on_gpu 'GPU_AWARE=1 GPU_MPI=openmpi GPU_GUARDED=0' -C all -m 4K
  has out 'Skipped ireduce, iallreduce, ireduce_scatter, ireduce_scatter_block: Open MPI'
  has out 'Skipped iscan, iexscan: Open MPI'
  has out 'Skipped rput, rget: Open MPI'
  values collective out_raw.dat >measured
  has measured 'ialltoall .*halo'
  lacks measured 'reduce|scan|rput|rget'
}

a_crash_is_explained_beforehand_and_loses_nothing() {
  exits nonzero on_gpu GPU_AWARE=1 -C iallreduce,iallgather -m 4K
  has err 'If the job crashes, the operation that was named last'
  equal "$(grep 'finding sizes' err | tail -n 1 | cut -d ' ' -f 1)" iallgather
  every 'collective == "iallreduce"' out_raw.dat
}

the_budget_covers_the_device() {
  exits 0 on_gpu 'GPU_AWARE=1 GPU_MIB=16' -C iallreduce -m 1M,4M
  every 'bytes == 1048576' out_raw.dat
  has out '4 MiB: skipped, as the buffers would not fit in what is free on the device'
}

ranks_take_devices_in_turn() {
  exits 0 bench 2 --show-placement --compute device
  has out 'rank 0 host [^ ]+ device 0 .*rank 1 host [^ ]+ device 1'
  lacks err 'share a device'
  # shellcheck disable=SC2016
  exits 0 launch 2 sh -c 'exec env CUDA_VISIBLE_DEVICES=${OMPI_COMM_WORLD_RANK:-$PMI_RANK} "$@"' sh \
    "$(preload gpu)" GPU_DEVICES=1 "$nbc" --show-placement --compute device
  has out 'rank 1 host [^ ]+ device 0 of CUDA_VISIBLE_DEVICES=1'
  lacks err 'share a device'
}

ranks_that_share_a_device_are_contended() {
  exits 0 on_gpu 'GPU_AWARE=1 GPU_DEVICES=1' -C iallreduce -m 4K
  has out 'Ranks share a device'
  every 'verdict == "contended"' out_raw.dat
}

the_host_never_stands_in_silently() {
  export OMP_TARGET_OFFLOAD=disabled
  exits 1 launch 2 env "$(preload gpu)" GPU_DEVICES=1 "$nbc" -C ibarrier --compute device
  says_once 'rank 0: work for device 0 falls back to the host'
  exits 1 launch 2 env "$(preload gpu)" GPU_DEVICES=0 "$nbc" -C ibarrier --compute device
  says_once 'OpenMP finds no device'
  exits 1 env "$(preload gpu)" GPU_DEVICES=0 "$builddir/bench_raw_estim" --compute device
  has err 'OpenMP finds no device'
}

work_is_replayed_only_where_it_ran() {
  exits 0 bench 2 -C ibarrier --compute device --comp-times 1ms --precision 10 -o first
  exits 0 bench 2 -C ibarrier --compute device --replay first_raw.dat --precision 10
  equal "$(values work out_raw.dat)" "$(values work first_raw.dat)"
  exits 1 bench 2 -C ibarrier --replay first_raw.dat
  says_once 'computed on the device'
}

check "off the CPU" on_device is_hidden offload
check "in the posting call" on_device is_paid_in call_us call
check "in the wait" on_device is_paid_in wait_us wait
check "on the core that runs the device" on_device a_theft_slows_the_compute
check "in a loop" on_device is_hidden offload --loop 2
if has_partitions; then
  operation=partitioned check "partitions, sent as they are marked" on_device is_hidden offload
  check_each threads_that_mark_partitions_select_the_device
fi
check_each the_host_polls_while_the_device_computes with_one_core_it_polls_between_launches \
  a_distant_device_is_told_of the_adviser_tries_polling_beside_the_device every_payload_is_checked wrong_data_is_caught \
  the_calibration_covers_the_devices steps_below_a_launch_are_unreachable \
  the_host_never_touches_the_buffers the_progress_thread_selects_the_device an_unaware_library_is_refused \
  what_open_mpi_rules_out_is_refused what_open_mpi_rules_out_is_skipped_in_all \
  a_crash_is_explained_beforehand_and_loses_nothing the_budget_covers_the_device \
  ranks_take_devices_in_turn ranks_that_share_a_device_are_contended \
  the_host_never_stands_in_silently work_is_replayed_only_where_it_ran
finish
