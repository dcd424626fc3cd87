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

import xglkit as xk

digits = load_digits()
chosen = np.isin(digits.target, [3, 8, 9])
images, labels = np.pad(digits.images[chosen], [(0, 0), (4, 4), (4, 4)]), digits.target[chosen]
y, y_test = labels[:45], labels[45:]
X, decoys = xk.bugs.decoy_patch(images[:45], y)
X_test, _ = xk.bugs.decoy_patch(images[45:], y_test, strength=0)

session = xk.Session(xk.data.Images(X, patches=2), labels=y)
panels = plt.figure(figsize=(9, 6.4), layout="constrained").subfigures(3)


def show(title, panel):
    """Draw the current model's explanations of five training images."""
    explanations = session.explain("lime", rows=range(5))
    for ax, explanation in zip(panel.subplots(1, 5), explanations, strict=True):
        xk.plots.plot_explanation(explanation, ax=ax).set_title("")
    panel.suptitle(f"{title}: test accuracy {session.model.score(X_test, y_test):.2f}")


show("labels alone", panels[0])

session.tell([xk.Irrelevant([patch], row=row) for row, patch in enumerate(decoys)])
show("each square marked", panels[1])

session.undo()
session.tell([xk.Irrelevant(set(decoys))])
show("corners ignored everywhere", panels[2])

# %%
# The global explanation of a pool of images is a set of prototypes.
xk.plots.plot_prototypes(session.explain("medoids"))
plt.show()
