"""guide.py PAGE [HEADING]

Runs the commands of a page of the manual, or of one section, in one shell: its `sh`
blocks, the prompts of its `console` blocks, and the reports that its tables name.
"""
import re
import subprocess
import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text()
for heading in sys.argv[2:]:
    text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]

commands = []
for kind, block in re.findall(r"^```(\w*)\n(.*?)^```$", text, re.M | re.S):
    if kind == "sh":
        commands.append(block)
    elif kind == "console":
        commands += re.findall(r"^\$ (.*)", block, re.M)
for row in re.findall(r"^\|.*", text, re.M):
    commands += re.findall(r"`(instr report [a-z-]+)`", row)
assert commands, "no commands were found"
sys.exit(subprocess.run(["bash", "-exc", "\n".join(commands)]).returncode)
