"""The moves of one position in the host's tree, and how far their search has got."""

from collections import deque
from collections.abc import Callable, Iterable

from bellrook.hdl.rules.encoding import INFINITY
from bellrook.host.scheduling.path import SearchPath
from bellrook.host.scheduling.scheduler import DOUBTFUL, LIKELY, WAIT, Step
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.packed_move import PackedMove

Moves = Iterable[tuple[PackedMove, int]]
"""Each with its group, as ``Ordering`` gives them."""

ENOUGH_FAILURES = 3
"""Once so many moves have failed to refute a position, it is unlikely that any will."""

WIDEST_GUESS, GUESS_MARGIN = 150, 10
"""In a window this narrow, the eldest is expected to score no less than this below its middle."""


class SplitPoint:
    """On several cores the younger ones wait for the eldest, unless it is expected to fail.

    This is the rule Young Brothers Wait. ``attempt`` searches a move from a path that ends here,
    given how many came before it. ``futility_value`` is the most that a quiet move could score, if
    that makes it futile. ``failed_before`` says that no move refuted the position last time.
    """

    futility_value: int | None = None
    reduces = extends = singular = failed_before = False
    on_best: Callable[[Result], None] | None = None

    def __init__(
        self,
        path: SearchPath,
        moves: Moves,
        depth: int,
        alpha: int,
        beta: int,
        attempt: Callable[["SplitPoint", SearchPath, int, PackedMove, int], Step],
    ) -> None:
        self.path, self.depth, self.alpha, self.beta = path, depth, alpha, beta
        self.pv_node = beta - alpha > 1
        self.best: Result = -INFINITY, ()
        self.refuted = False
        self.failed: list[PackedMove] = []
        self._moves, self._attempt = enumerate(moves), attempt
        self._finished, self._exhausted = 0, False
        self._deferred: deque[tuple[int, PackedMove, int, int]] = deque()

    async def search_in_turn(self) -> None:
        for tried, (move, group) in self._moves:
            await self._attempt(self, self.path, tried, move, group)
            if self.refuted:
                break

    def next_step(self) -> Step | None:
        while self._finished and self._deferred:
            tried, move, group, most = self._deferred.popleft()
            if most > self.alpha:
                return self._apart(tried, move, group)
            self.take(most, (move,))
        for tried, (move, group) in self._moves:
            return self._apart(tried, move, group)
        self._exhausted = True
        return None

    async def _apart(self, tried: int, move: PackedMove, group: int) -> None:
        path = self.path.clone()
        await self._attempt(self, path, tried, move, group)
        self.path.work += path.work

    def need(self) -> int:
        if self._exhausted and not (self._finished and self._deferred):
            return WAIT
        if self.pv_node:
            narrow = self.beta - self.alpha <= WIDEST_GUESS
            return LIKELY if self._finished else DOUBTFUL if narrow else WAIT
        if self._finished >= (1 if self.failed_before else ENOUGH_FAILURES):
            return LIKELY
        return DOUBTFUL if self._finished or self.failed_before else WAIT

    def guess(self, tried: int) -> int | None:
        """A bound for a move that starts before the eldest has set one. Its verdict must wait."""
        if self.pv_node and tried and not self._finished:
            return max((self.alpha + self.beta) // 2 - GUESS_MARGIN, self.alpha)
        return None

    def defer(self, tried: int, move: PackedMove, group: int, most: int) -> None:
        """The move scores ``most`` at most. It is searched again if alpha turns out to be less."""
        self._deferred.append((tried, move, group, most))

    def take(self, score: int, line: tuple[PackedMove, ...]) -> None:
        """Hears a move's score, and the line that starts with it."""
        self._finished += 1
        if score > self.alpha:
            self.alpha, self.best, self.refuted = score, (score, line), score >= self.beta
            if self.on_best:
                self.on_best(self.best)
        elif score > self.best[0]:
            self.best = score, ()
