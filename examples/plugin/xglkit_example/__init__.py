"""An xglkit plugin with one extension of each kind."""
