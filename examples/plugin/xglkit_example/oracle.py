"""An oracle."""

import numpy as np

import xglkit as xk
from xglkit_example.update import Doubt


class Hesitant(xk.Oracle):
    """A simulated user who labels the first row on offer, and doubts it if the model disagrees."""

    def __init__(self, y):
        self.y = np.asarray(y)

    def answer(self, state, query, rng):
        row = query.rows[0]
        disputed = state.model is not None and state.predictions[row] != self.y[row]
        return [xk.Label(row, self.y[row]), *([Doubt(row)] if disputed else [])]
