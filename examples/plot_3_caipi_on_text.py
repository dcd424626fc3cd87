"""
CAIPI on text
=============

All the technical tickets in this made-up training set came through one web form, which signs them.
The model learns the signature. Here the corrections are written into the script.
"""

# %%
import matplotlib.pyplot as plt
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import xglkit as xk

labelled = {
    "Please refund the double charge on my card": "billing",
    "My invoice shows the wrong amount": "billing",
    "I need a refund for last month": "billing",
    "The app shows an error at login. Sent via webform": "technical",
    "Export makes the app crash. Sent via webform": "technical",
    "A crash after the update. Sent via webform": "technical",
}
texts = [*labelled, "Can I get a refund? Sent via webform", "Blank screen and then a crash"]
pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=30))
session = xk.Session(texts, pipeline, labels=dict(enumerate(labelled.values())))

[before] = session.explain("lime", rows=[6])
before  # noqa: B018

# %%
# A correction of one row adds copies of it without the words. The originals still have them, so the
# shortcut is only weakened. Here the words never matter, and it is better to say that. A preview
# shows the effect of each before anything is recorded.
signature = ["sent", "via", "webform"]
print("In one row:", session.preview([xk.Irrelevant(signature, row=3)]))
print("Everywhere:", session.preview([xk.Irrelevant(signature)]))
session.tell([xk.Irrelevant(signature)])

[after] = session.explain("lime", rows=[6])
figure, axes = plt.subplots(1, 2, figsize=(10, 3), layout="constrained")
xk.plots.plot_explanation(before, ax=axes[0])
xk.plots.plot_explanation(after, ax=axes[1])
plt.show()
