"""Writes OTF2 archives with chosen times, through OTF2's own Python module."""
import otf2
from otf2 import CollectiveOp, GroupType, Paradigm, RegionRole

# Times are given in microseconds. The clock is a processor's, as Score-P's is.
TICKS_PER_MICROSECOND, FIRST_TICKS = 2400, 7 * 10**15


class Thread:
    def __init__(self, archive, location):
        self.archive, self.location, self.now = archive, location, 0
        self.writer = archive.trace.event_writer_from_location(location)
        # The offset is by how much its clock is ahead.
        self.stack, self.offset = [], 0

    def record(self, kind, *fields):
        """`kind` is a method of OTF2's event writer."""
        ticks = FIRST_TICKS + round((self.now + self.offset) * TICKS_PER_MICROSECOND)
        getattr(self.writer, kind)(ticks, *fields)

    def enter(self, name, **details):
        self.stack.append(self.archive.region(name, **details))
        self.record("enter", self.stack[-1])

    def leave(self, until=0):
        self.now = max(self.now, until)
        self.record("leave", self.stack.pop())

    def call(self, name, length, **details):
        self.enter(name, **details)
        self.leave(self.now + length)


class Archive:
    def __init__(self, folder, ranks, threads=1, creator="Score-P 8.4"):
        self.trace = otf2.writer.Writer(
            folder, timer_resolution=TICKS_PER_MICROSECOND * 10**6
        )
        self.trace.creator = creator
        self.define, self.regions = self.trace.definitions, {}
        node = self.define.system_tree_node("node")
        self.threads = []
        for rank in range(ranks):
            group = self.define.location_group(f"Rank {rank}", system_tree_parent=node)
            own = [self.define.location(f"T{n}", group=group) for n in range(threads)]
            self.threads.append([Thread(self, location) for location in own])
        self.ranks = [own[0] for own in self.threads]
        self.group(self.ranks, Paradigm.MPI, GroupType.COMM_LOCATIONS)
        self.world = self.comm("MPI_COMM_WORLD", self.ranks)
        if threads > 1:
            self.group(sum(self.threads, []), Paradigm.OPENMP, GroupType.COMM_LOCATIONS)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.trace.close()

    def group(self, threads, paradigm, kind=GroupType.COMM_GROUP):
        members = [thread.location for thread in threads]
        name = f"group {len(self.define.groups)}"
        return self.define.group(
            name, group_type=kind, paradigm=paradigm, members=members
        )

    def comm(self, name, threads, paradigm=Paradigm.MPI):
        return self.define.comm(name, group=self.group(threads, paradigm))

    def region(self, name, role="FUNCTION", lines=(0, 0), paradigm=Paradigm.COMPILER):
        if name not in self.regions:
            by_name = {"MPI_": Paradigm.MPI, "!$om": Paradigm.OPENMP}
            self.regions[name] = self.define.region(
                name,
                region_role=getattr(RegionRole, role),
                paradigm=by_name.get(name[:4], paradigm),
                source_file="app.c" if lines[0] else "",
                begin_line_number=lines[0],
                end_line_number=lines[1],
            )
        return self.regions[name]

    def allreduce(self, length):
        """It ends that long after the last rank has come."""
        end = max(rank.now for rank in self.ranks) + length
        for rank in self.ranks:
            rank.enter("MPI_Allreduce")
            rank.record("mpi_collective_begin")
            rank.now = end
            fields = CollectiveOp.ALLREDUCE, self.world, 2**32 - 1, 8, 8
            rank.record("mpi_collective_end", *fields)
            rank.leave()

    def all_call(self, name, length):
        """`length` may be a function of the rank."""
        for number, rank in enumerate(self.ranks):
            rank.call(name, length(number) if callable(length) else length)

    def all_enter(self, name):
        for rank in self.ranks:
            rank.enter(name)

    def all_leave(self):
        for rank in self.ranks:
            rank.leave()
