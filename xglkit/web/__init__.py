"""The workbench: a page and a JSON API over a session's ask, tell, preview and undo."""
