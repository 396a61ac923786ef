#!/usr/bin/env bash
# The batch scripts and the interactive session of docs/clusters.md work as they stand.
# REQUIRES: long
# RUN: timeout 200 with-slurm bash %s
# shellcheck source=test/slurm/Inputs/common.sh
source "$(dirname "$0")/Inputs/common.sh"

root=$(dirname "$0")/../..
MPICH_CC=gcc instr wrap mpicc.mpich -O2 -fopenmp "$root/examples/heat.c" -o heat -lm
export SCRATCH=$PWD TMPDIR=$PWD/local
awk '/^```$/ { file = "" } file { print > file } /^```slurm$/ { file = "recipe-" ++count }' "$root/docs/clusters.md"
for recipe in recipe-*; do
	sbatch -W "$recipe"
done
test "$(find . -maxdepth 1 -name 'trace-*' | wc -l)" = 4
for trace in trace-*; do
	instr check "$trace" | grep 'consistent and whole (2 processes'
done
grep applyHeater summary.txt
