"""The Python examples of the README and the docs run as written."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run_examples(page):
    namespace = {"__name__": "__main__"}
    for code in re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        exec(compile(code, str(page), "exec"), namespace)
    return namespace


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_example_teaches_a_good_model(capsys):
    run_examples(ROOT / "README.md")
    printed = capsys.readouterr().out
    assert "is predicted" in printed
    assert " -> " in printed
    assert float(printed.split()[-1]) > 0.9


PAGES = [
    page for page in sorted(ROOT.glob("docs/**/*.md")) if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page):
    if page.stem == "neural":
        pytest.importorskip("torch")
    assert "xk" in run_examples(page)
