"""Teach and debug a classifier through its explanations."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use so that the command starts fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"
