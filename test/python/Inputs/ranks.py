"""Rank 0 has far more to compute than the others, which wait for it."""
import time

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD


class Grid:
    def __init__(self):
        self.cells = np.linspace(0, 1, 1000000)  # Large, as reading the CPU clock often hides from samples.

    def relax(self, seconds):
        until = time.process_time() + seconds
        while time.process_time() < until:
            np.sin(self.cells, out=self.cells)  # HOT


def residual(grid):
    return world.allreduce(float(grid.cells.sum()))  # REDUCE


def solve():
    grid = Grid()
    for _ in range(5):
        grid.relax(0.15 if world.rank == 0 else 0.01)
        residual(grid)
        world.Barrier()  # FIRST
    world.Barrier()  # SECOND


solve()
