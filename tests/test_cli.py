import re
import subprocess
import sys

import pandas as pd
import pytest

from xglkit.cli import main

QUICK = ["--rounds", "3", "--folds", "2", "--jobs", "1"]


@pytest.fixture
def table(people, tmp_path):
    path = tmp_path / "people.csv.gz"
    people.X.assign(id=range(120), risk=people.y, split="train").to_csv(path, index=False)
    return str(path)


def test_the_demo_shows_both_methods_winning(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, "-m", "xglkit", "demo"], cwd=tmp_path, text=True
    )

    def figure(name):
        return float(re.search(rf"^  {name} +([\d.]+)", printed, re.MULTILINE)[1])

    assert figure("xgl") > figure("uncertainty") + 0.2
    assert figure("CAIPI: labels and corrections") > figure("labels alone") + 0.2
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy():
    program = "import sys, xglkit.cli; xglkit.cli.parser(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_simulate_on_a_table(table, tmp_path, capsys):
    methods = ["uncertainty", "xal", "xgl", "xgl-tree", "xgl-rules"]
    options = [f"--method={name}" for name in methods] + ["--out", str(tmp_path / "out")]

    assert main(["simulate", table, "--label", "Risk", "--ignore", "split", *options, *QUICK]) == 0

    printed = capsys.readouterr().out
    curves = pd.read_csv(tmp_path / "out" / "curves.csv")
    assert len(curves) == 5 * 2 * 4
    for name, score in curves[curves["round"] == 3].groupby("method").f1_macro.mean().items():
        assert re.search(rf"^{name} +{score:.3f} ±", printed, re.MULTILINE)
    assert "Leaving out id" in printed
    assert "6 columns" in printed


@pytest.mark.parametrize(
    ("options", "features"),
    [
        (["--text", "body"], "2 classes, text\n"),
        (["--text", "body", "--with-columns"], "2 columns and text in body"),
        ([], "2 columns and text in body"),
    ],
)
def test_simulate_on_text(tickets, tmp_path, capsys, options, features):
    tickets.X.assign(topic=tickets.y).to_csv(tmp_path / "t.csv", index=False)
    arguments = [str(tmp_path / "t.csv"), "--label", "topic", "--method", "xal", *options]
    assert main(["simulate", *arguments, "--relevant", "refund", *QUICK]) == 0
    printed = capsys.readouterr().out
    assert features in printed
    assert "explanation_f1" in printed


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--label", "rsik"], "Did you mean 'risk'"),
        (["--label", "income"], "different values"),
        (["--label", "split"], "at least two classes"),
        (["--label", "risk", "--ignore", "nope"], "Unknown column 'nope'"),
        (["--label", "risk", "--text", "risk"], "as --label and as --text"),
        (["--label", "risk", "--method", "xgl-tre"], "Did you mean 'xgl-tree'"),
        (["--label", "risk", "--relevant", "agee"], "Did you mean 'age'"),
        (["--label", "risk", "--folds", "1"], "folds must be"),
        (["--label", "risk", "--rounds", "-1"], "rounds must be"),
    ],
)
def test_errors_are_printed_without_a_traceback(table, capsys, options, cause):
    assert main(["simulate", table, *options]) == 2
    error = capsys.readouterr().err
    assert error.startswith("xglkit: error: ")
    assert cause in error


def test_a_missing_file_and_an_output_that_is_a_file(table, capsys):
    assert main(["simulate", "nowhere.csv", "--label", "y"]) == 2
    assert "Cannot read nowhere.csv" in capsys.readouterr().err
    assert main(["simulate", table, "--label", "risk", "--out", table]) == 2
    assert "Cannot make the folder" in capsys.readouterr().err


def test_the_input_is_never_overwritten(people, tmp_path, capsys):
    path = tmp_path / "curves.csv"
    people.X.assign(y=people.y).to_csv(path)
    assert main(["simulate", str(path), "--label", "y", "--out", str(tmp_path)]) == 2
    assert "would overwrite" in capsys.readouterr().err
