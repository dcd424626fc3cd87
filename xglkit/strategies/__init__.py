"""Strategies: who picks the next row, and what is shown with it."""

from xglkit.strategies.activeml import ActiveML
from xglkit.strategies.auto import Auto
from xglkit.strategies.committee import QueryByCommittee
from xglkit.strategies.explained import CAIPI, XAL
from xglkit.strategies.human import XGL, Guided, HumanInitiated, XGLFigs, XGLRules, XGLTree
from xglkit.strategies.machine import MachineInitiated, Random
from xglkit.strategies.mixed import Mixed
from xglkit.strategies.review import Review
from xglkit.strategies.uncertainty import Density, Entropy, Margin, RankedBatch, Uncertainty

__all__ = [
    "CAIPI",
    "XAL",
    "XGL",
    "ActiveML",
    "Auto",
    "Density",
    "Entropy",
    "Guided",
    "HumanInitiated",
    "MachineInitiated",
    "Margin",
    "Mixed",
    "QueryByCommittee",
    "Random",
    "RankedBatch",
    "Review",
    "Uncertainty",
    "XGLFigs",
    "XGLRules",
    "XGLTree",
]
