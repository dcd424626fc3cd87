from . import (
    bugs,
    data,
    datasets,
    experiments,
    explainers,
    neural,
    oracles,
    plots,
    stopping,
    strategies,
    testing,
    updates,
)
from .core.advice import ConstrainSign, Dismiss, RateExample, SameMeaning, ScaleWeight, ShiftWeight
from .core.errors import FitError, InputError, PluginError, SessionFileError, XglkitError
from .core.feedback import (
    AddClass,
    AuditLabel,
    ConfirmedLabel,
    ConfirmPage,
    Feedback,
    Irrelevant,
    Label,
    Relevant,
    RenameClass,
    RuleLabel,
    Skip,
)
from .core.history import Turn
from .core.interfaces import Explainer, Oracle, Strategy, Update
from .core.pages import confirm_page
from .core.query import Explanation, Query
from .core.recipe import Recipe
from .core.rules import Condition, Rule
from .core.state import State
from .experiments.comparison import compare
from .exports import export
from .loop import run
from .oracles.fair import FairOracle
from .oracles.simulated import SimulatedOracle
from .oracles.terminal import TerminalOracle
from .proof.checking import Checks, check
from .proof.report import FixReport, report
from .proof.saved import replay
from .session import Session
from .web.server import serve

__version__: str

__all__ = [
    "AddClass",
    "AuditLabel",
    "Checks",
    "Condition",
    "ConfirmPage",
    "ConfirmedLabel",
    "ConstrainSign",
    "Dismiss",
    "Explainer",
    "Explanation",
    "FairOracle",
    "Feedback",
    "FitError",
    "FixReport",
    "InputError",
    "Irrelevant",
    "Label",
    "Oracle",
    "PluginError",
    "Query",
    "RateExample",
    "Recipe",
    "Relevant",
    "RenameClass",
    "Rule",
    "RuleLabel",
    "SameMeaning",
    "ScaleWeight",
    "Session",
    "SessionFileError",
    "ShiftWeight",
    "SimulatedOracle",
    "Skip",
    "State",
    "Strategy",
    "TerminalOracle",
    "Turn",
    "Update",
    "XglkitError",
    "bugs",
    "check",
    "compare",
    "confirm_page",
    "data",
    "datasets",
    "experiments",
    "explainers",
    "export",
    "neural",
    "oracles",
    "plots",
    "replay",
    "report",
    "run",
    "serve",
    "stopping",
    "strategies",
    "testing",
    "updates",
]
