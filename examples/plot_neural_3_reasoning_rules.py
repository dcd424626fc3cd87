"""
Reasoning rules
===============

None of the labelled reviews has a negation, so the network takes "not good" for praise. Its heat
map shows why. One rule, written into the script, says how the words should count. This needs the
extra ``torch``.
"""

# %%
import matplotlib.pyplot as plt

import xglkit as xk
from xglkit import neural

subjects = ["the film", "the acting", "the plot", "the music"]
verdicts = {"good": "praise", "really great": "praise", "dull": "blame", "really bad": "blame"}
labelled = {f"{it} was {word}": label for it in subjects for word, label in verdicts.items()}
negated = [f"{it} was {words}" for it in subjects for words in ("not really good", "not good")]

network = neural.NeuralClassifier(neural.TextCNN, epochs=60)
session = xk.Session([*labelled, *negated], network, labels=dict(enumerate(labelled.values())))
[before] = session.explain("phrases", rows=[16])
print(before)

# %%
# The rule matches the unlabelled texts that have both words close together. They get its label at a
# low weight, and the loss draws up the interaction of the two words.
rule = neural.ReasoningRule("blame", increase=[("not", "good")], within=2)
print(session.tell([rule]))
[after] = session.explain("phrases", rows=[16])
print(after)

# %%
# Blue speaks for the predicted class, and orange against it.
figure, axes = plt.subplots(1, 2, figsize=(10, 2.8), layout="constrained")
xk.plots.plot_heat_map(before, ax=axes[0])
xk.plots.plot_heat_map(after, ax=axes[1])
plt.show()
