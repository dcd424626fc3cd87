"""Sphinx settings."""

from importlib import metadata

project = "xglkit"
copyright = "2027, the xglkit developers"
release = metadata.version("xglkit")

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
exclude_patterns = ["_build"]
default_role = "py:obj"
autodoc_typehints = "none"
numpydoc_show_class_members = False
myst_heading_anchors = 3
myst_enable_extensions = ["deflist"]

html_theme = "pydata_sphinx_theme"
html_title = "xglkit"
