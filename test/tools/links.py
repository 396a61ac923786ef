"""links.py PAGE...

Requires that every link between the pages leads to a file, and to a heading in it.
"""
import re
import sys
from pathlib import Path


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles}


broken = []
for page in map(Path, sys.argv[1:]):
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / name if name else page
        if not target.exists() or anchor and anchor not in anchors(target):
            broken.append(f"{page}: {name}#{anchor}")
sys.exit("\n".join(broken) or 0)
