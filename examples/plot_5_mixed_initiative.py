"""
Mixed initiative
================

Answering the machine's question is cheap for a person, and reading a global explanation is not.
``Mixed`` lets the machine ask for as long as the answers change the model, and only then shows the
whole picture.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import f1_score
from sklearn.svm import SVC

import xglkit as xk

X, y = xk.datasets.make_grid()
start = {row: y[row] for row in (6, 18, 200, 400, 600)}
strategy = xk.strategies.Mixed(machine="uncertainty", human="xgl", patience=2)
session = xk.Session(X, SVC(gamma=100, C=100), strategy=strategy, labels=start)

scores = []
xk.run(
    session,
    xk.SimulatedOracle(y),
    rounds=150,
    callbacks=lambda session: scores.append(
        f1_score(y, session.state.predictions, average="macro")
    ),
    progress=False,
)

# %%
# Each turn keeps its query, whose shape tells who had the initiative.
picked = np.array([turn.query.oracle_picks for turn in session.state.turns])
turns, scores = np.arange(len(picked)), np.array(scores)

figure, ax = plt.subplots(figsize=(8, 3.6), layout="constrained")
ax.plot(turns, scores, color="lightgrey", zorder=0)
ax.scatter(turns[~picked], scores[~picked], s=12, label="the machine asks")
ax.scatter(turns[picked], scores[picked], s=24, marker="^", label="the user picks")
ax.set(xlabel="turn", ylabel="macro F1 on the pool")
ax.legend()
plt.show()
