"""Iterative deepening: the driver that plays and analyses."""

import itertools
from collections.abc import Iterator

from bellrook.hdl.rules.encoding import MATE
from bellrook.host.control.limits import Limits

from .context import Context
from .interface import Driver, Listener
from .root_search import RootSearch

MATE_SETTLING = 6
"""Plies beyond a mate's length for which a selective search goes on looking for a shorter one."""


class Deepening(Driver):
    """Searches each depth in turn, until the timer has had enough or a mate is settled."""

    def run(self, context: Context, on_depth: Listener) -> None:
        root, limits = context.root, context.limits
        forced = len(root.candidates(0)) == 1
        for depth, _ in zip(range(1, context.deepest + 1), self.steps(context), strict=False):
            context.depth = depth
            on_depth(context.report())
            score, line = root.lines[0]
            if context.timer.is_enough(depth, line[0], score, forced=forced):
                return
            if limits.depth is None and limits != Limits() and _mates_are_settled(context):
                return

    def steps(self, context: Context) -> Iterator[None]:
        """Yields as each depth is finished."""
        for depth in itertools.count(1):
            search = RootSearch(context, depth, context.split.chip_depth(depth))
            self.find_best_lines(context, search)
            yield

    def find_best_lines(self, context: Context, search: RootSearch) -> None:
        search.find_best_lines()


def _mates_are_settled(context: Context) -> bool:
    root = context.root
    longest = max(MATE - abs(score) for score, _ in root.lines[: root.wanted])
    certain = context.options.sees_every_mate or longest <= 2
    return longest + (0 if certain else MATE_SETTLING) <= context.depth
