"""Plots, notebook output and reports."""

import io
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from conftest import make_task
from matplotlib.figure import Figure
from sklearn.svm import SVC

import xglkit as xk
from xglkit import plots

HOSTILE = "_<script>$\\oops{$"


@pytest.fixture
def ax():
    ax = Figure().subplots()
    yield ax
    ax.figure.savefig(io.BytesIO())  # text is only parsed when it is drawn


@pytest.fixture(scope="module")
def comparison():
    X, y = xk.datasets.make_grid()
    methods = {"random": "random", HOSTILE: "guided", "passive": "passive"}
    return xk.compare(X, y, SVC(), methods=methods, cv=3, rounds=4, progress=False)


@pytest.fixture
def hostile():
    X = pd.DataFrame({HOSTILE: [HOSTILE, "b"] * 10, "note": [f"{HOSTILE} x", "y"] * 10})
    return xk.Session(xk.data.Table(X, text=["note"]), labels={0: HOSTILE, 1: "z"}, strategy="xal")


def legend_of(ax):
    return [text.get_text().replace("\\$", "$") for text in ax.get_legend().get_texts()]


def test_learning_curves_draw_the_means(comparison, ax):
    assert plots.plot_learning_curves(comparison, ax=ax) is ax
    means = comparison.curves.groupby(["method", "round"]).f1_macro.mean()
    assert ax.lines[0].get_xydata().tolist() == [[5 + i, m] for i, m in enumerate(means["random"])]
    assert ax.lines[2].get_ydata()[0] == means["passive", 0]
    assert legend_of(ax) == ["random", HOSTILE, "passive"]


def test_narrative_bias_leaves_out_what_asks_nothing(comparison, ax):
    plots.plot_narrative_bias(comparison, ax=ax)
    last = comparison.summary().narrative_bias["random"]
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(last)
    assert legend_of(ax) == ["random", HOSTILE]


def test_without_axes_a_plot_makes_its_own(comparison):
    ax = plots.plot_learning_curves(comparison, x="rows_read")
    assert ax.figure is plt.gcf()
    plt.close(ax.figure)


def test_bars_are_the_weights_in_the_users_words(hostile, ax):
    [explanation] = hostile.explain("lime", rows=[2])
    plots.plot_explanation(explanation, ax=ax)
    assert [bar.get_width() for bar in ax.patches] == list(explanation.weights.values())
    assert HOSTILE in "".join(each.get_text().replace("\\$", "$") for each in ax.get_yticklabels())


def test_regions_are_as_long_as_their_coverage(task, ax):
    regions = xk.Session(task.X, labels=task.start()).explain("tree")
    plots.plot_regions(regions, ax=ax)
    assert [bar.get_width() for bar in ax.patches[::2]] == [each.coverage for each in regions]


def test_images_get_overlays_and_thumbnails(ax):
    task = make_task("images")
    session = xk.Session(task.X, labels=task.start())
    data, [local], regions = (
        session.state.data,
        session.explain("lime", [5]),
        session.explain("medoids"),
    )

    overlay = plots.plot_explanation(local, ax=Figure().subplots()).images[0]
    plots.plot_prototypes(regions, n_rows=1, ax=ax)

    assert np.array_equal(overlay.get_array(), data.picture(5, local.weights))
    for image, region in zip(ax.images, regions, strict=True):
        assert np.array_equal(image.get_array(), data.picture(region.prototype))
    assert regions._repr_html_().count("<img") == sum(len(each.typical) for each in regions) > 30
    assert local._repr_html_().count("<img") == 1


def test_the_surface_shows_the_model_and_the_labelled_rows(ax):
    X = pd.DataFrame(np.random.default_rng(0).random((50, 2)), columns=["a", HOSTILE])
    session = xk.Session(X, labels={int(X["a"].argmin()): "left", int(X["a"].argmax()): "right"})
    plots.plot_decision_surface(session, regions=session.explain("medoids"), ax=ax)
    surface = ax.images[0].get_array()
    assert (surface[100, 0], surface[100, -1]) == (0, 1)
    assert np.array_equal(ax.collections[1].get_offsets(), X.iloc[list(session.labels)])


def test_a_plot_of_the_wrong_thing_names_the_right_one(hostile):
    regions = hostile.explain("tree")
    for call, cause in [
        (lambda: plots.plot_explanation(regions[0]), "plot_regions"),
        (lambda: plots.plot_prototypes(regions), "pool of images"),
        (lambda: plots.plot_regions(hostile.ask().explanations), "global explanation"),
        (lambda: plots.plot_decision_surface(hostile), "two numeric columns"),
    ]:
        with pytest.raises(xk.InputError, match=cause):
            call()


def test_users_text_stays_text_in_a_notebook(hostile, comparison):
    local = hostile.explain("lime", rows=[2])
    for shown in (hostile.ask(), local, local[0], hostile.explain("tree"), comparison):
        page = shown._repr_html_()
        assert "<script" not in page
        assert "&lt;" in page


def test_cited_words_are_highlighted_in_their_text():
    session = xk.Session(["good", "bad", "A GOOD <b>day"], labels=[1, 0, None])
    page = session.explain(xk.explainers.Lime(1), rows=[2])._repr_html_()
    assert re.search(r'A <span style="background[^>]*>GOOD</span> &lt;b&gt;day', page)


def test_a_saved_report_needs_no_other_file(comparison, tmp_path):
    comparison.save(tmp_path / "new")
    page = (tmp_path / "new" / "report.html").read_text("utf-8")
    assert re.findall(r'(?:src|href)="(.{14})', page) == ["data:image/png"] * 2
    assert f"{comparison.summary().f1_macro['random']:.3f} ±" in page
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new" / "curves.csv"), comparison.curves)


def test_a_formula_stays_text_in_the_csv_files(comparison, tmp_path):
    xk.experiments.Comparison(comparison.curves.replace({"random": "=1+1"})).save(tmp_path)
    assert pd.read_csv(tmp_path / "summary.csv").method[0] == "'=1+1"
