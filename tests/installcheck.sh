#!/bin/sh
# make installcheck: a short job with the installed programs. MPIEXEC may hold options too, as in
# make installcheck MPIEXEC='srun --mpi=pmix'. Without MPI, a stored run takes the job's place.
#
#   installcheck.sh BINDIR NAME-TRANSFORM STORED-RUN
set -eu

bindir=$1 transform=$2
program() {
  printf '%s/%s' "$bindir" "$(echo "$1" | sed "$transform")"
}

# Rank 0 may be on another node, and there /tmp is not this one.
folder=$(mktemp -d "$PWD/installcheck.XXXXXX")
trap 'rm -rf "$folder"' EXIT
if [ -n "$MPIEXEC" ]; then
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  "$(program bench_nbc)" --version
  "$(program bench_raw_estim)" "$folder/calibration" >/dev/null
  # shellcheck disable=SC2086
  timeout 300 $MPIEXEC -n 2 "$(program bench_nbc)" -C iallreduce -m 64K --comp-times match \
    -b "$folder/calibration" -o "$folder/out" >/dev/null
  "$(program bench_nbc_advise)" -C iallreduce --dry-run -- mpiexec >/dev/null
  # shellcheck disable=SC2086
  timeout 300 $MPIEXEC -n 2 "$(program bench_nbc_profile)" -o "$folder/out" "$(program bench_nbc)" \
    -C ibarrier --comp-times 20us --precision 10 -o "$folder/profiled" >/dev/null
  "$(program bench_nbc_report)" "$folder/out_profile.dat" >/dev/null
else
  cp "$3" "$folder/out_raw.dat"
fi
"$(program bench_nbc_report)" "$folder/out_raw.dat"
if command -v Rscript >/dev/null; then
  "$(program bench_nbc_gen_graphs)" "$folder/out_raw.dat" >/dev/null
  test -s "$folder/out_report.pdf"
fi
echo "The installed programs work."
