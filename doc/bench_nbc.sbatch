#!/bin/bash
#SBATCH --job-name=bench_nbc
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --threads-per-core=1
#SBATCH --exclusive
#SBATCH --time=5
#SBATCH --signal=USR1@30
#
#   sbatch bench_nbc.sbatch [BENCH_NBC OPTIONS]
#
# Set the ranks and cores above as your application has them, and load its MPI module. If srun's
# default does not suit the library, export SLURM_MPI_TYPE: pmix for Open MPI, pmi2 for MPICH.
# USR1 reaches the job step 30 s before the limit, and stops the run cleanly.
set -e

name=nbc-$SLURM_JOB_ID

# This script runs on the first node, with all of the job's cores there.
bench_raw_estim "$name.calibration"

case " $*" in
  *" -C"* | *" --collective"*) ;;
  *) set -- -C iallreduce "$@" ;;
esac

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --threads-per-core=1 --cpu-bind=cores \
  bench_nbc -b "$name.calibration" -o "$name" "$@"
