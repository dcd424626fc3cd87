"""
CAIPI on images
===============

A square in one corner of each training digit has a shade that gives the class away. Blue patches
speak for the predicted class, and orange ones against it.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier

import xglkit as xk

digits = load_digits()
images = np.pad(digits.images, [(0, 0), (2, 2), (2, 2)])
y, y_test = digits.target[:150], digits.target[150:]
X, decoys = xk.bugs.decoy_patch(images[:150], y, size=2)
X_test, _ = xk.bugs.decoy_patch(images[150:], y_test, size=2, strength=0)

session = xk.Session(X, ExtraTreesClassifier(), labels=y)
figure, axes = plt.subplots(3, 5, figsize=(9, 6), layout="constrained")


def show(title, axes):
    """Draw five explanations of the current model."""
    for ax, explanation in zip(axes, session.explain("lime", rows=range(5)), strict=True):
        xk.plots.plot_explanation(explanation, ax=ax).set_title("")
    accuracy = session.model.score(X_test, y_test)
    axes[0].set_title(f"{title}: test accuracy {accuracy:.2f}", loc="left", in_layout=False)
    axes[-1].set_title(" ")  # keeps room for the line above


show("labels alone", axes[0])

session.tell([xk.Irrelevant([patch], row=row) for row, patch in enumerate(decoys)])
show("each square marked", axes[1])

session.undo()
session.tell([xk.Irrelevant(set(decoys))])
show("corners ignored everywhere", axes[2])

# %%
# The global explanation of a pool of images is a set of prototypes.
xk.plots.plot_prototypes(session.explain("medoids"))
plt.show()
