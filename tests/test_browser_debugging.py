"""A simulated engineer debugs a model from a file, in Chromium."""

from pathlib import Path

import pandas as pd
import skops.io
from conftest import make_texts, resume
from playwright.sync_api import expect
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from test_browser import browser, command, join, pytestmark, user  # noqa: F401

import xglkit as xk


def test_every_kind_of_debugging_feedback(user, command):  # noqa: F811
    X, y = make_texts()
    X, noisy = xk.bugs.decoy_word(X, y)[0], xk.bugs.flip_labels(y, 0.05)
    pd.DataFrame({"body": X, "topic": noisy}).to_csv("tickets.csv", index=False)
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(X, noisy)
    skops.io.dump(model, "model.skops")
    page = user.page
    url = command.start("tickets.csv", "--model=model.skops", "--label=topic", "--strategy=review")
    user.open(url)

    def show(menu, title):
        page.locator("main[aria-busy=false]").get_by_label(menu).select_option(label=title)

    user.sees("Suggested: Debug")
    page.locator("li", has_text='"decoy0" speaks for').get_by_text("Irrelevant everywhere").click()
    user.apply("decoy0: irrelevant everywhere")
    user.sees('"decoy1" speaks for')
    user.click("The rest is fine")
    user.sees("Saved: Nothing more was wrong")

    show("Findings", "Labels that look wrong")
    user.sees("but looks like")
    page.get_by_role("button", name="It is").first.click()
    user.apply("Row")
    show("Findings", "Known errors")
    user.sees("labelled rows (")
    page.get_by_role("link", name="Open").first.click()
    user.sees("Region predicted")
    user.go("b", "Debug")
    show("Findings", "Representative cases")
    expect(page.locator(".reason").first).to_be_visible()

    row = next(row for row, text in enumerate(X) if "refund" in text)
    user.open(f"{url}#case/{row}")
    show("Explainer", "Counterfactual")
    user.sees("The model would predict technical")
    show("Explainer", "Influential examples")
    user.sees("These ")
    page.get_by_label("Rate row").first.select_option(label="5: very similar")
    user.apply("Row")
    show("Explainer", "Rule")
    user.click("Label the rule")
    user.choose("billing")
    user.apply("Rows where")

    page.locator(".passage [data-feature=refund]").first.click()
    user.choose("Edit its weight")
    page.get_by_label("Edit", exact=True).select_option(label="Lower it for")
    page.get_by_label("Class", exact=True).select_option(label="billing")
    page.get_by_role("slider").fill("8")
    user.sees("predictions would change")
    user.choose("Apply")
    user.sees("Saved: The weight of refund")
    page.locator("main[aria-busy=false] .passage [data-feature=refund]").first.click()
    user.choose("billing")
    user.apply('"refund" is evidence for billing')

    user.go("h", "History")
    user.sees("A shift is added after training.")
    user.click("Undo: refund: weight for billing -8")
    expect(page.locator("main")).not_to_contain_text("A shift is added")

    session = resume(Path("tickets.csv.xglkit"))
    kinds = [type(item).__name__ for item in session.state.feedback]
    assert kinds == ["Irrelevant", "Dismiss", "Label", "RateExample", "RuleLabel", "Relevant"]
    corrected = session.state.feedback[2]
    assert corrected.label == y[corrected.row] != noisy[corrected.row]
