"""
Transformers
============

A pretrained transformer knows what words mean before any label is given. Here it is used in two
ways, on made-up tickets. This needs the extra ``torch``, and downloads a model of 90 MB once.
"""

# %%
import matplotlib.pyplot as plt
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import xglkit as xk
from xglkit import neural

name = "sentence-transformers/all-MiniLM-L6-v2"
tickets = {
    "Please refund my last payment": "billing",
    "The app crashes when I log in": "technical",
    "Why was my card charged twice?": "billing",
    "The page freezes with an error": "technical",
    "The invoice shows the wrong price": "billing",
    "My screen goes blank at startup": "technical",
    "I want my money back": "billing",
    "The program will not load": "technical",
}
X, y = list(tickets), list(tickets.values())

# %%
# As an embedder before a linear head, it reads each text once, and a refit takes milliseconds.
model = make_pipeline(neural.SentenceEmbedder(name), LogisticRegression(C=10))
embedded = xk.Session(X, model, labels={0: y[0], 1: y[1]})
print("From two labels:", embedded.state.predictions[2:].tolist())

# %%
# Fine-tuned, it goes through CAIPI like any model. A simulated user labels a ticket and strikes out
# the cited words that do not matter.
model = neural.NeuralClassifier(neural.HuggingFace(name), epochs=4)
strategy = xk.strategies.CAIPI("integrated-gradients")
tuned = xk.Session(X, model, strategy=strategy, labels=dict(enumerate(y[:4])))
user = xk.SimulatedOracle(y, relevant=["invoice", "price", "screen", "blank", "money", "load"])
xk.run(tuned, user, rounds=1, progress=False)
print(*tuned.state.feedback, sep="\n")

# %%
# LIME on the embedder, and integrated gradients on the fine-tuned transformer.
figure, axes = plt.subplots(1, 2, figsize=(10, 3), layout="constrained")
xk.plots.plot_explanation(embedded.explain("lime", rows=[6])[0], ax=axes[0])
xk.plots.plot_explanation(tuned.explain("integrated-gradients", rows=[6])[0], ax=axes[1])
plt.show()
