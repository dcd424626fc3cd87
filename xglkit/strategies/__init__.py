"""Strategies: who picks the next row, and what is shown with it."""

from xglkit.strategies.activeml import ActiveML
from xglkit.strategies.auto import Auto
from xglkit.strategies.committee import QueryByCommittee
from xglkit.strategies.human import XGL, Guided, HumanInitiated, XGLRules, XGLTree
from xglkit.strategies.machine import XAL, Density, MachineInitiated, Random, Uncertainty
from xglkit.strategies.mixed import Mixed
from xglkit.strategies.review import Review

__all__ = [
    "XAL",
    "XGL",
    "ActiveML",
    "Auto",
    "Density",
    "Guided",
    "HumanInitiated",
    "MachineInitiated",
    "Mixed",
    "QueryByCommittee",
    "Random",
    "Review",
    "Uncertainty",
    "XGLRules",
    "XGLTree",
]
