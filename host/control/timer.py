"""Time management: how long a move may take, and whether another depth is worth starting."""

import math
import time
from collections.abc import Callable

from .limits import Clock, Control, Limits

MOVES_AHEAD = 22
"""A clock is shared out as if this many moves were left, unless the time control is nearer."""

MOVES_IN_RESERVE = 60
"""Where even an instant move costs time, enough is kept back for this many."""

OVERRUN = 3.5
"""How many times its share a move may take to finish a depth."""

PATIENCE = 1.1, 0.85, 0.7, 0.6, 0.5
"""No depth starts after this part of the share, by the depths that the best move has lasted."""

WORRYING_LOSS = 25
WORRY = 1.5
"""A score that falls by so many centipawns in one depth earns so many times the patience."""

EARLY_SHARE = 0.25
"""A depth that ends before this part of the share will not be the last."""

ONLY_MOVE_DEPTH = 4
"""Enough to give a forced move a score, and a reply to ponder on."""

ROUND_TRIPS = 5
"""What setting the root and cancelling the last job take."""


def allot(clock: Clock, latency_s: float = 0.0) -> tuple[float, float]:
    """The seconds that this move should take, and those that it must not pass."""
    overhead_s, link_s = max(clock.overhead_s, 0.0), ROUND_TRIPS * latency_s
    lag_s = overhead_s if clock.lag_s is None else min(clock.lag_s, overhead_s)
    usable_s = clock.remaining_s - overhead_s - link_s
    if not usable_s > 0:
        return 0.0, 0.0
    moves = min(max(clock.moves_to_go or 0, 0) or MOVES_AHEAD, MOVES_AHEAD)
    gain_s = max(clock.increment_s, 0.0) - lag_s - link_s
    to_come_s = gain_s * (moves - 1 if gain_s > 0 or clock.moves_to_go else MOVES_IN_RESERVE)
    share_s = max(usable_s + to_come_s, usable_s / 8) / moves
    # The increment is paid only after the move, so it is never a reason to empty the clock.
    most_s = min(OVERRUN * share_s, usable_s * (0.8 if moves == 1 else 0.5))
    return min(share_s, most_s), most_s


class Timer:
    """Runs from when it is made; or, after pondering, from the ponder hit."""

    def __init__(
        self,
        limits: Limits,
        control: Control,
        latency_s: float = 0.0,
        now_s: Callable[[], float] | None = None,
    ) -> None:
        self._control, self._now_s = control, now_s or time.monotonic
        self._started_s = self._now_s()
        self._share_s, self._most_s = math.inf, math.inf
        if limits.clock:
            self._share_s, self._most_s = allot(limits.clock, latency_s)
        if limits.time_s is not None:
            self._most_s = min(self._most_s, limits.time_s)
        self._last: tuple[int, int] | None = None
        self._lasted = 0
        self._hit_after_s: float | None = None

    @property
    def planned_s(self) -> float:
        return min(self._share_s, self._most_s)

    def elapsed_s(self) -> float:
        """Pondering included."""
        return self._now_s() - self._started_s

    def _pondered_s(self) -> float:
        """The hit is timed by the wall clock, which need not be the device's."""
        if self._hit_after_s is None and (hit_s := self._control.hit_s) is not None:
            self._hit_after_s = max(self.elapsed_s() - (time.monotonic() - hit_s), 0.0)
        return self._hit_after_s or 0.0

    def must_stop(self) -> bool:
        if self._control.is_stopped():
            return True
        if self._control.pondering:
            return False
        # After a long ponder a depth takes far more than a share, so it is not waited for.
        pondered_s = self._pondered_s()
        most_s = self.planned_s if pondered_s > self._share_s else self._most_s
        return self.elapsed_s() - pondered_s >= most_s

    def is_early(self) -> bool:
        """Whether a clock is running, and leaves ample time for another depth."""
        on_clock = self._share_s < math.inf and not self._control.pondering
        return on_clock and self.elapsed_s() < EARLY_SHARE * self.planned_s

    def is_enough(self, depth: int, move: int, score: int, *, forced: bool) -> bool:
        """Hears of each finished depth, and says whether to save the rest of the clock."""
        last_move, last_score = self._last or (move, score)
        self._last, self._lasted = (move, score), self._lasted + 1 if move == last_move else 0
        if self._control.pondering or self._share_s == math.inf:
            return False
        if forced and depth >= ONLY_MOVE_DEPTH:
            return True
        patience = PATIENCE[min(self._lasted, len(PATIENCE) - 1)]
        if score <= last_score - WORRYING_LOSS:
            patience *= WORRY
        return self.elapsed_s() - self._pondered_s() >= patience * self._share_s
