"""Keeps pytest from importing these modules for their doctests where PyTorch is missing."""

from importlib.util import find_spec

collect_ignore_glob = [] if find_spec("torch") and find_spec("transformers") else ["*.py"]
