"""
CAIPI on a table
================

In these training data the scanner gives the diagnosis away, which it will not do in use. Labels
cannot reveal that. An explanation does, and corrections remove it.
"""

# %%
import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

import xglkit as xk

cancer = load_breast_cancer(as_frame=True)
real = [name for name in cancer.data if name.startswith("mean")]
X, X_test, y, y_test = train_test_split(
    cancer.data[real], cancer.target_names[cancer.target], random_state=0
)
X, _ = xk.bugs.decoy_column(X, y, name="scanner")
X_test, _ = xk.bugs.decoy_column(X_test, y_test, name="scanner", strength=0)

# %%
# The simulated user knows which columns matter. With ``caipi`` it sees an explanation with each
# row and marks the scanner, and each mark becomes counterexamples.
figure, axes = plt.subplots(2, figsize=(7, 6), sharex=True, layout="constrained")
for ax, strategy in zip(axes, ["uncertainty", "caipi"], strict=True):
    session = xk.Session(X, strategy=strategy)
    xk.run(session, xk.SimulatedOracle(y, relevant=real), rounds=30, progress=False)
    [explanation] = session.explain("lime", rows=[0])
    xk.plots.plot_explanation(explanation, ax=ax)
    ax.set_title(f"{strategy}: test accuracy {session.model.score(X_test, y_test):.2f}")
plt.show()

# %%
# Counterexamples weaken a shortcut. Marking it without a row removes it altogether.
print(session.tell([xk.Irrelevant(["scanner"])]))
session.explain(xk.explainers.Tree(n_regions=4))
