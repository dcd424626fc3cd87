"""
Edit the weights of naive Bayes
===============================

As in EluciDebug, a simulated user labels a message and raises the weight of its most telling word.
Each of the two is an action. The messages are made up.
"""

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import xglkit as xk

rng = np.random.default_rng(0)
topics = {
    "hockey": ["puck", "goalie", "ice", "rink", "skate", "stick", "period", "penalty"],
    "baseball": ["bat", "pitcher", "inning", "base", "homer", "glove", "bunt", "umpire"],
}
y = rng.choice(list(topics), 500)
chatter = [[f"word{k}" for k in rng.zipf(1.3, 40) % 2000] for _ in y]
X = [" ".join([*rng.choice(topics[c], 2), *words]) for c, words in zip(y, chatter, strict=True)]
model = make_pipeline(CountVectorizer(), MultinomialNB())

# %%
# An edit is previewed at once, since it needs no refit.
session = xk.Session(X, model, labels=dict(enumerate(y[:10])))
print(session.preview(xk.ShiftWeight("puck", "hockey", by=3)))

# %%
engineer = partial(xk.oracles.SimulatedEngineer, means="weights", completeness=0)
methods = {
    "labels alone": "uncertainty",
    "labels and edits": xk.experiments.Method(xk.strategies.CAIPI("weights"), engineer),
}
result = xk.compare(X, y, model, methods=methods, cv=3, rounds=25, start=5, progress=False)
xk.plots.plot_learning_curves(result, x="actions")
plt.show()
