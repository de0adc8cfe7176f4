# shellcheck shell=bash
# Sourced by the tests that start MPI jobs.
# shellcheck source=tests/tap.sh
. "${srcdir:?}/tests/tap.sh"

nbc=$builddir/bench_nbc
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# After a failed job, Open MPI's launcher would wait two seconds for ranks that have ended.
export OMPI_MCA_odls_base_sigkill_timeout=0
unset OMP_NUM_THREADS

need "two physical cores" test "$(nproc)" -ge 2 -a "$(lscpu -p=core,socket | grep -v "#" | sort -u | wc -l)" -ge 2

library=$("$nbc" -C ibarrier --dry-run | sed -n 's/^library: //p')

is_open_mpi() {
  [[ $library == "Open MPI"* ]]
}

# Open MPI 4 would load its plugins for PSM and libfabric, which sleep for 0.2 s in every launch.
if [[ $library == "Open MPI v4"* && $MPIEXEC == *mpiexec* ]]; then
  export OMPI_MCA_mca_base_component_path=$work/plugins
  mkdir "$work/plugins"
  ln -s "$("${MPIEXEC/mpiexec*/ompi_info}" --parsable --path pkglibdir | cut -d: -f3)"/mca_*.so "$work/plugins"
  rm -f "$work"/plugins/*_{psm,psm2,ofi}.so
fi

# Sets `launcher` to the words that start that many ranks, with a timeout.
set_launcher() {
  launcher=(timeout -k 5 "${LIMIT:-120}" "${MPIEXEC:?}" -n "$1")
  if is_open_mpi && (($1 > 2)); then
    launcher+=(--oversubscribe)
  fi
}

# launch RANKS COMMAND...
launch() {
  set_launcher "$1"
  shift
  "${launcher[@]}" "$@"
}

# bench RANKS OPTIONS...
bench() {
  local ranks=$1
  shift
  launch "$ranks" "$nbc" "$@"
}

# The variable that preloads a layer, after a sanitizer's runtime if the build has one.
preload() {
  echo "LD_PRELOAD=$(ldd "$nbc" | awk '/libasan/ { printf "%s:", $3 }')$builddir/tests/$1.so"
}

# The smallest run that does everything.
# shellcheck disable=SC2034
tiny=(-m 1K --comp-times 20us --precision 10)

# hint FILE START: the command line that is printed after the warning which starts so.
hint() {
  sed -n "/$2/,\$p" "$1" | grep -m 1 -oE '(mpiexec|srun)[^ ]* -.*bench_nbc.*'
}

# One message from one rank.
says_once() {
  equal "$(grep -c '^bench_nbc: ' err)" 1 || { cat err; false; }
  has err "$1"
}

has_partitions() {
  "$nbc" -C partitioned --dry-run >/dev/null 2>&1
}
