"""A review in Firefox, which Mozilla's own driver runs. Playwright would need its own build."""

import shutil
import subprocess

import pytest

import evgraph
from tests.review.reviewing import serving

marionette = pytest.importorskip("marionette_driver", exc_type=ImportError)
By, Keys, Wait = marionette.By, marionette.keys.Keys, marionette.Wait


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("there is no `firefox-esr` on PATH")
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command) as process:
        try:
            announced = Wait(None, 120, ignored_exceptions=OSError)
            port = announced.until(lambda _: (profile / "MarionetteActivePort").read_text())
            driver = marionette.marionette.Marionette(port=int(port))
            driver.start_session()
            driver.timeout.implicit = 60
            yield driver
            driver.delete_session()
        finally:
            process.kill()


def test_an_article_and_a_row_are_corrected_and_found_again(firefox, desk, store):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def press(*keys, until=""):
        sequence = firefox.actions.sequence("key", "keyboard")
        sequence.send_keys("".join(keys)).perform()
        Wait(firefox, 60).until(lambda _: until in find("#status").get_property("textContent"))

    with serving(desk) as server:
        firefox.navigate(f"{server.address}#1")
        firefox.find_element(By.XPATH, "//*[@id='text']/*[.='destroyed']").click()
        find(".terms")
        press("w", Keys.ARROW_LEFT, Keys.ARROW_LEFT, "a", until="“The” is an event")
        press("x", until="“The” is not an event")
        press("/")
        find("#hits li")
        press("toledo")
        assert find("#hits mark").text == "Toledo"
        find("#to-table").click()
        find("[data-cell=killed]").click()
        find(".controls [data-key=v]")
        press("e", "9", Keys.ENTER, until="is 9")
        assert find("#rows td.changed").text == "9"
    assert evgraph.incidents(store=store)[0].killed == 9
    assert [one.event for one in next(evgraph.read(store)).corrections] == [False]
