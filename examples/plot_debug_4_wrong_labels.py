"""
Find labels that are wrong
==========================

A tenth of the labels of three of scikit-learn's data sets are flipped. Checking rows in the order
of the suspects list finds most of them within the first tenth of the rows.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

import xglkit as xk

figure, ax = plt.subplots(figsize=(6, 4), layout="constrained")
for name, load in {"wine": load_wine, "cancer": load_breast_cancer, "digits": load_digits}.items():
    X, y = load(return_X_y=True)
    noisy = xk.bugs.flip_labels(y, 0.1)
    session = xk.Session(X, labels=noisy)
    suspects = session.explain(xk.explainers.Suspects(n_rows=len(y) // 10))
    is_flipped = (noisy != y)[[each.prototype for each in suspects]]
    found = np.cumsum([0, *is_flipped]) / np.sum(noisy != y)
    ax.plot(np.arange(len(found)) / len(y), found, label=name)
ax.plot([0, 0.1], [0, 0.1], "k:", label="at random")
ax.set(xlabel="Share of rows checked", ylabel="Share of wrong labels found")
ax.legend()
plt.show()

# %%
# Each suspect comes with its possible answers.
print(suspects[0], suspects[0].choices, sep="\n")
