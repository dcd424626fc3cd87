"""From a history to a model. The same history always gives the same model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from xglkit.core import models
from xglkit.core.data import Data
from xglkit.core.errors import FitError, InputError, PluginError, XglkitError
from xglkit.core.feedback import Feedback, RenameClass
from xglkit.core.history import History, Started
from xglkit.core.interfaces import Update
from xglkit.core.labels import check_classes
from xglkit.core.randomness import at_most, draw_seed, generator
from xglkit.core.recipe import Recipe
from xglkit.core.state import State

MOST_STAND_INS = 10_000
#: How many of a trained model's own predictions one answer outweighs.
ANSWER_WEIGHT = 5
#: Starting labels count as a model's training set if a refit on them agrees with it this often.
SAME_MODEL = 0.95


class Trainer:
    """Builds the state that a history leads to."""

    def __init__(self, data: Data, estimator: Any, updates: Sequence[Update], start: Started):
        self._data, self._updates, self.start = data, updates, start
        estimator = data.default_estimator() if estimator is None else data.adapt(estimator)
        self._estimator = models.prepare(estimator, draw_seed(generator(start.seed, "estimator")))
        self._brought = deepcopy(estimator) if models.is_fitted(estimator) else None
        self._last_fit: tuple[Recipe | None, Any] = (None, None)

    def state(self, history: History) -> State:
        """Fit the model, and check that it can predict."""
        lessons = (item.teaches or isinstance(item, RenameClass) for item in history.feedback)
        if self._brought is not None and not any(lessons):
            recipe = self._labelled(history)
            state = State(self._data, history, self._brought, recipe, refitted=False)
        else:
            recipe = self._recipe(history)
            with self._blaming_the_estimator():
                model = self._fit(recipe)
                refitted = model is None or model is not self._brought
                state = State(self._data, history, recipe.edit(model), recipe, refitted)
        if state.model is not None:
            with self._blaming_the_estimator():
                state.columns_at(self._data.sample)
        return state

    def _recipe(self, history: History) -> Recipe:
        recipe, scale = self._labelled(history), 1
        if self._brought is not None:
            known = map(history.present_name, np.asarray(self._brought.classes_).tolist())
            check_classes([*known, *history.classes])
            with self._blaming_the_estimator():
                if self._stand_ins is not None:
                    recipe, scale = self._with_stand_ins(recipe, history), ANSWER_WEIGHT
        recipe = self._updated(recipe, State(self._data, history))
        # Stand-ins end up weighing 1, so that they are regularised as the training set was.
        return replace(recipe, weights=recipe.weights * scale)

    def _fit(self, recipe: Recipe) -> Any:
        """Return the unedited model, without a refit if only edits or the like have changed."""
        if self._brought is not None and recipe.fits_like(self._first_recipe):
            return self._brought
        last, model = self._last_fit
        if last is None or not recipe.fits_like(last):
            model = recipe.fit()
            self._last_fit = (recipe, model)
        return model

    @cached_property
    def _first_recipe(self) -> Recipe:
        return self._recipe(History(self.start))

    def _labelled(self, history: History) -> Recipe:
        _ = history.classes  # refuses a mix of strings and numbers
        rows = np.array(sorted(history.labels), dtype=int)
        labels = np.array([history.labels[row] for row in rows.tolist()])
        return Recipe(self._data.take(rows), labels, np.ones(len(rows)), rows, self._estimator)

    def _updated(self, recipe: Recipe, state: State) -> Recipe:
        others = state.history.beyond_labels
        for item in others:
            self._check_handled(item)
        for update in self._updates:
            name = type(update).__name__
            # Labels are most of a long session, and xglkit's own updates have no use for them.
            is_own = type(update).__module__.startswith("xglkit.")
            handled = list(filter(update.handles, others if is_own else state.feedback))
            recipe = update.apply(recipe, handled, state, generator(self.start.seed, name))
            if not isinstance(recipe, Recipe):
                raise PluginError(f"{name}.apply must return a Recipe; got {recipe!r}.")
        return recipe

    def _check_handled(self, item: Feedback) -> None:
        if item.teaches and not any(update.handles(item) for update in self._updates):
            raise InputError(
                f"No update handles {item!r}, so it would change nothing. This session's updates "
                f"are {list(self._updates)}. Add to `updates` one whose `kinds` include "
                f"{type(item).__name__}."
            )

    def _with_stand_ins(self, recipe: Recipe, history: History) -> Recipe:
        """Keep what a trained model knew, by labelling the other rows with its predictions."""
        rows, predictions = cast(tuple[np.ndarray, np.ndarray], self._stand_ins)
        # An audited row keeps its stand-in, which is the model's own and gives nothing away.
        is_free = ~np.isin(rows, recipe.rows)
        rows, labels = rows[is_free], list(map(history.present_name, predictions[is_free].tolist()))
        return recipe.add(self._data.take(rows), labels, rows=rows, weights=1 / ANSWER_WEIGHT)

    @cached_property
    def _stand_ins(self) -> tuple[np.ndarray, np.ndarray] | None:
        history = History(self.start)
        sample = self._data.sample
        known = State(self._data, history, self._brought).predictions_at(sample)
        refit = self._labelled(history).fit()
        if refit is not None and set(refit.classes_) >= set(known.tolist()):
            again = State(self._data, history, refit).predictions_at(sample)
            # Class by class, or forgetting a rare class would pass for agreement.
            if all(
                np.mean(again[known == each] == each) >= SAME_MODEL for each in np.unique(known)
            ):
                return None
        rng = generator(self.start.seed, "stand-ins")
        share = MOST_STAND_INS // len(np.unique(known))
        by_class = [at_most(share, np.flatnonzero(known == each), rng) for each in np.unique(known)]
        chosen = np.sort(np.concatenate(by_class))
        return sample[chosen], known[chosen]

    @contextmanager
    def _blaming_the_estimator(self) -> Iterator[None]:
        try:
            yield
        except XglkitError:
            raise
        except Exception as error:
            name = type(models.split(self._estimator)[1]).__name__
            raise FitError(
                f"{name} failed on this data: {type(error).__name__}: {error}\n"
                "Nothing was recorded. A pipeline must take X as it is, with its own encoding and "
                "imputing. If the estimator needs more examples, give several labels at once. "
                "Or pass estimator=None for a default model."
            ) from error
