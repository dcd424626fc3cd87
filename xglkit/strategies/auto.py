"""The default strategy."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np
from numpy.random import Generator

from xglkit.core.errors import check_count
from xglkit.core.feedback import Label
from xglkit.core.history import Turn
from xglkit.core.interfaces import Explainer, Strategy
from xglkit.core.plugins import load, resolve
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.strategies.diversity import cold_start
from xglkit.strategies.paging import Survey

#: The least and the greatest share of a page that goes to scouts.
SCOUTS = (0.1, 0.8)
#: A page is quiet if no more than this share of it is wrong.
QUIET = 0.1
#: How many rows in a row the oracle picks for itself, before the next page.
N_PICKS = 3


class Auto(Strategy):
    """Show pages of rows with their predictions, for the oracle to confirm or correct.

    A page costs one action, and one more for each mistake on it. Some of its rows are those that
    settle the most doubt for that cost. The others are scouts, from dense places far from any
    label, where the model may be sure and wrong. The kind that has been finding more mistakes gets
    more of the page. After a page with hardly a mistake, the regions of a global explanation come
    with the next one, for an oracle who knows where to look.

    Until there is a model, it offers varied rows one at a time.

    Parameters
    ----------
    page_size : int, default=10
    explainer : str or Explainer, optional
        Explains the first row of each page, so that a column that should not matter is seen. The
        default is a quick LIME for tables, and none for other data.
    overview : str or Explainer, default="tree"
        The global explainer.

    Examples
    --------
    >>> import xglkit as xk
    >>> X, y = xk.datasets.make_grid()
    >>> session = xk.Session(X, strategy=Auto(page_size=5), labels={0: 1, 500: 0})
    >>> page = session.ask().page
    >>> _ = session.tell(xk.confirm_page(page, {row: y[row] for row in page}))
    >>> len(session.labels)
    7
    """

    def __init__(
        self,
        page_size: int = 10,
        *,
        explainer: str | Explainer | None = None,
        overview: str | Explainer = "tree",
    ):
        self.page_size = check_count("page_size", page_size)
        self.explainer = None if explainer is None else resolve(explainer, Explainer)
        self.overview = resolve(overview, Explainer)

    def propose(self, state: State, rng: Generator) -> Query:
        if state.model is None:
            return cold_start(state, 1, rng)
        rows = self._rows(state, rng)
        explainer = self.explainer or _explainer_of_columns(state)
        query = Query(
            rows,
            explainer.explain(state, np.array(rows[:1]), rng) if explainer else [],
            "The model is unsure of these rows, or has seen nothing like them.",
            page=dict(zip(rows, state.predictions[rows].tolist(), strict=True)),
        )
        if not _is_oracles_turn(state):
            return query
        return replace(
            query,
            explanations=[*query.explanations, *self.overview.explain(state, None, rng)],
            reason="The last page had hardly a mistake. Look for a region that the model gets "
            "wrong, or go on with the next page.",
        )

    def _rows(self, state: State, rng: Generator) -> list[int]:
        is_scout = _layout(min(self.page_size, len(state.unlabelled)), self._share_of_scouts(state))
        survey, rows = Survey(state, rng), np.empty(len(is_scout), dtype=int)
        rows[is_scout] = survey.scouts(is_scout.sum())
        rows[~is_scout] = survey.doubts((~is_scout).sum(), self.page_size)
        return rows.tolist()

    def _share_of_scouts(self, state: State) -> float:
        """Go through the pages so far, and share the next by how often each kind was wrong."""
        # Doubted rows first, then scouts. Each starts as if one in four had been a mistake.
        n_wrong, n_seen, share = np.ones(2), np.full(2, 4), 0.5
        for turn in state.turns:
            if verdicts := list(_verdicts(state, turn)):
                assert turn.query is not None
                is_scout = _layout(len(turn.query.page), share)
                for position, is_wrong in verdicts:
                    n_wrong[int(is_scout[position])] += is_wrong
                    n_seen[int(is_scout[position])] += 1
                claims = (n_wrong / n_seen) ** 2
                share = float(np.clip(claims[1] / claims.sum(), *SCOUTS))
        return share


def _layout(n_rows: int, share: float) -> np.ndarray:
    """Return which places go to scouts. They are spread out, so any first few are a fair page."""
    return np.diff(np.round(np.arange(n_rows + 1) * share)) > 0


def _verdicts(state: State, turn: Turn) -> Iterator[tuple[int, bool]]:
    """Yield the place of each row of a turn's page that was labelled, and whether it was wrong."""
    given = {item.row: item.label for item in turn.feedback if isinstance(item, Label)}
    for position, (row, shown) in enumerate(turn.query.page.items() if turn.query else ()):
        if row in given:
            yield position, given[row] != state.history.present_name(shown, turn.id)


def _is_oracles_turn(state: State) -> bool:
    """Tell whether the last page was quiet, and the oracle has not had all its picks since."""

    def is_pick(turn: Turn) -> bool:
        return bool(turn.query and turn.query.regions) and len(list(_verdicts(state, turn))) < 2

    n_picks = len(list(takewhile(is_pick, reversed(state.turns))))
    if n_picks or not state.turns:
        return 0 < n_picks < N_PICKS
    last = state.turns[-1]
    wrong = [is_wrong for _, is_wrong in _verdicts(state, last)]
    # Someone who has just passed the regions over is not shown them again at once.
    passed_over = bool(last.query and last.query.regions)
    return len(wrong) > 1 and np.mean(wrong).item() <= QUIET and not passed_over


def _explainer_of_columns(state: State) -> Explainer | None:
    if not set(state.data.columns) & set(state.data.kinds):
        return None
    return load("lime", Explainer)(n_features=3, n_samples=500)  # type: ignore[call-arg]
