"""forge.py CASE PATH NUMBER

Writes a trace that no recording would give, by docs/trace-format.md alone. The cases
are the functions at the end.
"""
import struct
import sys
from pathlib import Path

WINDOW = 65408
BLOCK = 128 + WINDOW
WORD = 2**64
ANCHOR = b"instr-trace 1\nend\n"
EXIT = struct.pack("<H", 5 << 1 | 1)


def varint(number):
    return (
        bytes([number & 127 | 128]) + varint(number >> 7)
        if number > 127
        else bytes([number])
    )


def fields(*values):
    return b"".join(
        varint(len(v)) + v if isinstance(v, bytes) else varint(v) for v in values
    )


def definition(kind, *values):
    return fields(kind, fields(*values))


def event(kind, *values):
    return bytes([len(values) << 3, kind]) + fields(5, *values)


def enter(region):
    return struct.pack("<I", region << 16 | 5 << 2 | 2)


def block(data, offset, ticks):
    total, of_sums = ticks + len(data), 0
    words = len(data) // 8
    for part in (*struct.unpack_from(f"<{words}Q", data), *data[8 * words :]):
        total += part
        of_sums += total
    checksum = (total ^ (of_sums << 32 | of_sums % WORD >> 32)) % WORD
    start = struct.pack("<8sIIQ56x", b"instr\0\x1a\n", 1, WINDOW, offset)
    rest = struct.pack("<QQ16xIIQ", offset, ticks, len(data), len(data), checksum)
    return start + rest + data.ljust(WINDOW, b"\0")


def stream(*runs):
    """Each run is some records, and how often they are repeated."""
    windows = []
    for records, count in runs:
        fit = WINDOW // len(records)
        windows += [records * min(fit, count - done) for done in range(0, count, fit)]
    # A record takes 5 ticks and at least 2 bytes.
    blocks = [block(w, (i + 1) * BLOCK, i * 3 * BLOCK) for i, w in enumerate(windows)]
    return b"".join(blocks[-1:] + blocks[:-1])


def folder(path, definitions, *threads):
    own = path / "process-0"
    own.mkdir(parents=True)
    (path / "anchor").write_bytes(ANCHOR)
    start = definition(1, 1)
    for id, (paradigm, role, name) in enumerate(
        [(0, 0, b"even"), (0, 0, b"odd"), (2, 9, b"GOMP_parallel"), (2, 13, b"task")], 1
    ):
        start += definition(3, id, paradigm, role, 0, 0, 0, 0, name)
    for index, runs in enumerate(threads):
        start += definition(4, index, 1 + index)
        (own / f"thread-{index}").write_bytes(stream(*runs))
    (own / "definitions").write_bytes(stream((start + definitions, 1)))


def section(kind, size, blocks):
    """The blocks of its zstd frame are each a type, a size and bytes."""
    frame = struct.pack("<IBBI", 0xFD2FB528, 0x80, 7 << 3, size)
    for index, (form, length, data) in enumerate(blocks, 1):
        header = length << 3 | form << 1 | (index == len(blocks))
        frame += header.to_bytes(3, "little") + data
    return struct.pack("<5I", kind, 0, 0, len(frame), size) + frame


def plain_section(kind, data):
    return section(kind, len(data), [(0, len(data), data)])


def calls(path, depth):
    pairs = depth // 2
    folder(path, b"", [(enter(1) + enter(2), pairs), (EXIT + EXIT, pairs)])


def teams(path, depth):
    folder(path, b"", [(event(16, 3, 1) + event(18, 3, 1, 0), depth)])


def tasks(path, depth):
    folder(path, b"", [(event(20, 4, 2) + event(21, 4, 0), depth)])


def resumed(path, depth):
    folder(path, b"", *[[(event(2, 1, depth), 1)]] * 50)


def ranks(path, size):
    folder(path, definition(7, 0, size) + definition(8, 1, 0), [(enter(1), 1)])


def windows(path, count):
    made = b"".join(definition(8, 2 + n, 4, 1, n) for n in range(count))
    folder(path, definition(7, 0, 60000) + definition(8, 1, 0) + made, [(enter(1), 1)])


def bomb(path, mebibytes):
    """A pack whose process has millions of definitions of 13 bytes, all equal."""
    repeated = [(1, 1 << 17, b"\x0b")] * (8 * mebibytes)
    size = (mebibytes << 20) + 2
    start = fields(b"process-0", b"", b"", b"", b"", b"", size) + definition(1)
    process = section(3, len(start) + size - 2, [(0, len(start), start), *repeated])
    path.write_bytes(
        b"instr-pack\x1a\n\1\0\0\0"
        + plain_section(1, ANCHOR)
        + process
        + plain_section(7, b"")
    )


globals()[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]))
