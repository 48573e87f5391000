"""How quickly the page of a large table answers, beside that of a small one.

evgraph incidents ARTICLES --html LARGE.html
python tests/benchmarks/table_speed.py SMALL.html LARGE.html
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

PAINTED = "new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))"
STEPS = {
    "sort": lambda page: page.click("[data-sort=date]"),
    "search": lambda page: page.fill("#table-search", "fire"),
    "open a cell": lambda page: page.click("#rows [data-cell=type]"),
    "open its quote": lambda page: (
        page.click("[data-evidence=type] a"),
        page.wait_for_selector("#text .mark"),
    ),
}


def milliseconds(browser, report):
    page, times = browser.new_page(), {}
    load = {"load": lambda page: (page.goto(report.as_uri()), page.wait_for_selector("#rows td"))}
    for name, step in (load | STEPS).items():
        start = time.perf_counter()
        step(page)
        page.evaluate(PAINTED)
        times[name] = 1000 * (time.perf_counter() - start)
    page.close()
    return times


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for report in (Path(name).resolve() for name in sys.argv[1:]):
        runs = [milliseconds(browser, report) for _ in range(5)]
        steps = (f"{name} {statistics.median(at[name] for at in runs):.0f} ms" for name in runs[0])
        print(f"{report.name}, {report.stat().st_size / 1e6:.1f} MB: {', '.join(steps)}")
