"""Measuring a model on a random sample of the pool."""
