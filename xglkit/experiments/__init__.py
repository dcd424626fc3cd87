"""Comparing methods with a simulated user."""

from xglkit.experiments.comparison import compare
from xglkit.experiments.methods import Method
from xglkit.experiments.results import Comparison

__all__ = ["Comparison", "Method", "compare"]
