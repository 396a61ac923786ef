#!/usr/bin/env python3
"""Measures what instr costs, as ratios within one run."""
import comparisons
import costs
import files
import instructions
import latency
import packs
import peers
import programs
import sampling
import scale
from harness import run_parts

PARTS = {
    "peers": peers.measure_calls,
    "peer-messages": peers.measure_messages,
    "peer-sampling": sampling.measure,
    "calls": costs.measure_calls,
    "messages": costs.measure_messages,
    "openmp": costs.measure_openmp,
    "waits": costs.measure_waits,
    "libc": costs.measure_libc,
    "start": costs.measure_start,
    "memory": peers.measure_memory,
    "programs": programs.measure_runs,
    "builds": programs.measure_builds,
    "instructions": instructions.measure,
    "hpcc": latency.measure_hpcc,
    "lammps": latency.measure_lammps,
    "packs": packs.measure,
    "analysis": scale.measure_length,
    "ranks": scale.measure_ranks,
    "communicators": scale.measure_communicators,
    "comparisons": comparisons.measure,
    "files": files.measure,
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
