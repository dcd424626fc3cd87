"""
Comparing methods
=================

``compare`` runs methods on the same splits and starting labels. A plain modAL query function
takes part as it is.
"""

# %%
import matplotlib.pyplot as plt
from modAL.uncertainty import margin_sampling
from sklearn.datasets import load_digits

import xglkit as xk

X, y = load_digits(return_X_y=True)
methods = {
    "random": "random",
    "margin": xk.strategies.MachineInitiated(margin_sampling),
    "xgl-tree": "xgl-tree",
    "passive": "passive",
}
result = xk.compare(X, y, methods=methods, cv=4, rounds=40, progress=False)
print(result)

# %%
# XGL needs the fewest labels, but its simulated user has read the whole pool to find the mistakes.
# Both informed methods show the user hard rows, so both make the model look worse than it is.
figure, axes = plt.subplots(1, 2, figsize=(12, 3.8), layout="constrained")
xk.plots.plot_learning_curves(result, ax=axes[0])
xk.plots.plot_narrative_bias(result, ax=axes[1])
plt.show()
