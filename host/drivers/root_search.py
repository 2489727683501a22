"""Alpha-beta at the root, one depth at a time, for the drivers that are built on it."""

from collections.abc import Callable
from functools import partial

from bellrook.hdl.rules.encoding import INFINITY, MAX_STATIC
from bellrook.hdl.spec.techniques import Technique
from bellrook.host.scheduling.scheduler import LimitReachedError
from bellrook.host.scheduling.worker import Result
from bellrook.host.search.variation import UNSHOWN_MATE
from bellrook.host.tables.packed_move import PackedMove, unpacked
from bellrook.host.tables.tablebases import DECISIVE

from .context import Context

ASPIRATION_DEPTH = 5
ASPIRATION_WIDTH = 25
WIDEST_ASPIRATION = 700
"""From this depth, a window reaches so many centipawns each way, and triples up to the widest."""

PARALLEL_FOLLOWING_DEPTH = 5

FALLBACK_DEPTH = 3


class RootSearch:
    """A search to ``depth``, of which the chip does the last ``chip_depth`` plies.

    It gives each better line to ``context.root`` as soon as it is found. A line's ``rank`` is its
    place among the best, from 0.
    """

    def __init__(self, context: Context, depth: int, chip_depth: int) -> None:
        self._context, self._root, self._depth = context, context.root, depth
        self._whole_on_chip = chip_depth >= depth and self._root.is_plain and not context.tablebases
        self._chip_depth = min(chip_depth, depth - 1)
        context.tree.start(depth, self._chip_depth)

    def find_best_lines(self) -> None:
        """Gives each of the lines that are wanted an exact score and its continuation."""
        root = self._root
        if self._whole_on_chip and self._search_on_chip():
            return
        for rank in range(root.wanted):
            self._follow(rank, self._aspire(rank, partial(self.search, rank)))
            root.settle(rank + 1)

    def _search_on_chip(self) -> bool:
        """Returns whether there was a move. A chip gives none where it sees a draw by rule.

        A narrow window is quicker, but yields nothing if it is cut short. On a clock that is rare.
        """
        context = self._context
        if context.limits.clock:
            score, line = self._aspire(0, self._search_whole)
        else:
            score, line = self._search_whole(-INFINITY, INFINITY)
        if line:
            self._chip_depth = self._depth
            context.tree.note_exact(score, self._depth)
            self._adopt(0, INFINITY, (score, line))
            self._follow(0, (score, line))
            self._root.settle(1)
        return bool(line)

    def _search_whole(self, alpha: int, beta: int) -> Result:
        worker = self._context.worker
        score, line = worker.search_whole(self._context.path, self._depth, alpha, beta)
        if score is None:
            if worker.in_overtime:
                return 0, ()
            # With a table the last best move was tried first. Any other is better, unless both may
            # have failed low.
            last_score = self._root.lines[0][0]
            is_better = Technique.TABLE in worker.techniques and alpha == -INFINITY
            if line and is_better and abs(last_score) < DECISIVE:
                self._root.adopt(0, (last_score, line), self._depth - 1)
            raise LimitReachedError
        if line and score >= beta:
            self._adopt(0, beta, (score, line))
        return score, line

    def search(self, rank: int, alpha: int, beta: int) -> Result:
        """The best of the moves that no better line has."""
        return self._search(self._root.candidates(rank), rank, alpha, beta)

    def prefer(self, move: tuple[PackedMove, int], least_score: int) -> bool:
        """Puts one of the root's candidates first, if it scores so much."""
        result = self._test([move], least_score - 1, INFINITY)
        if result[0] >= least_score:
            self._adopt(0, INFINITY, result)
            self._root.drop_better_lines()
            self._follow(0, result)
        return result[0] >= least_score

    def test(self, moves: list[tuple[PackedMove, int]], bar: int) -> Result:
        """Whether any of the moves scores ``bar`` or more. The root hears nothing of it."""
        return self._test(moves, bar - 1, bar)

    def _test(self, moves: list[tuple[PackedMove, int]], alpha: int, beta: int) -> Result:
        context = self._context
        return context.tree.search_root(
            context.path, moves, self._depth, alpha, beta, lambda _: None, lambda *_: None
        )

    def test_all(self, rank: int, bar: int) -> Result:
        """The same of all the moves that no better line has."""
        context = self._context
        if self._whole_on_chip:
            score, line = context.worker.search_whole(context.path, self._depth, bar - 1, bar)
            if score is None:
                raise LimitReachedError
            if line or score < bar:
                return score, line
        return self.test(self._root.candidates(rank), bar)

    def lead_with(self, rank: int, bound: Result) -> None:
        """Takes a move that has passed a test. Its bound may not be shown as a mate."""
        score = max(-UNSHOWN_MATE, min(bound[0], UNSHOWN_MATE))
        self._root.adopt(rank, (score, bound[1]), self._depth)

    def accept(self, rank: int, result: Result) -> None:
        """Makes it line ``rank`` of this depth, with its continuation."""
        self._adopt(rank, INFINITY, result)
        self._follow(rank, self._root.lines[rank])
        self._root.settle(rank + 1)

    def _search(
        self, moves: list[tuple[PackedMove, int]], rank: int, alpha: int, beta: int
    ) -> Result:
        context, depth = self._context, self._depth

        def on_move(move: PackedMove, index: int) -> None:
            context.on_move(depth, unpacked(move), rank + index + 1)

        on_best = partial(self._adopt, rank, beta)
        return context.tree.search_root(context.path, moves, depth, alpha, beta, on_best, on_move)

    def _aspire(self, rank: int, search: Callable[[int, int], Result]) -> Result:
        """Searches near the line's last score, and further out each time that proves wrong."""
        alpha, beta, width = -INFINITY, INFINITY, ASPIRATION_WIDTH
        if self._context.options.aspiration and self._depth >= ASPIRATION_DEPTH:
            score = self._root.lines[rank][0]
            if abs(score) < DECISIVE:
                alpha, beta = score - width, score + width
        while True:
            score, line = search(alpha, beta)
            if alpha < score < beta:
                return score, line
            width *= 3
            far = width > WIDEST_ASPIRATION or abs(score) >= DECISIVE
            if score <= alpha:
                alpha = -INFINITY if far else score - width
            else:
                beta = INFINITY if far else score + width

    def _adopt(self, rank: int, beta: int, result: Result) -> None:
        """Takes a better move at once, as the search may end at any moment."""
        context, (score, line) = self._context, result
        context.seldepth = context.tree.seldepth
        if score >= beta:  # Only a bound, which may not be shown as a mate.
            result = beta, line
        elif abs(score) >= MAX_STATIC:
            result = context.extender.follow(result, self._chip_depth - 1, 0)
        if context.limits.nodes and context.worker.in_teams and abs(score) < DECISIVE:
            # Once the nodes are spent, a move that the store has lost cannot be searched for.
            result = context.extender.follow(result, self._depth - len(line), 2 * self._depth)
        self._root.adopt(rank, result, self._depth)

    def _follow(self, rank: int, result: Result) -> None:
        """Completes a depth's line. That of a mate is complete already."""
        if abs(result[0]) >= DECISIVE:
            return
        context, depth = self._context, self._chip_depth
        if context.tree.sizes:  # Another core has the line in its table, so it is searched anew.
            depth = min(context.depth + 2 - len(result[1]), PARALLEL_FOLLOWING_DEPTH)
        last = self._depth == context.deepest
        most_jobs = 2 * depth if last else context.jobs_for_line(2 * depth)
        self._root.adopt(rank, context.extender.follow(result, depth - 1, most_jobs), self._depth)


def search_for_fallback(context: Context, depth: int = FALLBACK_DEPTH) -> None:
    """Finds a move to answer with, for a driver whose first answer may be long in coming."""
    for each in range(1, min(depth, FALLBACK_DEPTH) + 1):
        RootSearch(context, each, each - 1).find_best_lines()
