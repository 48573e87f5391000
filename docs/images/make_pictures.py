"""Makes the pictures of the report and of a graph. Needs Playwright, and `chromium` on PATH."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import evgraph

HERE = Path(__file__).parent
STORY = """Earthquake strikes overnight, killing twelve

A strong earthquake struck the northern coast early on Tuesday, killing twelve people and \
injuring more than eighty, officials said.

The quake destroyed dozens of homes in the port town of Marlow Bay, where a fire broke out in the \
harbour district. Crews fought the fire for six hours.

About two thousand residents were evacuated to schools on higher ground. The evacuation was \
ordered after a landslide blocked the only road into the valley. Engineers expect to clear the \
landslide by Friday.

A bridge on the coastal railway collapsed shortly after the last train of the night. The cause of \
the collapse is under investigation.

Police arrested two men for looting a pharmacy. The arrests came as the governor declared an \
emergency and promised to rebuild the homes that were destroyed.

It was the strongest earthquake in the region for forty years.
"""

model = evgraph.load("en-news")
found = model(STORY)
quake = next(mention for mention in found.mentions if mention.text == "quake")
model.graph(STORY).draw(HERE / "graph.png", around=quake.id, limit=4)

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    evgraph.write_report(found, report := Path(folder) / "report.html", title="en-news")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1440, "height": 1115}, device_scale_factor=1.25)
    page.goto(report.as_uri())
    page.locator("#text").get_by_text("quake", exact=True).click()
    page.screenshot(path=HERE / "report.png")

    news = HERE.parents[1] / "examples/news.csv"
    subprocess.run(
        [sys.executable, "-m", "evgraph", "incidents", news, "--html", report], check=True
    )
    page = browser.new_page(viewport={"width": 1560, "height": 470}, device_scale_factor=1.25)
    page.goto(report.as_uri())
    page.locator("[data-cell=killed]").first.click()
    page.wait_for_selector("[data-evidence=killed]")
    page.screenshot(path=HERE / "table.png")
