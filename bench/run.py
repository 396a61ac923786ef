#!/usr/bin/env python3
"""Measures what instr costs, as ratios within one run."""
import comparisons
import costs
import files
import peers
import programs
import scale
from harness import run_parts

PARTS = {
    "peers": peers.measure,
    "calls": costs.measure_calls,
    "messages": costs.measure_messages,
    "openmp": costs.measure_openmp,
    "waits": costs.measure_waits,
    "libc": costs.measure_libc,
    "start": costs.measure_start,
    "memory": peers.measure_memory,
    "programs": programs.measure,
    "analysis": scale.measure_length,
    "ranks": scale.measure_ranks,
    "communicators": scale.measure_communicators,
    "comparisons": comparisons.measure,
    "files": files.measure,
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
