"""What a session leaves behind: the labelled data, the feedback and the model."""

from xglkit.exports.folder import export

__all__ = ["export"]
