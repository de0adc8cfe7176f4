#!/usr/bin/env bash
# Building and installing as sites do.
# shellcheck source=tests/mpi.sh
. "${srcdir:?}/tests/mpi.sh"

need "the compilers of both Open MPI and MPICH" hash mpicc.openmpi mpicc.mpich
need "a source folder that holds no build" test ! -e "$srcdir/config.status"
unset MAKEFLAGS MAKELEVEL MPIEXEC MPICC

fast_math_a_wrapper_as_cc_and_other_names() {
  local prefix=$PWD/my\ arch=x
  "$srcdir/configure" -q CC=mpicc.mpich --prefix="$prefix" --program-prefix=my- --program-suffix=.mpich
  make -s -j 2 install CFLAGS='-O0 -ffast-math'
  exits 0 make -s installcheck
  has out 'MPI: MPICH.*iallreduce.*installed programs work'
  "$prefix/bin/my-bench_nbc_report.mpich" --format csv "$srcdir/tests/data/samples/v2_raw.dat" >table
  "$builddir/bench_nbc_report" --format csv "$srcdir/tests/data/samples/v2_raw.dat" | diff - table
  exits 0 "$prefix/bin/my-bench_nbc_advise.mpich" -C ibcast --dry-run -- timeout 60 mpiexec.mpich -n 2
  eval "$(grep -m 1 ASYNC_PROGRESS out | sed 's/ -C .*/ --version/')" >version
  has version 'MPI: MPICH'
}

a_link_that_fails_says_why() {
  exits 1 "$srcdir/configure" -q MPICC=mpicc.openmpi LDFLAGS=-static
  has err "LDFLAGS='-static'.*cannot find -lmpi"
  lacks err 'no MPI 3'
  exits 1 "$srcdir/configure" -q MPICC=gcc
  has err 'no MPI 3 library.*mpi.h'
}

check_each fast_math_a_wrapper_as_cc_and_other_names a_link_that_fails_says_why
finish
