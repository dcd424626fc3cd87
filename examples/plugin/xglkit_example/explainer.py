"""An explainer."""

import xglkit as xk


class Occlusion(xk.Explainer):
    """Weigh each feature by how much less sure the model is when it alone varies."""

    def explain(self, state, rows, rng):
        found, seed = [], rng.integers(2**32)
        for row in rows:
            column, weights = state.predicted_columns[row], {}
            for feature in state.data.features_of(row):
                scores = state.learner.predict_proba(state.data.vary({row: [feature]}, 10, seed))
                weights[feature] = state.probabilities[row, column] - scores[:, column].mean()
            top = sorted(weights.items(), key=lambda item: -abs(item[1]))[:5]
            found.append(xk.Explanation([row], state.predictions[row], weights=dict(top)))
        return found
