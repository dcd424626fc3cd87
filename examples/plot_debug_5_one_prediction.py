"""
Six views of one prediction
===========================

The local explainers, on a wine that the model is unsure of.
"""

# %%
import matplotlib.pyplot as plt
from sklearn.datasets import load_wine

import xglkit as xk

X, y = load_wine(return_X_y=True, as_frame=True)
session = xk.Session(X, labels=y[::3], strategy="uncertainty")
rows = session.ask().rows

for name in ("sentence", "rationale", "anchor", "counterfactual"):
    print(session.explain(name, rows)[0].summary, end="\n\n")

# %%
session.explain("influence", rows)

# %%
# The model is linear, so its score can be split among the columns exactly.
xk.plots.plot_explanation(session.explain("weights", rows)[0])
plt.show()
