"""
Find a shortcut, remove it, and prove the fix
=============================================

A model was trained on the Wisconsin breast cancer data with a planted column that gives the class
away. In the test set that column is random. The engineer here is simulated.
"""

# %%
import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import xglkit as xk

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
train, _ = xk.bugs.decoy_column(X_train, y_train)
test, _ = xk.bugs.decoy_column(X_test, y_test, strength=0)


def fit(X):
    """Train the engineer's pipeline."""
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y_train)


model = fit(train)
session = xk.Session(train, model, labels=y_train, strategy="review")
print(*session.ask().explanations[:3], sep="\n")

# %%
# The simulated engineer knows that only the first 30 columns are measurements.
xk.run(session, xk.SimulatedOracle(y_train, relevant=range(30)), rounds=1, progress=False)
report = xk.report(session, test, y_test)
report  # noqa: B018

# %%
# The fixed model does as well as one that never saw the column.
scores = report.scores.loc["accuracy"].to_dict()
scores["never saw it"] = fit(X_train).score(X_test, y_test)
figure, ax = plt.subplots(figsize=(6, 2), layout="constrained")
ax.bar_label(ax.barh(list(scores), list(scores.values())), fmt="%.3f", padding=3)
ax.set(xlabel="Test accuracy", xlim=(0, 1.1))
ax.invert_yaxis()
plt.show()

# %%
# From now on, the feedback is a test that any model must pass.
print(xk.check(session, model, test))
print(xk.check(session, session.model, test))
