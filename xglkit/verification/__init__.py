"""Evidence that a model is fixed: a report, and saved feedback as a check or on a new model."""
