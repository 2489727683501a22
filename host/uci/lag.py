"""What a move really loses outside the engine, as the GUI's clocks show it."""

from collections import deque

from bellrook.host.control.limits import Clock

FEWEST_MOVES, MOST_MOVES = 2, 10


class Lag:
    def __init__(self) -> None:
        self._losses_s: deque[float] = deque(maxlen=MOST_MOVES)
        self._expected_s: dict[int, float] = {}

    @property
    def worst_s(self) -> float | None:
        """Of the last moves. None until enough have been seen."""
        return max(0.0, *self._losses_s) if len(self._losses_s) >= FEWEST_MOVES else None

    def moved(self, ply: int, clock: Clock) -> None:
        """``clock`` is as the engine reckons it when it sends the move."""
        self._expected_s = {ply + 2: clock.remaining_s + clock.increment_s}

    def asked(self, ply: int, clock: Clock) -> None:
        """``clock`` is as the GUI gives it."""
        if (expected_s := self._expected_s.pop(ply, None)) is not None:
            self._losses_s.append(expected_s - clock.remaining_s)
