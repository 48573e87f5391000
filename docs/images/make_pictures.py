"""Makes the pictures of a table, a review and a graph. Needs Playwright, and `chromium` on PATH."""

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
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    command, news = [sys.executable, "-m", "evgraph"], HERE.parents[1] / "examples/news.csv"
    subprocess.run([*command, "incidents", news, "--html", f"{folder}/table.html"], check=True)
    page = browser.new_page(viewport={"width": 1560, "height": 470}, device_scale_factor=1.25)
    page.goto(Path(folder, "table.html").as_uri())
    page.locator("[data-cell=killed]").first.click()
    page.wait_for_selector("[data-evidence=killed]")
    page.screenshot(path=HERE / "table.png")

    review = [*command, "review", news, "--store", f"{folder}/news.evgraph"]
    with subprocess.Popen(review, stdout=subprocess.PIPE, text=True) as server:
        page = browser.new_page(viewport={"width": 1400, "height": 740}, device_scale_factor=1.25)
        page.goto(f"{server.stdout.readline().strip()}#1")
        page.locator("#text").get_by_text("blaze", exact=True).click()
        page.wait_for_selector(".terms")
        page.screenshot(path=HERE / "review.png")
        server.terminate()
