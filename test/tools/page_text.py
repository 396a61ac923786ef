"""page_text.py PAGE...

Opens every section of each page in Chromium, selects its first rows, and prints what a
reader sees. Requires that none logs or requests anything, or is wider than the window.
"""
import sys

from browser import Browser

with Browser() as browser:
    for path in sys.argv[1:]:
        browser.open(path)
        print(f"page {path} opens at {browser.texts('h1')[0]}")
        print("menu:", ", ".join(browser.texts("nav a")))
        print("header:", *browser.texts("#command, .badge"))
        for at in range(len(browser.texts("nav a"))):
            browser.click(f"nav a:nth-of-type({at + 1})")
            print(browser.value("document.querySelector('main').innerText"))
            assert browser.value("document.body.scrollWidth <= innerWidth")
            for row in range(min(len(browser.texts("tbody tr")), 2)):
                browser.value(f"{browser.find('tbody tr')}[{row}].click()")
                print("source:", *browser.texts("#source .here"))
        assert browser.value("document.querySelectorAll('script, img').length") == 2
