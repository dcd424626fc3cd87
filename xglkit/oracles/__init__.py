"""Oracles: a simulated user, and a person at a prompt."""

from xglkit.oracles.simulated import SimulatedOracle
from xglkit.oracles.terminal import TerminalOracle

__all__ = ["SimulatedOracle", "TerminalOracle"]
