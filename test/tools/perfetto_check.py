"""perfetto_check.py TRACE [SELECTION...] [-- EXPRESSION...]

Exports the selection for Perfetto, decodes it with protoc, and requires that its slices
and the ends of its messages are those of `instr dump`, cut to the selection. Each
expression must hold of `slices`, `flows` (pairs of ends, each with its `call`) and
`counters` (by name).
"""
import ast
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

PROTO = Path(__file__).parent.parent / "export/Inputs/perfetto.proto"
at = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
trace, *selection = sys.argv[1:at]
options = dict(zip(selection[::2], selection[1::2]))
first = int(options.pop("--from", "0ns").removesuffix("ns"))
last = int(options.pop("--to", f"{1 << 63}ns").removesuffix("ns"))


def decode():
    """Each message is a dictionary of lists."""
    export = ["instr", "export", "--format=perfetto", "--output=-", trace, *selection]
    protoc = ["protoc", f"-I{PROTO.parent}", "--decode=Trace", PROTO]
    text = subprocess.check_output(protoc, input=subprocess.check_output(export))
    stack = [defaultdict(list)]
    for line in map(str.strip, text.decode().splitlines()):
        assert not line[0].isdigit(), f"an unknown field: {line}"
        if line == "}":
            stack.pop()
        elif line.endswith("{"):
            stack.append(defaultdict(list))
            stack[-2][line[:-2]].append(stack[-1])
        else:
            key, value = line.split(": ", 1)
            if value[0] == '"':
                value = ast.literal_eval("b" + value).decode()
            elif not value.startswith("TYPE_"):
                value = int(value) if value.isdigit() else float(value)
            stack[-1][key].append(value)
    return stack[0]["packet"]


tracks, ranks, interned, tids, sequences = {}, {}, {}, set(), set()
stacks, counters, newest = defaultdict(list), defaultdict(list), Counter()
slices, instants, starts, ends = [], [], {}, {}


def add_track(track):
    assert track["uuid"][0] not in tracks
    for process in track["process"]:
        assert process["pid"][0] not in ranks
        rank = re.match(r"rank (\d+)", process["process_name"][0])[1]
        ranks[process["pid"][0]] = tracks[track["uuid"][0]] = rank
    for thread in track["thread"]:
        assert thread["tid"][0] not in tids
        tids.add(thread["tid"][0])
        number = re.match(r"thread (\d+)", thread["thread_name"][0])[1]
        tracks[track["uuid"][0]] = f"{ranks[thread['pid'][0]]}.{number}"
    for name in track["name"]:
        rank = tracks[track["parent_uuid"][0]]
        stream = re.sub(r"GPU (\d+) stream (\d+)", rank + r".gpu\1:\2", name)
        tracks[track["uuid"][0]] = name if track["counter"] else stream


def add_event(sequence, time, event):
    where, kind = tracks[event["track_uuid"][0]], event["type"][0]
    assert first <= time <= last
    if kind == "TYPE_COUNTER":
        return counters[where].append(event["double_counter_value"][0])
    if kind != "TYPE_INSTANT":
        assert time >= newest[where], "slices do not nest"
        newest[where] = time
    own = SimpleNamespace(where=where, begin=time, args={}, line=None)
    if kind == "TYPE_SLICE_BEGIN":
        own.name = interned[sequence, "event_names", event["name_iid"][0]]["name"][0]
        category = interned[sequence, "event_categories", event["category_iids"][0]]
        own.category = category["name"][0]
        for iid in event["source_location_iid"]:
            own.line = interned[sequence, "source_locations", iid]["line_number"][0]
        stacks[where].append(own)
    elif kind == "TYPE_SLICE_END":
        own = stacks[where].pop()
        own.end = time
        slices.append(own)
    else:
        own.name = event["name"][0]
        instants.append(own)
    for each in event["debug_annotations"]:
        own.args[each["name"][0]] = (each["uint_value"] + each["string_value"])[0]
    for key, known in ("flow_ids", starts), ("terminating_flow_ids", ends):
        for flow in event[key]:
            assert known.setdefault(flow, own) is own, "a flow forks"


for packet in decode():
    sequence = packet["trusted_packet_sequence_id"][0]
    assert packet["sequence_flags"] == [2 if sequence in sequences else 1]
    sequences.add(sequence)
    for data in packet["interned_data"]:
        for kind, entries in data.items():
            interned.update({(sequence, kind, e["iid"][0]): e for e in entries})
    for track in packet["track_descriptor"]:
        add_track(track)
    for event in packet["track_event"]:
        add_event(sequence, packet["timestamp"][0], event)
assert not any(stacks.values()), "a slice never ends"

wanted, messages = Counter(), Counter()
dump = ["instr", "dump", trace, *(word for pair in options.items() for word in pair)]
for line in subprocess.check_output(dump, text=True).splitlines():
    if line.startswith("#"):
        continue
    seconds, where, text = line.split("  [thread=")[0].split(None, 2)
    time, verb = int(seconds.replace(".", "")), text.split()[0]
    call = None
    if ".gpu" in where:
        name, length = re.match(r"(.*) ns=(\d+)", text).groups()
        call = name, time, time + int(length)
    elif verb in ("enter", "resume"):
        stacks[where].append(time)
    elif verb == "exit":
        call = text[5:], stacks[where].pop(), time
    elif verb in ("send", "receive"):
        if first <= (stacks[where][-1] if verb == "send" else time) <= last:
            messages[where, verb] += 1
    if call and call[2] >= first and call[1] <= last:
        wanted[where, call[0], max(call[1], first), min(call[2], last)] += 1

found = Counter((each.where, each.name, each.begin, each.end) for each in slices)
assert found and found == wanted, f"extra: {found - wanted}\nlost: {wanted - found}"
found = Counter((each.where, each.name) for each in instants if each.name != "launch")
assert found == messages, f"{found}\n{messages}"
calls = [each for each in slices if each.category in ("mpi", "cuda")]
latest = {}
for each in sorted(calls + instants, key=lambda each: each.begin):
    last_call = latest.get(each.where)
    if not hasattr(each, "end"):
        assert last_call and each.begin <= last_call.end, f"{each} is in no call"
        each.call = last_call
    elif not last_call or each.end >= last_call.end:
        latest[each.where] = each
assert selection or starts.keys() == ends.keys(), "a flow has only one end"
flows = [(starts[flow], ends[flow]) for flow in starts.keys() & ends.keys()]
assert all(tail.begin <= head.begin for tail, head in flows), "a flow runs backwards"
for expression in sys.argv[at + 1 :]:
    if not eval(expression, {"slices": slices, "flows": flows, "counters": counters}):
        sys.exit(f"{flows}\n{dict(counters)}\nnot so: {expression}")
