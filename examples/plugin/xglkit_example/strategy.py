"""A strategy."""

from sklearn.metrics import pairwise_distances_argmin_min

import xglkit as xk


class Farthest(xk.Strategy):
    """Ask about the row that is farthest from every labelled one."""

    def propose(self, state, rng):
        if not state.labels:
            return xk.Query(rows=[rng.choice(state.unlabelled)])
        pool, known = state.data.vectors[state.unlabelled], state.data.vectors[list(state.labels)]
        _, distances = pairwise_distances_argmin_min(pool, known)
        return xk.Query(rows=[state.unlabelled[distances.argmax()]])
