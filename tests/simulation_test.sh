#!/usr/bin/env bash
# The real program on a cluster simulated by SimGrid.
# shellcheck source=tests/tap.sh
. "${srcdir:?}/tests/tap.sh"

need SimGrid hash smpicc smpirun

sixteen_hosts() {
  make -s -C "$builddir" smpi/bench_nbc
  exits 0 timeout 120 "$srcdir/tests/beds/simulate" 16 "$builddir/smpi/bench_nbc" -C iallreduce,igather \
    --threads 1 -m 1K --comp-times 300us --precision 10
  has out 'Ranks 16 on 16 hosts.*Clock error between 16 clocks'
  every 'samples >= 6 && comm_us > 2 && skew_us < 5' out_raw.dat
}

check_each sixteen_hosts
finish
