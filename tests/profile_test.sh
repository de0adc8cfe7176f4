#!/usr/bin/env bash
# bench_nbc_profile and bench_nbc_advise --program, on programs whose profile is known.
# shellcheck source=tests/profile.sh
. "${srcdir:?}/tests/profile.sh"

program=$builddir/tests/known_profile
source=$srcdir/tests/programs/known_profile

# completed CALL...: how many requests of each were seen to end, on all ranks.
completed() {
  local call
  for call; do
    awk -v call="$call" '$2 == "site" { for (i = 3; i <= NF; i++) at[$i] = i - 1 }
      $1 == "site" && $2 == call { sum += $at["completed"] } END { print sum + 0 }' out_profile.dat
  done | xargs
}

times_are_those_built_in() {
  exits 0 launch 2 "$profile" "$program" late
  at "$(site receive)" 'calls == 20 && bytes == 400 && ranks == 1 && kind == "waits" && collective == "irecv"'
  at "$(site receive)" 'window_us > 3900 && window_us < 8000 && exposed_s > 0.08 && exposed_s < 0.32'
  at "$(site receive)" 'hideable_s > 0.05 && hideable_s < 0.12'
  at "$(site reduce)" 'call == "MPI_Iallreduce" && kind == "no-compute" && ranks == 2 && max_rank == 0'
  at "$(site broadcast)" 'kind == "blocking" && bytes == 12 && hideable_s == 0'
  exits 0 "$report" out_profile.dat
  has out '^[0-9]+% of the run is waiting.* rank 1.* late .*known_profile.c:[0-9]+'
  # The command that it prints measures the site.
  read -ra words <<<"$(values command out_profile.dat | grep -m 1 -oE -- '-C irecv .*')"
  exits 0 bench 2 "${words[@]}" --precision 10
  every 'collective == "irecv" && bytes == 400' out_raw.dat
}

every_way_to_end_a_request_is_seen() {
  exits 0 launch 2 "$profile" "$program" forms
  at "$(site persistent)" 'call == "MPI_Send_init" && calls == 8 && bytes == 20'
  equal "$(completed MPI_Irecv MPI_Send_init MPI_Isend)" '18 16 0'
  at "$(site forms)" 'calls == 8 && unknown_s < 1e-6'
}

threads_lose_no_call() {
  exits 0 launch 1 "$profile" "$program" threads
  at "$(site 'to self')" 'calls == 5000' 2
  equal "$(completed MPI_Irecv MPI_Isend)" '10000 10000'
}

ranks_are_merged() {
  exits 0 launch 5 env "$(preload yield)" "$profile" -o five "$program" reduce
  equal "$(values ranks five_profile.dat | xargs) $(values calls five_profile.dat | xargs)" '5 5 1 1'
  every 'unknown_s < 1e-6' --table ranks five_profile.dat
}

it_works_beside_another_layer() {
  exits 0 launch 2 env "$(preload known_answer)" KNOWN_MODE=wait "$profile" "$program" steps
  at "$(site step)" 'calls == 100 && exposed_s > 0.15'
}

output_and_status_are_the_programs() {
  exits 7 launch 1 "$profile" -- "$program" fail -o 'a b'
  has out '^the last words of a b'
  exits 0 "$report" out_profile.dat
  has out 'no call that communicates was seen'
  exits 7 launch 1 "$profile" -o absent/out "$program" fail x
  has out '^the last words of x'
  has err 'bench_nbc_profile: cannot .*absent/out_profile.dat'
}

it_never_says_nothing() {
  exits 0 "$profile" true
  says 'true made no MPI call'
  cc -static -x c -o static - <<<'int main(void) { return 3; }'
  exits 3 "$profile" ./static
  says 'linked statically'
  exits 127 "$profile" ./absent
  says 'cannot run ./absent'
  exits 2 "$profile"
  says 'no program was named'
  test ! -e out_profile.dat
  launch 1 "$profile" "$program" quit 2>err || true
  says 'incomplete: the program ended before MPI_Finalize'
}

a_library_site_shows_its_caller() {
  "$MPICC" -g -O0 -shared -fPIC -pthread -Dmain=solve -o libsolver.so "$source.c"
  printf 'int solve(int, char **);\nint main(int n, char **words) {\nreturn solve(n, words);\n}\n' >app.c
  cc -g -O0 -o app app.c "$PWD/libsolver.so"
  exits 0 launch 2 "$profile" ./app reduce
  exits 0 "$report" out_profile.dat
  has out 'known_profile.c:[0-9]+ in solve, from app.c:3 in main'
}

advise=(timeout 200 "$builddir/bench_nbc_advise" --threads 1 --precision 10 --loop 2)
set_launcher 2

a_setting_is_predicted_and_measured() {
  exits 0 "${advise[@]}" --program "'$program' steps" --launches 4 --only poll:100us --sweep KNOWN_MODE=offload,call -- \
    "${launcher[@]}" env "$(preload known_answer)" KNOWN_MODE=poll
  has err 'at most 17 runs in all'
  has out 'Use KNOWN_MODE=offload. It saved .*95% interval .* was predicted'
  has out 'A change of code, predicted and not measured: call MPI_Request_get_status .* at known_profile.c:[0-9]+'
  equal "$(cat out_advice.env)" 'export KNOWN_MODE=offload'
  "$report" out_advice.dat | diff - out
  "$report" --format csv --table gains out_advice.dat | awk -F, '$1 == "KNOWN_MODE=offload" {
    right = $3 > 0.08 && $3 < 0.4 && $4 > 0.08 && $4 < 0.4 } END { exit !right }'
  exits 0 "$builddir/bench_nbc_gen_graphs" out_advice.dat
  pdftotext -raw out_advice.pdf text
  has text 'Use KNOWN_MODE=offload.*predicted.*measured'
}

# shellcheck disable=SC2016
a_failing_program_is_reported_and_no_shell_runs() {
  exits 1 "${advise[@]}" --program "'$program' fail '\$(touch x)'" -- "${launcher[@]}"
  has err 'the program failed: .*the last words of \$\(touch x\)'
  test ! -e x
  exits 2 "${advise[@]}" --program "'app" -- "${launcher[@]}"
  exits 2 "${advise[@]}" --program app -C ibcast -- "${launcher[@]}"
  exits 1 "${advise[@]}" --program 'sleep 60' --time-limit 2s -- "${launcher[@]}"
  has err 'did not end within the time limit'
}

# Both settings would halve the time. The first also forces a reduction's algorithm, and under the
# second the program prints something else.
no_setting_is_advised_that_does_harm() {
  echo 'the right answer' >wanted
  exits 0 "${advise[@]}" --program "'$program' ordered" --input wanted --check 'cmp - wanted' --launches 2 \
    --only plain --try 'KNOWN_MODE=offload I_MPI_ADJUST_IALLREDUCE=2' --try 'KNOWN_MODE=offload ANSWER=wrong' -- \
    "${launcher[@]}" env "$(preload known_answer)" KNOWN_MODE=wait
  has out 'does not commute.*ruled out: KNOWN_MODE=offload I_MPI_ADJUST_IALLREDUCE=2'
  has out 'ANSWER=wrong failed in 1 of 2 launches: the check ended with status 1'
  test -e out_advice.env -a ! -s out_advice.env
  exits 1 "${advise[@]}" --program "'$program'" --check false -- "${launcher[@]}"
  has err 'the program failed: the check ended with status 1'
}

what_needs_a_shell_is_refused() {
  local command
  for command in 'X=1 ./app' './app < in' './app 2>out' './app | tee out'; do
    exits 2 "${advise[@]}" --program "$command" -- false
    has err 'needs a shell.*--input FILE.*env X=1'
  done
  exits 0 "${advise[@]}" --program "env X=1 ./app '<' a=b" --dry-run -- false
  exits 2 "${advise[@]}" --program ./app --input absent -- false
  exits 2 "${advise[@]}" -C ibcast --check true -- false
  test ! -e out_advice
}

a_program_that_does_not_wait_gets_no_setting() {
  exits 0 "${advise[@]}" --program "'$program'" -- "${launcher[@]}"
  has out 'No setting is advised'
  test -e out_advice.env -a ! -s out_advice.env
}

cplusplus() {
  "${MPICC/mpicc/mpicxx}" -g -O1 -pthread -x c++ -o app "$source.c"
  exits 0 launch 2 "$profile" ./app forms
  at "$(site forms)" 'calls == 8'
}

fortran() {
  "${MPICC/mpicc/mpifort}" -g -O1 -w -DBINDING="$1" -o app "$source.F90"
  exits 0 launch 2 "$profile" ./app
  at "$(site reduce F90)" 'call == "MPI_Iallreduce" && calls == 10 && bytes == 12'
  at "$(site reduce F90)" 'path ~ /^known_profile.F90:[0-9]+ in solver::add_up < known_profile.F90:/'
  equal "$(completed MPI_Iallreduce)" 20
}

python_program='from mpi4py import MPI
def spread():
    MPI.COMM_WORLD.Ibcast(bytearray(12)).Wait()
for step in range(10): spread()'

# Debian's mpi4py is built with Open MPI.
python() {
  if is_open_mpi; then
    echo "$python_program" >app.py
    exits 0 launch 2 "$profile" /usr/bin/python3 app.py
    at 'call == "MPI_Ibcast"' 'calls == 10 && bytes == 12 && path == "app.py:3 in spread < app.py:4 in <module>"'
  else
    exits nonzero launch 1 "$profile" /usr/bin/python3 -c "$python_program"
    says 'another MPI library'
  fi
}

another_mpi_runs_without_a_profile() {
  local other=openmpi
  is_open_mpi && other=mpich
  "mpicc.$other" -pthread -o app "$source.c"
  exits 7 timeout 60 "mpiexec.$other" -n 1 "$profile" ./app fail x
  has out 'the last words of x'
  says 'uses another MPI library'
}

check_each times_are_those_built_in every_way_to_end_a_request_is_seen threads_lose_no_call ranks_are_merged \
  it_works_beside_another_layer output_and_status_are_the_programs it_never_says_nothing a_library_site_shows_its_caller \
  a_failing_program_is_reported_and_no_shell_runs a_program_that_does_not_wait_gets_no_setting \
  no_setting_is_advised_that_does_harm what_needs_a_shell_is_refused
need "R and pdftotext" hash Rscript pdftotext
check_each a_setting_is_predicted_and_measured
need "g++, gfortran and mpi4py" sh -c 'g++ --version && gfortran --version && /usr/bin/python3 -c "import mpi4py"'
check_each cplusplus python
for binding in 77 90 2008; do
  check "the binding of Fortran $binding" fortran $binding
done
need "both Open MPI and MPICH" hash mpicc.openmpi mpicc.mpich
check_each another_mpi_runs_without_a_profile
finish
