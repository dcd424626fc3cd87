"""Raw text, whose features are words."""
