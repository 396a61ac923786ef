"""Reads a dump, and prints the range that each loop's chunks cover exactly once."""
import re
import sys

current, loops = {}, {}
for line in sys.stdin:
    thread = line.split()[1]
    if found := re.search(r"enter !\$omp (for|sections) @\S+", line):
        current[thread] = loops.setdefault(found[0], [])
    elif " chunk " in line:
        chunk = {key: int(value) for key, value in re.findall(r"(\w+)=(-?\d+)", line)}
        for more in range(chunk.get("more", 0) + 1):
            shift = more * chunk.get("stride", 0)
            last = chunk.get("end", chunk["to"] + shift)
            current[thread] += range(chunk["from"] + shift, min(chunk["to"] + shift, last))
for seen in loops.values():
    assert sorted(seen) == list(range(min(seen), max(seen) + 1)), sorted(seen)
    print(f"{min(seen)}..{max(seen) + 1}")
