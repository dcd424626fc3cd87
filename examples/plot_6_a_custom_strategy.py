"""
A custom strategy
=================

A strategy is one method, from the state to a query. This one asks about rows that are both
uncertain and far from any label.
"""

# %%
import matplotlib.pyplot as plt
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.svm import SVC

import xglkit as xk


class Curious(xk.Strategy):
    """Ask where uncertainty times the distance from any label is largest."""

    def propose(self, state, rng):
        if state.model is None:
            return xk.Query(rows=[rng.choice(state.unlabelled)])
        rows, vectors = state.unlabelled, state.data.vectors
        _, distance = pairwise_distances_argmin_min(vectors[rows], vectors[list(state.labels)])
        uncertainty = 1 - state.probabilities[rows].max(axis=1)
        return xk.Query(rows=[rows[(distance * uncertainty).argmax()]])


# %%
# The contract check tries it on every data type, from a cold start to the last row.
xk.testing.check_strategy(Curious())

# %%
# See where it asks.
X, y = xk.datasets.make_grid()
figure, axes = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
for ax, strategy in zip(axes, [xk.strategies.Uncertainty(), Curious()], strict=True):
    session = xk.Session(X, SVC(gamma=100, C=100), strategy=strategy, labels={6: 1, 200: 0})
    xk.run(session, xk.SimulatedOracle(y), rounds=120, progress=False)
    xk.plots.plot_decision_surface(session, y=y, ax=ax).set_title(repr(strategy))
plt.show()
