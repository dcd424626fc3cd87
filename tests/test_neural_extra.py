"""Without PyTorch, the neural components load, stand aside and say what is missing."""

import subprocess
import sys

import pytest

import xglkit as xk
from xglkit.neural import ReasoningRule

WITHOUT_TORCH = """
import sys

class Missing:
    def find_spec(self, name, *_):
        if name in ("torch", "transformers"):
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Missing())

import xglkit as xk
import xglkit.project.opening
from xglkit._utils.plugins import resolve
from xglkit._utils.records import decode

decode({"type": "ReasoningRule", "decrease": [["good"]]})  # as a command does to resume
session = xk.Session(["good", "bad"], labels=[1, 0], updates=["find", "reasoning-rules"])
for name in ("gradients", "integrated-gradients", "phrases", "hidden-features"):
    assert not resolve(name, xk.Explainer).suits(session.state)
for name in ("NeuralClassifier", "SentenceEmbedder"):
    try:
        getattr(xk.neural, name)
    except xk.XglkitError as error:
        print(error)
"""


def test_a_missing_extra_is_named():
    done = subprocess.run([sys.executable, "-c", WITHOUT_TORCH], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    assert done.stdout.count('pip install ".[torch]"') == 2


def test_a_reasoning_rule_needs_a_network(texts):
    session = xk.Session(texts.X, labels=texts.start(), updates=["reasoning-rules"])
    with pytest.raises(xk.InputError, match="ends in KernelRidgeClassifier"):
        session.tell([ReasoningRule(decrease="regards")])
