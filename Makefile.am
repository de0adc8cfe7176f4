ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(HWLOC_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra
ARFLAGS = cr

# One library for each folder of src/, from the lowest layer up.
noinst_LIBRARIES = libbase.a libdata.a libanalysis.a libreport.a libplan.a
libbase_a_SOURCES = \
  src/base/clock.h src/base/error.c src/base/error.h src/base/field.h src/base/interrupt.c \
  src/base/interrupt.h src/base/list.c src/base/list.h src/base/options.c src/base/options.h \
  src/base/random.h src/base/text.c src/base/text.h src/base/units.c src/base/units.h
libdata_a_SOURCES = \
  src/data/calibration.c src/data/calibration.h src/data/record.h src/data/record_read.c \
  src/data/record_write.c src/data/run.c src/data/run.h src/data/run_format.c src/data/store.c \
  src/data/store.h src/data/trial.c src/data/trial.h
libanalysis_a_SOURCES = \
  src/analysis/advice.c src/analysis/advice.h src/analysis/axes.c src/analysis/axes.h \
  src/analysis/compare.c src/analysis/compare.h \
  src/analysis/expectation.c src/analysis/expectation.h src/analysis/metrics.c \
  src/analysis/metrics.h src/analysis/nodes.c src/analysis/nodes.h src/analysis/profile.c \
  src/analysis/profile.h src/analysis/ranks.c src/analysis/ranks.h src/analysis/results.c \
  src/analysis/results.h src/analysis/setup.c src/analysis/setup.h src/analysis/stats.c \
  src/analysis/stats.h src/analysis/typical.c src/analysis/typical.h src/analysis/verdict.c \
  src/analysis/verdict.h
libreport_a_SOURCES = \
  src/report/changes.c src/report/changes.h src/report/findings.c src/report/findings.h \
  src/report/ranking.c src/report/ranking.h src/report/study.c src/report/study.h \
  src/report/summary.c src/report/summary.h src/report/table.c src/report/table.h \
  src/report/tables.c src/report/tables.h src/report/verdicts.c src/report/warnings.c
libplan_a_SOURCES = \
  src/plan/clockfit.c src/plan/clockfit.h src/plan/executor.h src/plan/grid.c src/plan/grid.h \
  src/plan/planner.c src/plan/planner.h src/plan/remedies.c src/plan/remedies.h \
  src/plan/rounds.c src/plan/rounds.h src/plan/search.c src/plan/search.h \
  src/plan/series_state.c src/plan/series_state.h src/plan/settings.c src/plan/settings.h \
  src/plan/stopping.c src/plan/stopping.h src/plan/threshold_search.c src/plan/threshold_search.h
CORE_ARCHIVES = libplan.a libreport.a libanalysis.a libdata.a libbase.a
PROGRAM_SOURCE = src/cmd/program.c src/cmd/program.h
RUN_OPTIONS_SOURCE = src/cmd/run_options.c src/cmd/run_options.h

bin_PROGRAMS = bench_nbc_report
bench_nbc_report_SOURCES = src/cmd/bench_nbc_report.c $(PROGRAM_SOURCE)
bench_nbc_report_LDADD = $(CORE_ARCHIVES)
dist_man_MANS = doc/man/bench_nbc_report.1 doc/man/bench_nbc_gen_graphs.1

if WITH_MPI
noinst_LIBRARIES += libnode.a libcompute.a libcomm.a
libnode_a_SOURCES = \
  src/node/counters.c src/node/counters.h src/node/environment.c src/node/environment.h \
  src/node/launch_mask.c src/node/launch_mask.h src/node/launcher.c src/node/launcher.h \
  src/node/memory.c src/node/memory.h src/node/placement.c src/node/placement.h \
  src/node/process.c src/node/process.h src/node/seating.c src/node/seating.h \
  src/node/sysfile.c src/node/sysfile.h src/node/topology.c src/node/topology.h
libcompute_a_SOURCES = \
  src/compute/calibrate.c src/compute/calibrate.h src/compute/gemm.c src/compute/kernel.c \
  src/compute/kernel.h src/compute/kernel_isa.h src/compute/kernel_sweep.h src/compute/rates.c \
  src/compute/rates.h src/compute/stencil.c src/compute/team.c src/compute/team.h \
  src/compute/triad.c src/compute/work.c src/compute/work.h
libcomm_a_SOURCES = \
  src/comm/arena.c src/comm/catalog.c src/comm/catalog.h src/comm/collective.c \
  src/comm/collective.h src/comm/engine.c src/comm/engine.h src/comm/exchange.c \
  src/comm/exchange.h src/comm/global_clock.c src/comm/global_clock.h src/comm/layout.c \
  src/comm/layout.h src/comm/ledger.c src/comm/ledger.h src/comm/payload.c src/comm/payload.h \
  src/comm/progress.c src/comm/progress.h src/comm/sampler.c src/comm/sampler.h \
  src/comm/seats.c src/comm/seats.h src/comm/watchdog.c src/comm/watchdog.h src/comm/world.c \
  src/comm/world.h src/comm/world_mpi.h src/comm/visit.c src/comm/visit.h
NODE_ARCHIVES = libcompute.a libnode.a $(CORE_ARCHIVES)

bin_PROGRAMS += bench_raw_estim bench_nbc bench_nbc_advise
dist_man_MANS += doc/man/bench_raw_estim.1 doc/man/bench_nbc.1 doc/man/bench_nbc_advise.1

bench_raw_estim_SOURCES = src/cmd/bench_raw_estim.c $(PROGRAM_SOURCE)
bench_raw_estim_LDADD = $(NODE_ARCHIVES) $(HWLOC_LIBS)
bench_raw_estim_LDFLAGS = $(OPENMP_CFLAGS)

bench_nbc_SOURCES = src/cmd/bench_nbc.c src/cmd/journal.c src/cmd/journal.h \
  $(RUN_OPTIONS_SOURCE) $(PROGRAM_SOURCE)
bench_nbc_LDADD = libcomm.a $(NODE_ARCHIVES) $(HWLOC_LIBS)
bench_nbc_LINK = $(MPICC) $(AM_CFLAGS) $(CFLAGS) $(OPENMP_CFLAGS) -pthread $(LDFLAGS) -o $@

bench_nbc_advise_SOURCES = src/cmd/bench_nbc_advise.c src/cmd/launches.c src/cmd/launches.h \
  $(RUN_OPTIONS_SOURCE) $(PROGRAM_SOURCE)
bench_nbc_advise_LDADD = $(NODE_ARCHIVES)
endif

# Only comm/ sees MPI, and only the thread team sees OpenMP. Both programs that compute link the
# same kernel objects, or the calibration would not apply.
$(libcomm_a_OBJECTS): CC = $(MPICC)
src/compute/team.$(OBJEXT): AM_CFLAGS += $(OPENMP_CFLAGS)

EXTRA_DIST = README.md
CLEANFILES =

include scripts/local.mk
include doc/local.mk
include tests/local.mk
