"""
Teaching by pages
=================

``auto`` shows pages of ten rows to confirm or correct. Here a simulated person, who knows only the
rows that they read, spends 60 actions on it and on two strategies that ask row by row.
"""

# %%
import matplotlib.pyplot as plt
from sklearn.datasets import load_digits

import xglkit as xk

X, y = load_digits(n_class=5, return_X_y=True)
methods = ["auto", "uncertainty", "random"]
result = xk.compare(X, y, methods=methods, cv=4, budget=60, progress=False)

# %%
# Pages save actions, since most of their rows need only be read. They do not save reading.
figure, axes = plt.subplots(1, 2, figsize=(12, 3.8), layout="constrained")
xk.plots.plot_learning_curves(result, x="actions", ax=axes[0])
xk.plots.plot_learning_curves(result, x="rows_read", ax=axes[1])
plt.show()

# %%
# Without a test set, an audit says how good the model is.
session = xk.Session(X)
xk.run(session, xk.FairOracle(y), budget=30, progress=False)
session.tell([xk.AuditLabel(row, y[row]) for row in session.audit(50)])
print(session.accuracy())
print(f"In truth: {session.model.score(X, y):.0%}")
