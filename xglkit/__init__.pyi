from . import (
    bugs,
    data,
    datasets,
    experiments,
    explainers,
    oracles,
    plots,
    stopping,
    strategies,
    testing,
    updates,
)
from .core.errors import FitError, InputError, PluginError, SessionFileError, XglkitError
from .core.feedback import AuditLabel, Feedback, Irrelevant, Label, Relevant, RuleLabel, Skip
from .core.history import Turn
from .core.interfaces import Explainer, Oracle, Strategy, Update
from .core.query import Explanation, Query
from .core.recipe import Recipe
from .core.rules import Condition, Rule
from .core.state import State
from .experiments.comparison import compare
from .loop import run
from .oracles.simulated import SimulatedOracle
from .oracles.terminal import TerminalOracle
from .session import Session

__version__: str

__all__ = [
    "AuditLabel",
    "Condition",
    "Explainer",
    "Explanation",
    "Feedback",
    "FitError",
    "InputError",
    "Irrelevant",
    "Label",
    "Oracle",
    "PluginError",
    "Query",
    "Recipe",
    "Relevant",
    "Rule",
    "RuleLabel",
    "Session",
    "SessionFileError",
    "SimulatedOracle",
    "Skip",
    "State",
    "Strategy",
    "TerminalOracle",
    "Turn",
    "Update",
    "XglkitError",
    "bugs",
    "compare",
    "data",
    "datasets",
    "experiments",
    "explainers",
    "oracles",
    "plots",
    "run",
    "stopping",
    "strategies",
    "testing",
    "updates",
]
