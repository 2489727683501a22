"""Tests any design that has the ports of a block, under cocotb. See docs/testbench.md"""

from .checks import check_evaluator, check_move_generator
from .drivers import Monitor, PositionDriver, start
from .positions import chess960_boards, rich_boards
from .runner import simulate
from .scoreboard import MismatchError, check_moves, check_score

__all__ = [
    "MismatchError",
    "Monitor",
    "PositionDriver",
    "check_evaluator",
    "check_move_generator",
    "check_moves",
    "check_score",
    "chess960_boards",
    "rich_boards",
    "simulate",
    "start",
]
