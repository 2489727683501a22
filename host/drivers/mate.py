"""The driver that proves the shortest mate, or that there is none."""

from bellrook.hdl.rules.encoding import INFINITY, MATE

from .context import Context
from .interface import Driver, Listener
from .root_search import RootSearch, search_for_fallback


class MateProver(Driver):
    """Tries each length in turn, with a window in which no longer mate counts."""

    def run(self, context: Context, on_depth: Listener) -> None:
        assert context.limits.mate is not None
        wanted, split = context.root.wanted, context.split
        deepest = min(2 * context.limits.mate - 1, context.deepest)
        search_for_fallback(context, deepest)
        found = 0
        for depth in range(1, deepest + 1, 2):
            attempt, mate = RootSearch(context, depth, split.chip_depth(depth)), MATE - depth
            while found < wanted and attempt.search(found, mate - 1, INFINITY)[0] >= mate:
                found += 1
            context.root.settle(wanted)
            context.depth = depth
            if not found:
                context.no_mate_within = (depth + 1) // 2
            on_depth(context.report())
            if found == wanted:
                return
