"""The driver that plays at a chosen rating: it looks only so far, and settles for less.

Neither depends on the device's speed. So a rating is as strong on every device of a preset, and
with a seed it plays the same moves on each, unless the clock runs out first.
"""

from itertools import pairwise
from random import Random
from typing import NamedTuple

import chess

from bellrook.host.tables.tablebases import DECISIVE

from .context import Context
from .interface import Driver, Listener
from .root_search import RootSearch


class Level(NamedTuple):
    """``slack_cp`` is the mean of what a move may fall short of the best by.

    The fraction in ``depth`` is the share of moves that are searched a ply deeper.
    """

    elo: int
    depth: float
    slack_cp: float


LEVELS = (
    Level(1000, 1.65, 99),
    Level(1350, 2.5, 78),
    Level(1700, 4.15, 46),
    Level(2000, 7.0, 14),
    Level(2400, 15.2, 0),
)
"""scripts/measure_elo.py measures these, and docs/strength.md has the results."""

LOWEST_ELO, HIGHEST_ELO = LEVELS[0].elo, LEVELS[-1].elo


def level_of(elo: int) -> Level:
    """On the straight line between the two nearest levels."""
    low, high = next(pair for pair in pairwise(LEVELS) if elo <= pair[1].elo)
    share = (elo - low.elo) / (high.elo - low.elo)
    return Level(
        elo,
        low.depth + share * (high.depth - low.depth),
        low.slack_cp + share * (high.slack_cp - low.slack_cp),
    )


def luck_at(board: chess.Board, seed: int | None) -> Random:
    """With a seed, it is the same whenever the game reaches this position at this move."""
    return Random(None if seed is None else f"{seed} {board.fen()}")


class Handicap(Driver):
    """Finds the best score at its level's depth, and then any move that comes near enough."""

    def run(self, context: Context, on_depth: Listener) -> None:
        assert context.options.elo is not None
        level = level_of(context.options.elo)
        luck = luck_at(context.path.board, context.options.seed)
        context.is_timed = False  # Nothing may adapt itself to the device's speed.
        deepest = min(int(level.depth + luck.random()), context.deepest)
        for depth in range(1, deepest + 1):
            # As one job, a depth gains nothing from a device's other cores.
            RootSearch(context, depth, depth).find_best_lines()
            score, line = context.root.lines[0]
            last = depth == deepest or context.timer.is_enough(depth, line[0], score, forced=False)
            if last:
                _settle(context, depth, round(level.slack_cp * luck.expovariate(1)), luck)
            context.depth = depth
            on_depth(context.report())
            if last:
                return


def _settle(context: Context, depth: int, slack_cp: int, luck: Random) -> None:
    """Chooses evenly among the moves within the slack. A mate that it has seen, it plays."""
    best_score, best_line = context.root.lines[0]
    if not slack_cp or abs(best_score) >= DECISIVE:
        return
    search, moves = RootSearch(context, depth, depth - 1), sorted(context.root.candidates(0))
    for move in luck.sample(moves, len(moves)):
        if move[0] == best_line[0] or search.prefer(move, best_score - slack_cp):
            return
