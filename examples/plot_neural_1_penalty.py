"""
Right for the right reasons
===========================

A corner of each training digit gives its class away, and a small convolutional network learns the
corner. A penalty on its gradients there makes it learn the digit. The marks are written into the
script. This needs the extra ``torch``.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

import xglkit as xk
from xglkit.neural import ImageCNN, NeuralClassifier

digits = load_digits()
images, y = np.pad(digits.images, ((0, 0), (2, 2), (2, 2))), digits.target
X, corners = xk.bugs.decoy_patch(images[:300], y[:300], size=2)
X_test, _ = xk.bugs.decoy_patch(images[300:], y[300:], size=2, strength=0)

network = NeuralClassifier(ImageCNN, epochs=25, learning_rate=0.01)
session = xk.Session(X, network, labels=y[:300], updates=["penalty"])
print(f"Accuracy where the corner misleads: {session.model.score(X_test, y[300:]):.2f}")
before = session.explain("integrated-gradients", rows=range(5))

# %%
session.tell([xk.Irrelevant([corner], row=row) for row, corner in enumerate(corners)])
print(f"With the penalty: {session.model.score(X_test, y[300:]):.2f}")
after = session.explain("integrated-gradients", rows=range(5))

# %%
# The patches with the largest integrated gradients, before the penalty and after it.
figure, axes = plt.subplots(2, 5, figsize=(10, 4.6), layout="constrained")
for ax, explanation in zip(axes.flat, [*before, *after], strict=True):
    xk.plots.plot_explanation(explanation, ax=ax)
plt.show()
