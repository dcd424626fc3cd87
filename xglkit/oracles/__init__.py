"""Oracles: a simulated user, and a person at a prompt."""

from xglkit.oracles.engineer import SimulatedEngineer
from xglkit.oracles.fair import FairOracle
from xglkit.oracles.simulated import SimulatedOracle
from xglkit.oracles.terminal import TerminalOracle

__all__ = ["FairOracle", "SimulatedEngineer", "SimulatedOracle", "TerminalOracle"]
