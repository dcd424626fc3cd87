"""A simulated user debugs a network in Chromium, and starts neural models by command."""

import threading
from functools import partial

import pandas as pd
import pytest
from conftest import make_texts
from playwright.sync_api import expect
from test_browser import CHROMIUM, browser, command, join, user  # noqa: F401

import xglkit as xk
from xglkit import neural

torch = pytest.importorskip("torch")
# The fixtures are imported, and then named as arguments.
# ruff: noqa: F811
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="There is no Chromium on PATH.")


def test_find_and_a_reasoning_rule_from_the_command_line(user, command):
    texts, y = make_texts(60)
    labels = [*y[:50], *[""] * 10]
    pd.DataFrame({"text": xk.bugs.decoy_word(texts, y)[0], "topic": labels}).to_csv("a.csv")
    page = user.page
    user.open(command.start("a.csv", "--text=text", "--label=topic", "--network"))
    user.click("Start teaching")

    page.get_by_role("link", name="One case").click()
    page.get_by_label("Explainer").select_option("Integrated gradients")
    expect(page.locator(".bar", has_text="decoy")).to_be_visible()
    page.get_by_label("Explainer").select_option("Phrases and interactions")
    expect(page.get_by_label("Heat map")).to_contain_text("regards")
    user.click("Give a rule")
    page.get_by_label("Word", exact=True).select_option("regards")
    user.choose("Preview")
    user.apply("“regards” should make no difference")

    page.get_by_role("link", name="Debug").click()
    page.get_by_label("Findings").select_option("Hidden features")
    expect(page.locator(".cloud", has_text="decoy0").first).to_be_visible()
    page.get_by_label("Disable every feature that shows the word").fill("decoy0")
    user.click("Preview")
    user.apply("")
    expect(page.locator(".cloud", has_text="decoy0")).to_have_count(0)
    expect(page.locator(".cloud").first).to_be_visible()
    page.get_by_role("link", name="History").click()
    user.sees('Rule: decrease "regards"')
    user.sees("The hidden feature for")


def test_a_long_refit_shows_its_progress(user):
    class Slow(neural.TextCNN):
        def forward(self, ids):
            if self.training:
                seen.wait(30)
            return super().forward(ids)

    texts, y = make_texts(20)
    seen = threading.Event()
    seen.set()
    model = neural.NeuralClassifier(partial(Slow, n_filters=1), epochs=3)
    session = xk.Session(texts, model, strategy="xal", labels=dict(enumerate(y[:10])))
    with xk.serve(session, port=0, browser=False, block=False) as server:
        user.open(server.url)
        user.row()
        seen.clear()
        user.press("1")
        expect(user.page.get_by_role("progressbar")).to_have_attribute("max", "3")
        user.sees("Training")
        seen.set()
        user.sees("Saved: Row")
        expect(user.page.get_by_role("progressbar")).to_have_count(0)
