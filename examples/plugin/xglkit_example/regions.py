"""A global explainer."""

import numpy as np

import xglkit as xk


class ByClass(xk.Explainer):
    """Show one region for each predicted class, with the rows that the model is surest of first."""

    scope, title = "regions", "By predicted class"

    def explain(self, state, rows, rng):
        found = state.predict(rows)
        order = np.argsort(-found.confidence, kind="stable")
        rows, labels = found.rows[order], found.labels[order]
        return [xk.Explanation(rows[labels == each], each) for each in np.unique(labels)]
