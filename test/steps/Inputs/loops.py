"""Writes runs with time-step loops of several shapes, and exact times."""
import random

from archive import Archive

MS = 1000
chance = random.Random(1)


def planted(run):
    for step in range(60):
        run.all_call("flux", lambda rank: (14 if (step, rank) == (20, 2) else 4) * MS)
        if step == 41:
            run.ranks[0].call("checkpoint", 30 * MS)
        run.all_call("update", 2 * MS)
        run.allreduce(MS)


def growing(run):
    for step in range(60):
        run.all_call("flux", 4 * MS)
        run.all_call("sort", lambda rank: MS + 100 * step * (rank == 1))
        run.allreduce(MS)


def noisy(run):
    for _ in range(100):
        run.all_call("flux", lambda _: chance.gauss(4, 0.4) * MS)
        run.allreduce(MS)


def nested(run):
    """A solver's loop is inlined in that of the steps."""
    for step in range(12):
        run.all_call("assemble", 2 * MS)
        for _ in range(5 + step % 3):
            run.all_call("multiply", MS)
            run.allreduce(100)
        run.all_call("advance", MS)


def exchanges(run):
    """As in LULESH: the slowest calls are made thrice a step, or in all steps but one."""
    run.all_call("exchange", 3 * MS)
    for step in range(20):
        if step:
            run.allreduce(10 * MS)
        for part in "forces", "move", "energy":
            run.all_call(part, 100)
            run.all_call("exchange", 3 * MS)


def prebuilt(run):
    """Only MPI is recorded, and a step makes one call for each of six neighbours."""
    for _ in range(25):
        for rank in run.ranks:
            rank.now += 5 * MS
        for _ in range(6):
            run.all_call("MPI_Sendrecv", 50)


def with_output(run):
    """A rare call before, within and after the loop does not make a loop of its own."""
    run.all_call("write_field", 9 * MS)
    for step in range(50):
        run.all_call("flux", 2 * MS)
        if step % 10 == 9:
            run.all_call("write_field", 9 * MS)


def commands(run):
    """As in a program that reads a script: one command has the loop."""
    for command in range(6):
        run.all_call("parse", 10)
        run.all_enter("execute")
        for _ in range(30 * (command == 4)):
            run.all_call("flux", 4 * MS)
            run.allreduce(MS)
        run.all_call("log", 10)
        run.all_leave()


def straight(run):
    run.all_call("solve", 300 * MS)


for shape in [
    planted,
    growing,
    noisy,
    nested,
    exchanges,
    prebuilt,
    with_output,
    commands,
    straight,
]:
    with Archive(shape.__name__, ranks=3) as run:
        run.all_enter("main")
        run.all_call("read_mesh", 100 * MS)
        shape(run)
        run.all_call("write_result", 50 * MS)
        run.all_leave()
