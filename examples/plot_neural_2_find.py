"""
FIND: disabling hidden features
===============================

These made-up tickets end with the name of the desk that took them, which gives the class away. Word
clouds show which hidden features of a text CNN respond to it. A simulated user disables those, and
the last layer is retrained. This needs the extra ``torch``.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import xglkit as xk
from xglkit import neural

topics = {
    "billing": ["refund", "invoice", "charge", "payment"],
    "technical": ["crash", "error", "freeze", "login"],
}
filler = ["please", "help", "today", "thanks", "hello", "again", "account", "urgent"]
rng = np.random.default_rng(0)
y = rng.choice(list(topics), 500)
texts = [" ".join(rng.permutation([*rng.choice(topics[c], 2), *rng.choice(filler, 4)])) for c in y]

labels = xk.bugs.flip_labels(y[:200], 0.1)  # so that the words alone do not explain every label
X, desks = xk.bugs.decoy_word(texts[:200], labels, stem="desk")
X_test, _ = xk.bugs.decoy_word(texts[200:], y[200:], stem="desk", strength=0)

network = neural.NeuralClassifier(neural.TextCNN, epochs=20)
review = xk.strategies.Review("hidden-features", batch_size=150)
session = xk.Session(X, network, labels=labels, strategy=review)
print(f"Accuracy where the desk misleads: {session.model.score(X_test, y[200:]):.2f}")
before = session.explain("hidden-features")

# %%
xk.run(session, neural.SimulatedReviewer(labels, spurious=desks), rounds=1, progress=False)
print(f"Without {len(session.state.feedback)} features: {session.model.score(X_test, y[200:]):.2f}")
after = session.explain("hidden-features")

# %%
# The three features that matter most, before and after.
figure, axes = plt.subplots(2, 3, figsize=(11, 4.4), layout="constrained")
for ax, feature in zip(axes.flat, before[:3] + after[:3], strict=True):
    xk.plots.plot_word_cloud(feature, ax=ax)
plt.show()
