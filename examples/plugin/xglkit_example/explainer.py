"""A local explainer."""

import xglkit as xk


class Occlusion(xk.LocalExplainer):
    """Weigh each feature by how much less sure the model is when it alone varies."""

    needs = ("vary",)

    def explain_row(self, state, row, rng):
        found, seed, weights = state.predict([row]), rng.integers(2**32), {}
        column = found.columns[0]
        for feature in state.data.features_of(row):
            scores = state.learner.predict_proba(state.data.vary({row: [feature]}, 10, seed))
            weights[feature] = found.probabilities[0, column] - scores[:, column].mean()
        top = sorted(weights.items(), key=lambda item: -abs(item[1]))[:5]
        return xk.Explanation([row], found.labels[0], weights=dict(top))
