"""ReFrame check: one cell of iallreduce, with the bench_nbc that is on PATH.

    reframe -c reframe_check.py -r -S num_tasks=8 -S modules=bench_nbc

Set `reference` to your machine's figures to make a slower step fail.
"""
import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable


@rfm.simple_test
class BenchNbcOverlap(rfm.RunOnlyRegressionTest):
    collective = variable(str, value='iallreduce')
    size = variable(str, value='1M')
    compute = variable(str, value='1ms')

    valid_systems = ['*']
    valid_prog_environs = ['*']
    num_tasks = 2
    time_limit = '5m'
    executable = 'bench_nbc'
    postrun_cmds = ['bench_nbc_report --format json out_raw.dat > cell.json']
    keep_files = ['out_raw.dat']

    @run_before('run')
    def choose_cell(self):
        self.executable_opts = ['-C', self.collective, '-m', self.size, '--comp-times', self.compute]

    @sanity_function
    def is_complete_and_uncontended(self):
        return sn.all([
            sn.assert_found(r'^mark \d+ complete$', 'out_raw.dat'),
            sn.assert_not_found(r'^bench_nbc: ', self.stderr),
            sn.assert_not_found(r'There is one rank', self.stdout),
            sn.assert_not_found(r'"verdict": "contended"', 'cell.json'),
        ])

    def figure(self, column):
        return sn.extractsingle(rf'"{column}": ([-+.e\d]+)', 'cell.json', 1, float)

    @performance_function('ratio')
    def overhead_ratio(self):
        return self.figure('overhead_ratio')

    @performance_function('us')
    def step_time(self):
        return self.figure('overlapped_us')
