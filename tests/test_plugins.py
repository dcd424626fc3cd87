import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import xglkit as xk
from xglkit._utils import plugins
from xglkit.cli import main

EXAMPLE = Path(__file__).parents[1] / "examples" / "plugin"


@pytest.fixture
def python(example_plugin):
    """Return a function that runs Python with the example plugin installed."""

    def run(*arguments, typed=""):
        environment = os.environ | {"PYTHONPATH": str(example_plugin)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, env=environment, text=True, input=typed)

    return run


def test_the_example_is_used_by_name_from_python_and_only_what_is_asked_for_is_imported(python):
    program = """
import sys, xglkit as xk
def imported(): print(sorted(m for m in sys.modules if m.startswith("xglkit_example.")))
X, options = [[0], [1], [2], [9]], {"labels": {0: "a", 2: "b"}}
xk.Session(X, **options).ask(); imported()
session = xk.Session(X, strategy="farthest", **options); print(session.ask().rows); imported()
print(list(session.explain("occlusion", rows=[3])[0].weights))
"""
    printed = python("-c", program).splitlines()
    assert printed == ["[]", "[3]", "['xglkit_example.strategy']", "['x0']"]


def test_the_examples_feedback_is_saved_and_resumed_in_a_new_process(python, tmp_path):
    start = """
import sys, xglkit as xk
s = xk.Session([[0], [1]], labels=[0, 1], updates=["doubt"], path=sys.argv[1])
"""
    tell = "from xglkit_example.update import Doubt; s.tell([Doubt(1)])"
    python("-c", start + tell, tmp_path / "s")
    shown = python(
        "-c", start + "print(s.state.feedback[-1], s.state.recipe.weights)", tmp_path / "s"
    )
    assert shown == "Doubt(row=1) [1.  0.5]\n"


def test_the_example_is_used_by_name_from_the_command_line(python, people, tmp_path):
    people.X.assign(y=people.y).to_csv(tmp_path / "t.csv", index=False)
    names = "--method farthest --method xal --explainer occlusion --oracle hesitant --update doubt"
    options = f"--label y {names} --rounds 8 --folds 2 --jobs 2".split()

    printed = python("-m", "xglkit", "simulate", tmp_path / "t.csv", *options)

    labels, actions = re.search(r"^farthest .*\) +(\d+) +(\d+)", printed, re.MULTILINE).groups()
    assert int(actions) > int(labels) == 13  # the doubts
    listed = python("-m", "xglkit", "plugins")
    assert re.search(r"^doubt +update +xglkit-example +Halve the weight", listed, re.MULTILINE)
    assert listed.count("xglkit-example") == 7


def test_the_examples_feedback_and_data_type_go_through_every_command(python, tmp_path):
    file, session = tmp_path / "t.csv", tmp_path / "t.csv.xglkit"
    y = np.arange(40) % 2
    X = np.sin(np.arange(12) * (1 + y[:, None])) + np.random.default_rng(0).random((40, 12))
    pd.DataFrame(X).add_prefix("t").assign(y=np.where(np.arange(40) < 8, y, None)).to_csv(
        file, index=False
    )

    def command(*arguments, **options):
        return python("-m", "xglkit", *arguments, **options)

    options = "--label y --update doubt --data-type signals --strategy xal --terminal".split()  # noqa: SIM905
    assert "window " in command("teach", file, *options, typed="\n1\n/quit\n")
    tell = (
        "import sys, xglkit, xglkit_example.update as u; xglkit.open(sys.argv[1]).tell(u.Doubt(0))"
    )
    python("-c", tell, file)

    assert "9 rows labelled" in command("teach", file, "--terminal", typed="/quit\n")
    predicted = pd.read_csv(io.StringIO(command("predict", session, file)))
    assert predicted["label"].tolist() == y.tolist()
    command("export", session, "--out", tmp_path)
    assert "xglkit_example.Doubt" in (tmp_path / "feedback.jsonl").read_text()
    assert command("predict", tmp_path / "model.pkl", file, "--trust") == command(
        "predict", session, file
    )
    assert "Accuracy went from" in command("report", session, file)
    new = ["--model", tmp_path / "model.pkl", "--trust"]
    assert "The label of row 0 is in doubt" in command("check", session, *new)
    replayed = command("replay", session, *new, "--session", tmp_path / "2")
    assert "Replayed 2 turns" in replayed


def test_the_example_passes_the_contract_checks(python):
    program = """
from xglkit.testing import *
from xglkit_example.oracle import Hesitant
from xglkit_example.update import Doubt
check_strategy("farthest"); check_explainer("occlusion", data_types=["table", "text"])
check_oracle(Hesitant, updates=["doubt"], data_types=["text"])
check_explainer("by-class"); check_explainer("occlusion", data_types=["signals"])
check_data_type("signals"); check_feedback(lambda state: [Doubt(0)], "doubt")
check_update("doubt", lambda state: [Doubt(0)]); print("passed")
"""
    assert python("-c", program) == "passed\n"


@pytest.mark.parametrize("name", ["strategy", "explainer", "regions", "oracle", "update"])
def test_a_component_fits_in_fifteen_lines(name):
    source = (EXAMPLE / "xglkit_example" / f"{name}.py").read_text()
    assert len(source[source.rindex("\nclass ") :].strip().splitlines()) <= 15


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a package with one entry point as an installer would."""

    def install(package, name, source, group="strategies"):
        metadata = tmp_path / f"{package}-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0")
        (metadata / "entry_points.txt").write_text(f"[xglkit.{group}]\n{name} = {package}:It")
        (tmp_path / f"{package}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        sys.modules.pop(package, None)
        plugins.registered.cache_clear()

    yield install
    plugins.registered.cache_clear()


WORKING = "import xglkit\nclass It(xglkit.strategies.Random): 'Works.'"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "no_such_module"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        ("It = 3", "not a subclass of xglkit.Strategy"),
    ],
)
def test_a_broken_plugin_is_named_and_breaks_nothing_else(install, capsys, source, cause):
    install("shaky", "wobble", source)
    with pytest.raises(xk.PluginError, match=f"'wobble' of the package shaky .*{cause}"):
        xk.Session(["a"], strategy="wobble")
    assert xk.Session(["a"]).ask().rows == [0]
    assert main(["plugins"]) == 0
    listed = capsys.readouterr().out
    assert re.search(r"^wobble +strategy +shaky +BROKEN", listed, re.MULTILINE)
    assert re.search(r"^lime +explainer +xglkit +Explain a prediction", listed, re.MULTILINE)


def test_a_clash_names_both_packages_and_either_can_be_chosen(install, capsys):
    install("north", "same", WORKING)
    install("south", "same", WORKING)
    with pytest.raises(xk.PluginError, match=r"north and south .*'south:same'"):
        xk.Session(["a"], strategy="same")
    assert type(xk.Session(["a"], strategy="south:same").strategy).__module__ == "south"
    main(["plugins"])
    assert "Works. [Clashes with south: use north:same]" in capsys.readouterr().out


def test_a_plugin_cannot_take_over_a_built_in(install):
    install("usurper", "xal", WORKING)
    with pytest.warns(UserWarning, match="usurper and xglkit"):
        assert type(xk.Session(["a"], strategy="mixed").strategy.machine) is xk.strategies.XAL


def test_a_component_that_needs_arguments_cannot_go_by_name():
    with pytest.raises(xk.PluginError, match=r"'simulated' .*'y'. Pass an instance"):
        xk.run(xk.Session(["a"]), "simulated")


def test_feedback_with_no_entry_point_is_found_through_its_update(install, tmp_path):
    source = """
from dataclasses import dataclass
import xglkit as xk
@dataclass(frozen=True)
class Note(xk.Feedback): row: int
class It(xk.Update):
    kinds = (Note,)
    def apply(self, recipe, feedback, state, rng): return recipe
"""
    install("notes", "note", source, group="updates")
    (tmp_path / "t.csv").write_text("x,y\n1,a\n5,b\n9,\n")
    xk.open(tmp_path / "t.csv", "y", updates="note").tell(sys.modules["notes"].Note(0))
    command = [sys.executable, "-m", "xglkit", "export", "t.csv.xglkit"]
    assert "model.pkl" in subprocess.check_output(command, cwd=tmp_path, text=True)
