"""Writes archives with the habits of other tools, and exact times."""
import copy

from archive import Archive, Paradigm
from otf2 import (
    IoOperationFlag,
    IoOperationMode,
    IoParadigmClass,
    IoParadigmFlag,
    MetricMode,
    Type,
)

MS = 1000


def message(sender, receiver, comm, ranks, size):
    """`ranks` are those of the two in `comm`."""
    sender.enter("MPI_Send")
    sender.record("mpi_send", ranks[1], comm, 7, size)
    sender.leave(sender.now + 10)
    receiver.enter("MPI_Recv")
    receiver.now = max(receiver.now, sender.now)
    receiver.record("mpi_recv", ranks[0], comm, 7, size)
    receiver.leave()


# Peers are ranks of the communicator, and counters are running totals.
with Archive("messages", ranks=3) as run:
    first, _, last = run.ranks
    member = run.define.metric_member(
        "PAPI_TOT_CYC", metric_mode=MetricMode.ACCUMULATED_START, value_type=Type.UINT64
    )
    cycles = run.define.metric_class([member])
    run.all_enter("main")
    last.record("metric", cycles, [1000])
    last.enter("produce", lines=(12, 20))
    last.now += 200 * MS
    last.record("metric", cycles, [6000])
    last.leave()
    message(last, first, run.comm("reversed", [last, first]), (0, 1), 4096)
    run.all_leave()

# Score-P has a critical section's body inside the wait for it, and gives a barrier
# the last line of its construct.
with Archive("team", ranks=1, threads=2) as run:
    main, worker = threads = run.threads[0]
    team = run.comm("team", threads, Paradigm.OPENMP)
    main.enter("main")
    main.record("thread_fork", Paradigm.OPENMP, 2)
    for number, thread in enumerate(threads):
        thread.record("thread_team_begin", team)
        thread.enter("!$omp parallel @app.c:5", role="PARALLEL", lines=(5, 9))
        thread.now += 10 * MS * number
        thread.enter("!$omp critical @app.c:6", role="CRITICAL", lines=(6, 7))
        thread.now = 100 * MS * number
        thread.record("thread_acquire_lock", Paradigm.OPENMP, 0, number)
        thread.call("!$omp critical sblock @app.c:6", 100 * MS, role="CRITICAL_SBLOCK")
        thread.record("thread_release_lock", Paradigm.OPENMP, 0, number)
        thread.leave()
        barrier = "!$omp implicit barrier @app.c:9"
        thread.enter(barrier, role="IMPLICIT_BARRIER", lines=(9, 9))
        thread.leave(200 * MS)
        thread.leave()
        thread.record("thread_team_end", team)
    main.record("thread_join", Paradigm.OPENMP)
    main.leave()

# TAU puts parentheses after MPI's names.
with Archive("tau", ranks=2, creator="TAU") as run:
    run.all_enter(".TAU application")
    run.all_call("MPI_Comm_rank()", MS)
    run.all_leave()

# EZTrace leaves out the completions of receives, and breaks the nesting at the end.
with Archive("eztrace", ranks=2, creator="") as run:
    for number, rank in enumerate(run.ranks):
        rank.enter("Working")
        rank.enter("MPI_Irecv")
        rank.record("mpi_irecv_request", 1)
        rank.leave()
        rank.enter("MPI_Send")
        rank.record("mpi_send", 1 - number, run.world, 0, 8)
        rank.record("mpi_send", 2**32 - 2, run.world, 0, 8)
        rank.leave()
        rank.call("MPI_Wait", 300 * MS)
        rank.enter("EZTrace finalize")
        rank.stack.reverse()
        rank.leave()
        rank.leave()

# Its file calls are plain functions, with handles that name a communicator. Through
# OMPT it defines no teams. Each process's clock starts anew.
with Archive("eztrace-more", ranks=2, creator="EZTrace") as run:
    posix = run.define.io_paradigm(
        "POSIX", "POSIX", IoParadigmClass.SERIAL, IoParadigmFlag.OS
    )
    file = run.define.io_regular_file("mesh.dat", scope=None)
    handle = run.define.io_handle(
        "mesh.dat", file=file, io_paradigm=posix, comm=run.world
    )
    first, second = run.ranks
    second.offset = 40 * MS
    run.all_enter("Working")
    first.enter("read", paradigm=Paradigm.USER)
    first.record(
        "io_operation_begin",
        handle,
        IoOperationMode.READ,
        IoOperationFlag.NONE,
        4096,
        1,
    )
    first.record("io_operation_complete", handle, 1000, 1)
    first.leave(MS)
    undefined = copy.copy(run.world)
    undefined._ref = 2**32 - 1
    first.record("thread_team_begin", undefined)
    first.call("OpenMP parallel", MS)
    first.record("thread_team_end", undefined)
    for length in 5000, 10, 300:
        run.all_call("solve", 100 * MS)
        run.allreduce(length)
    run.all_leave()
