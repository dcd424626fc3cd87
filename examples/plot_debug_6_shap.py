"""
Explaining with SHAP
====================

Any library's explanations can drive the loop. This wraps SHAP as a local explainer.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import shap
from sklearn.datasets import load_wine

import xglkit as xk
from xglkit.explainers import LocalExplainer


class Shap(LocalExplainer):
    """Shapley values of a table's columns, against a few rows of the pool."""

    data_types = ("table", "array")

    def explain_row(self, state, row, rng):
        data, found = state.data, state.predict([row])
        columns = [name for name in data.columns if name not in state.unseen]

        # SHAP mixes row numbers, and `alter` takes each column's value from the row named.
        def probability(donors):
            mixed = data.alter([row] * len(donors), columns, donors.astype(int))
            return state.model.predict_proba(mixed)[:, found.columns[0]]

        background = np.repeat(rng.integers(len(data), size=(10, 1)), len(columns), axis=1)
        explainer = shap.KernelExplainer(probability, background)
        values = explainer.shap_values(np.full(len(columns), row), nsamples=200, silent=True)
        weights = pd.Series(values, columns).sort_values(key=abs, ascending=False).head(5)
        return xk.Explanation([row], found.labels[0], weights.to_dict())


# %%
# SHAP draws from NumPy's global generator. xglkit seeds that for each row and then restores it, so
# the wrapper is repeatable and passes the contract checks.
xk.testing.check_explainer(Shap())

# %%
X, y = load_wine(return_X_y=True, as_frame=True)
session = xk.Session(X, labels=y[::6], strategy=xk.strategies.XAL(Shap()))
xk.plots.plot_explanation(session.ask().explanations[0])
plt.show()
