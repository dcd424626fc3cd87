"""The four kinds of component that plug into the loop.

Components keep no state between calls, and draw random numbers only from the generator that they
are given. That is what makes resume and undo exact.
"""

import inspect
from abc import ABC, abstractmethod
from typing import ClassVar, Literal

import numpy as np
from numpy.random import Generator

from xglkit._utils.records import UPDATE_GROUP
from xglkit.core.explanation import Explanation
from xglkit.core.query import Query
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.feedback.base import Feedback


class Component:
    """What the four interfaces share."""

    #: The entry-point group in which components of this kind are registered.
    group: ClassVar[str]
    #: The kinds of input that it works on, which `xglkit.testing` checks.
    data_types: ClassVar[tuple[str, ...]] = ("table", "array", "sparse", "text", "image")

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters.values()
        changed = [
            f"{each.name}={getattr(value, '__name__', None) or repr(value)}"
            for each in parameters
            if (value := getattr(self, each.name, each.default)) is not each.default
            and repr(value) != repr(each.default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"


class Strategy(Component, ABC):
    """Decides what to ask next.

    Examples
    --------
    >>> import xglkit as xk
    >>> class LastRow(xk.Strategy):
    ...     def propose(self, state, rng):
    ...         return xk.Query(rows=state.unlabelled[-1:])
    >>> xk.Session(["one", "two", "three"], strategy=LastRow()).ask().rows
    [2]
    """

    group = "xglkit.strategies"
    #: Whether it has anything to ask once every row is labelled.
    reviews: ClassVar[bool] = False

    @abstractmethod
    def propose(self, state: State, rng: Generator) -> Query | None:
        """Return the next query, or None if there is nothing to ask.

        Parameters
        ----------
        state : State
            It has at least one unlabelled row, unless the strategy `reviews`. Its model is None
            until two classes are known.
        rng : numpy.random.Generator
        """


class Explainer(Component, ABC):
    """Explains the model's predictions for single rows, or its behaviour over many.

    Attributes
    ----------
    scope : {"row", "regions", "findings"} or None
        What it returns: an explanation of each row asked for, regions that cover the rows, or a
        list of things worth a look. The workbench offers the explainers that state a scope.
    title : str
        Its name for a person. The default is its registered name.
    needs : tuple of str
        The optional methods of `Data` that it calls, such as "vary".
    """

    group = "xglkit.explainers"
    scope: ClassVar[Literal["row", "regions", "findings"] | None] = None
    title: ClassVar[str] = ""
    needs: ClassVar[tuple[str, ...]] = ()

    def suits(self, state: State) -> bool:
        """Tell whether it can explain this state's model and data."""
        return all(map(state.data.supports, self.needs))

    @abstractmethod
    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        """Return an explanation for each row, or for each region that these rows fall into.

        Parameters
        ----------
        state : State
            It has a model.
        rows : ndarray of int or None
            None stands for the whole pool.
        rng : numpy.random.Generator
        """


class Oracle(Component, ABC):
    """Answers queries: a person, or a simulation of one."""

    group = "xglkit.oracles"
    #: Whether it talks to a person on the terminal, where a progress bar would be in the way.
    interactive: ClassVar[bool] = False

    @abstractmethod
    def answer(self, state: State, query: Query, rng: Generator) -> list[Feedback]:
        """Return the feedback for one turn, or an empty list to end the run.

        Parameters
        ----------
        state : State
        query : Query
        rng : numpy.random.Generator
        """


class Update(Component, ABC):
    """Turns feedback into a change to the next fit.

    Attributes
    ----------
    kinds : tuple of type
        The kinds of feedback that this update acts on. A session refuses feedback that none of
        its updates handles.
    seed_key : str
        Sets its random numbers apart from other updates'. The default is the name of the class
        that first defines `apply`, and subclasses inherit it.
    """

    group = UPDATE_GROUP
    kinds: ClassVar[tuple[type[Feedback], ...]] = ()
    seed_key: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        if not cls.seed_key and "apply" in vars(cls):
            cls.seed_key = cls.__name__

    def handles(self, item: Feedback) -> bool:
        """Tell whether this update acts on a piece of feedback."""
        return isinstance(item, self.kinds)

    @abstractmethod
    def apply(
        self, recipe: Recipe, feedback: list[Feedback], state: State, rng: Generator
    ) -> Recipe:
        """Return the recipe as the feedback changes it.

        Parameters
        ----------
        recipe : Recipe
            As the updates before this one left it.
        feedback : list of Feedback
            All the feedback in force that this update handles, oldest first. It may be empty.
        state : State
            The state after the turn. Its model is not fitted yet, and is None. Here, in the
            feedback and in the recipe, a class that was renamed still has its first name.
        rng : numpy.random.Generator
            The same at every turn, so that earlier feedback keeps its effect.
        """
