"""database.py PAGE TRACE...: compares SQLite exports with the views and the page."""
import json
import re
import sqlite3
import subprocess
import sys
from collections import Counter
from pathlib import Path


def sums(pairs):
    found = Counter()
    for key, value in pairs:
        found[key] += value or 0
    return found


def agree(query, view, name, key):
    """The query's two columns are summed, as the view's rows are."""
    command = ["instr", "report", view, *chosen, "--format=json"]
    rows = json.loads(subprocess.check_output(command))["rows"]
    shown = sums((row[name], row[key]) for row in rows)
    del shown["idle_threads"]
    stored = sums(database.execute(query))
    for each in {*shown, *stored}:
        assert abs(shown[each] - stored[each]) < 1e-7, (chosen, query, shown, stored)
    compared[query] += sum(shown.values())


compared = Counter()
page = Path(sys.argv[1]).read_text()
part = ["trace", "--rank=1", "--from=0.01"]
for chosen in [*([trace] for trace in sys.argv[2:]), part, ["trace"]]:
    export = ["instr", "export", "--format=sqlite", "--force", "-o", "other.db"]
    subprocess.check_call([*export, *chosen])
    database = sqlite3.connect("other.db")
    assert not database.execute("PRAGMA foreign_key_check").fetchall()
    named = "JOIN regions USING (region)"
    agree(f"SELECT name, count FROM calls {named}", "hotspots", "name", "calls")
    agree(f"SELECT name, self_s FROM calls {named}", "hotspots", "name", "self_s")
    agree(f"SELECT name, cpu_s FROM samples {named}", "hotspots", "name", "cpu_s")
    agree("SELECT kind, wait_s FROM waits", "waitstates", "kind", "wait_s")
    sent = "SELECT sender, bytes FROM messages WHERE sent_s NOT NULL"
    if chosen != part:
        agree(sent, "messages", "from", "bytes")
assert all(compared.values()), compared

# The page has every column.
for (table,) in database.execute("SELECT name FROM sqlite_master").fetchall():
    (line,) = re.findall(rf"^\| `{table}` \|.*", page, re.M)
    for column in database.execute(f"PRAGMA table_info({table})"):
        assert f"`{column[1]}`" in line, (table, column)

# Each of two ranks has four steps, with one message and six tasks in each.
varying, uneven, waiting, small, tasks = (
    database.execute(query.replace("LIMIT 10", "")).fetchall()
    for query in re.findall(r"```sql\n(.*?)```", page, re.S)
)
assert [row[1] for row in varying if row[0] == "rest"] == [2 * 4 * (2 + 6)]
assert "rest" in [row[0] for row in uneven] and all(row[1] <= row[2] for row in uneven)
assert waiting and all({row[0], row[1]} == {0, 1} for row in waiting)
assert sorted(small) == [("Hybrid.c:24", 0, 1, 4, 4), ("Hybrid.c:24", 1, 0, 4, 4)]
assert [row[1] for row in tasks] == [2 * 4 * 6] and tasks[0][2] > 0

example = {}
exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], example)
summary = json.loads(subprocess.check_output("instr report --format=json".split()))
(mpi,) = [row["time_s"] for row in summary["rows"] if row["category"] == "mpi"]
assert list(example["table"]) == [0, 1]
assert abs(example["table"].sum().sum() - mpi) < 1e-6
