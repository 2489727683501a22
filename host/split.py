"""Where the tree is split: how many plies are left to the chip.

The host orders moves better, and has the larger table, so it should keep all the plies that it can
afford. Each job costs it a round trip and some Python, though, however small the job is.
"""

import time

from bellrook.hdl.techniques import Technique

PLAIN_DEPTH = 3
SELECTIVE_DEPTH = 7
"""The least fixed depths, at which a job has a hundred positions or more."""

HOST_PLIES = 5
"""With more than these on the host, most jobs are reduced to nothing, and Python sets the pace."""

LEAST_WORK, MOST_WORK = 2.0, 6.0
"""The chip's time at work is kept between these multiples of the time lost around its jobs."""

HOST_S = 60e-6
"""Roughly what Python spends on a job."""

JOBS_IN_A_PLY = 40


class Link:
    """What the jobs so far say of a device. ``latency_s`` is the time of one that has no work."""

    def __init__(self, latency_s: float) -> None:
        self.latency_s = latency_s
        self.work_s = 0.0

    def record(self, took_s: float, positions: int) -> None:
        if positions:
            self.work_s += max(took_s - self.latency_s, 0.0)
        elif self.latency_s:  # Capped, so that one hiccup of the machine counts for little.
            self.latency_s += (min(took_s, 2 * self.latency_s) - self.latency_s) / 8
        else:
            self.latency_s = took_s
        self.latency_s = min(self.latency_s, 2 * took_s)


class FixedSplit:
    """Depends on the depth alone, so the search is the same on every device of a preset."""

    def __init__(self, techniques: Technique, *, for_mate: bool) -> None:
        narrow = for_mate or techniques & (Technique.NULL_MOVE | Technique.REDUCTIONS)
        self._depth = SELECTIVE_DEPTH if narrow else PLAIN_DEPTH

    def chip_depth(self, depth: int) -> int:
        return min(depth - 1, max(self._depth, depth - HOST_PLIES))


class AdaptiveSplit:
    """Leaves the chip whole depths until one is worth splitting, and then keeps it busy."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._depth: int | None = None
        self._marks = time.monotonic(), link.work_s

    def chip_depth(self, depth: int) -> int:
        """To be called once as each depth starts. It goes by the depth before."""
        link, (started_s, worked_s) = self._link, self._marks
        self._marks = time.monotonic(), link.work_s
        work_s = link.work_s - worked_s
        lost_s = self._marks[0] - started_s - work_s
        if self._depth is None:
            if depth == 1 or work_s < LEAST_WORK * JOBS_IN_A_PLY * (link.latency_s + HOST_S):
                return depth
            self._depth = depth - 1
        elif work_s < LEAST_WORK * lost_s:
            self._depth += 1
        elif work_s > MOST_WORK * lost_s:
            self._depth = max(self._depth - 1, 1)
        return self._depth
