"""Defaults that the command line names in its help, and so must be quick to import."""

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
