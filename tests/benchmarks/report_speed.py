"""The size of a 5,000-word report, and the time of a click beside that of an idle frame.

python tests/benchmarks/report_speed.py CORPUS
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import evgraph

# From a click, or from nothing, until the next frame has been painted.
TIMES = """async (click) => {
  const times = [];
  for (const mark of [...document.querySelectorAll("#text .mark")].filter((_, n) => n % 10 === 0)) {
    const start = performance.now();
    if (click) mark.click();
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    times.push(performance.now() - start);
  }
  return times;
}"""

text, articles = "", evgraph.read(sys.argv[1])
while len(text.split()) < 5000:
    text += next(articles).text + "\n\n"
analysis = evgraph.load("en-news").analyse(text)
print(f"{len(text.split())} words, {len(analysis.document.mentions)} mentions")

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    start = time.process_time()
    evgraph.write_report(analysis, report := Path(folder) / "report.html")
    print(f"{report.stat().st_size / 1e6:.2f} MB, in {time.process_time() - start:.1f} s of CPU")
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.goto(report.as_uri())
    page.wait_for_selector("body[data-document]")
    idle, click = (statistics.median(page.evaluate(TIMES, own)) for own in (False, True))
    print(f"median click {click:.0f} ms, idle frame {idle:.0f} ms: {click / idle:.1f}×")
