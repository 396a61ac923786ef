"""page_text.py PAGE...

Opens every section of each page in Chromium, selects its first rows, and prints what a
reader sees. Requires that none logs or requests anything, is wider than the
window, or cuts a cell.
"""
import re
import sys

from browser import Browser

CUT_CELLS = """[...document.querySelectorAll('td')]
    .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"""

with Browser(1280, 720) as browser:
    for path in sys.argv[1:]:
        browser.open(path)
        print(f"page {path} opens at {browser.texts('h1')[0]}")
        print("menu:", ", ".join(browser.texts("nav a")))
        print("header:", *browser.texts("#command, .badge"))
        for at in range(len(browser.texts("nav a"))):
            browser.click(f"nav a:nth-of-type({at + 1})")
            print(browser.value("document.querySelector('main').innerText"))
            assert browser.value("document.body.scrollWidth <= innerWidth")
            assert not (cut := browser.value(CUT_CELLS)), cut
            shown = "\n".join(browser.texts("section"))
            assert not re.search(r"\d us\b", shown), "one unit has two spellings"
            for row in range(min(len(browser.texts("tbody tr")), 2)):
                browser.value(f"{browser.find('tbody tr')}[{row}].click()")
                print("source:", *browser.texts("#source .here"))
        assert browser.value("document.querySelectorAll('script, img').length") == 2
