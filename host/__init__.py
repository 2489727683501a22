"""Bellrook's public Python interface, which docs/python.md describes. All else is internal."""

from bellrook.hdl.errors import ChipError
from bellrook.hdl.wire import DeviceInfo

from .engine import Engine, open_device
from .results import Analysis, Evaluation, Line, Perft, Score

__all__ = [
    "Analysis",
    "ChipError",
    "DeviceInfo",
    "Engine",
    "Evaluation",
    "Line",
    "Perft",
    "Score",
    "open_device",
]
