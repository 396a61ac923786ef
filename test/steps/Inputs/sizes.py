"""Writes runs of one program at several sizes, with exact times."""
from math import log2

from archive import Archive

MS = 1000


def write(folder, ranks, solve):
    with Archive(folder, ranks) as run:
        run.all_enter("main")
        run.all_call("read_mesh", 20 * MS)
        run.all_call("solve", solve)
        run.ranks[0].call("merge", 5 * MS * ranks)
        run.allreduce(4 * MS * log2(ranks))
        run.all_leave()


for ranks in 1, 2, 4, 8:
    write(f"strong/np-{ranks}", ranks, 800 * MS / ranks)
for ranks in 1, 4:
    write(f"weak/np-{ranks}", ranks, 800 * MS)
write("jump", 8, 400 * MS)
for repeat, solve in enumerate([390, 900]):
    write(f"again/run-{repeat}", 2, solve * MS)
