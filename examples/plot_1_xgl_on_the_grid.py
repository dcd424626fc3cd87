"""
XGL on the grid
===============

Twenty-five small red clusters lie among blue points. A model knows nothing of a cluster until one
of its points is labelled, and it is not uncertain about it either. So uncertainty sampling polishes
the clusters that it has, while a person who sees the whole model can point at the missing ones.
"""

# %%
# Teach the same model in both ways, from the same five labels.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.svm import SVC

import xglkit as xk

X, y = xk.datasets.make_grid()
y = np.where(y, "red", "blue")
start = {row: y[row] for row in (6, 18, 200, 400, 600)}

figure, axes = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
for ax, strategy in zip(axes, ["uncertainty", "xgl"], strict=True):
    session = xk.Session(X, SVC(gamma=100, C=100), strategy=strategy, labels=start)
    xk.run(session, xk.SimulatedOracle(y), rounds=100, progress=False)
    xk.plots.plot_decision_surface(session, y=y, ax=ax).set_title(strategy)

# %%
# This is the kind of explanation that the user picked from, early on: ten clusters that keep the
# predicted labels apart, each with a prototype and a rule.
session = xk.Session(X, SVC(gamma=100, C=100), strategy="xgl", labels=start)
regions = session.ask().regions
xk.plots.plot_decision_surface(session, regions=regions)
xk.plots.plot_regions(regions)
plt.show()
