"""Fits a small network on each rank's own data, and sums each layer's gradient while it computes the
next. Rank 0 prints the seconds that the steps took. Usage: gradients.py STEPS"""
import sys

import numpy
from mpi4py import MPI

LAYERS, NEURONS, SAMPLES = 4, 192, 128
comm = MPI.COMM_WORLD
model = numpy.random.RandomState(1).normal(0, NEURONS**-0.5, (LAYERS, NEURONS, NEURONS)).astype("f")
data = numpy.random.RandomState(2 + comm.rank).normal(size=(SAMPLES, NEURONS)).astype("f")
gradient, total = numpy.zeros_like(model), numpy.zeros_like(model)


def step():
    signals = [data]
    for matrix in model:
        signals.append(numpy.tanh(signals[-1].dot(matrix)))
    slope, pending = signals[-1].copy(), []
    for i in range(LAYERS - 1, -1, -1):
        slope *= 1 - numpy.square(signals[i + 1])
        gradient[i] = signals[i].T.dot(slope)
        pending.append(comm.Iallreduce(gradient[i], total[i]))
        slope = slope.dot(model[i].T)
    MPI.Request.Waitall(pending)
    model[:] -= total / 10000
    comm.Barrier()


begun = MPI.Wtime()
for _ in range(int(sys.argv[1])):
    step()
if comm.rank == 0:
    print(MPI.Wtime() - begun)
