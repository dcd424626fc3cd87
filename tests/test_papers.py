"""The reproductions, cut down. The full ones take too long for a test."""

import gzip
import urllib.error

import numpy as np
import pandas as pd
import pytest
from conftest import make_people, make_texts
from sklearn import datasets
from sklearn.utils import Bunch

import xglkit as xk
from xglkit.cli import main
from xglkit.papers import colors, rules, sources


@pytest.fixture
def reproduce(tmp_path):
    def run(name, *options, folds=2, rounds=2):
        sizes = [f"--folds={folds}", f"--rounds={rounds}", "--jobs=1"]
        assert main(["reproduce", name, "--out", str(tmp_path / "out"), *sizes, *options]) == 0
        n_figures = len(list(tmp_path.glob("out/*.png")))
        assert (tmp_path / "out/report.html").read_text("utf-8").count("<img") == n_figures > 1
        return pd.read_csv(tmp_path / "out" / "table.csv")

    return run


def test_grid(reproduce, tmp_path):
    table = reproduce("grid").set_index("method")
    assert len(table) == 7
    assert table["F1 at 2"].idxmax() == "passive"
    assert 20 < table["clusters found"]["passive"] <= 25
    assert len(list(tmp_path.glob("out/figure-[1-4].png"))) == 4


# The equalities are collinear, so an L1 fit may stop among equally good solutions.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_colors_only_corrections_say_which_rule_is_meant(reproduce):
    scores = reproduce("colors", rounds=40).set_index(["method", "rule"]).explanation_f1
    assert scores["caipi"].min() > 0.8
    assert scores["labels alone"].min() < 0.6


def test_both_colour_rules_give_the_label_of_every_image():
    X, y = colors.make_colors(100, seed=1)
    for image, label in zip(X[..., 0], y, strict=True):
        assert (len(set(image[::4, ::4].flat)) == 1) == (len(set(image[0, 1:4])) == 3) == label


def test_rules(reproduce, tmp_path, monkeypatch):
    two = {name: sources.TABLES[name] for name in ("banknote", "adult")}
    monkeypatch.setattr(rules, "TABLES", two)
    X, y = make_people(220)
    X[["age"]].assign(more=range(220), **{"class": y}).to_csv(
        tmp_path / "banknote.csv", index=False
    )
    X.drop(columns="joined").assign(hours=range(220), income=y).to_csv(
        tmp_path / "adult.csv.gz", index=False
    )

    table = reproduce("rules", "--data", str(tmp_path), rounds=1)

    assert len(table) == 2 * 2 * 8
    passive = table[table.method == "passive"].groupby("condition").f1_macro.mean()
    assert passive["as published"] > passive["with unknown unknowns"]


def test_the_rule_reader_labels_a_row_that_the_worst_rule_gets_wrong():
    state = xk.Session(np.arange(8).reshape(-1, 1)).state
    query = xk.Query(range(8), [xk.Explanation([0, 1, 2, 3], 0), xk.Explanation([4, 5, 6, 7], 0)])
    reader, rng = (
        rules.RuleReader(np.array([0, 0, 0, 1, 0, 1, 1, 0]), 100),
        np.random.default_rng(0),
    )
    assert {reader.answer(state, query, rng)[0].row for _ in range(30)} == {5, 6}


def test_newsgroups_from_the_fetcher_and_from_a_folder_agree(reproduce, tmp_path, monkeypatch):
    texts, y = make_texts()
    parts = {"train": slice(80), "test": slice(80, None)}
    monkeypatch.setattr(
        datasets,
        "fetch_20newsgroups",
        lambda subset, categories: Bunch(data=texts[parts[subset]], target=y[parts[subset]]),
    )
    frame = pd.DataFrame({"text": texts, "label": y, "split": ["train"] * 80 + ["test"] * 40})
    frame.to_csv(tmp_path / "20ng_atheism_christian.csv", index=False)

    fetched, read = reproduce("newsgroups"), reproduce("newsgroups", "--data", str(tmp_path))

    assert fetched.equals(read)
    assert fetched.method.tolist() == ["labels alone", "caipi"]
    assert fetched.explanation_f1.notna().all()


def test_decoy(reproduce, tmp_path):
    digits = datasets.load_digits(n_class=2)
    images = np.pad(digits.images * 2, [(0, 0), (4, 4), (4, 4)]).astype(np.uint8)
    images[:, 8, 8] = 255
    for part, rows in (("train", slice(250)), ("t10k", slice(250, None))):
        for kind, array in (("images-idx3", images), ("labels-idx1", digits.target)):
            array = array[rows].astype(np.uint8)
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            content = gzip.compress(header + array.tobytes())
            (tmp_path / f"{part}-{kind}-ubyte.gz").write_bytes(content)

    table = reproduce("decoy", "--data", str(tmp_path), folds=1, rounds=40).set_index("condition")

    assert len(table) == 6
    assert table["mean"]["corners ignored everywhere"] == pytest.approx(
        table["mean"].max(), abs=0.03
    )


def test_missing_data_names_the_way_out(tmp_path, monkeypatch, capsys):
    def offline(**options):
        raise urllib.error.URLError("no route")

    monkeypatch.setattr(datasets, "fetch_openml", offline)
    assert main(["reproduce", "rules", "--out", str(tmp_path)]) == 2
    assert "give a folder with --data" in capsys.readouterr().err
    assert main(["reproduce", "rules", "--out", str(tmp_path), "--data", str(tmp_path)]) == 2
    assert "no banknote.csv" in capsys.readouterr().err
