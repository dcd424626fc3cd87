"""The workbench: a browser app and a JSON API over a session's ask, tell, preview and undo."""
