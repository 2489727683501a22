"""Where the tree is split: how many plies are left to the chip.

The host has the larger table, and its own extensions, so it should keep all the plies that it can
afford. Each job costs it a round trip and some Python, though, however small the job is.
"""

import math
from collections.abc import Callable

from bellrook.hdl.spec.techniques import Technique
from bellrook.host.tables.table import Entry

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

LEAST_SPLIT_POSITIONS = 8000
LEAST_SPLIT_JOBS = 60
"""On one core, a null-window position stays whole if it is expected to be smaller than this: in
positions, or in a timed search, in the time lost around so many jobs."""

SELF_RELIANT = Technique.TABLE | Technique.NULL_MOVE
"""A chip that lacks these does so much worse than the host that it gets no extra depth."""

LEAST_SPLIT_DEPTH = 4
LEAST_SPLIT_S = 0.018
"""The host needs a third as long to hand out a position's moves, so a smaller job stays whole."""

SHARE_OF_TIME_SO_FAR = 0.05, 0.015
"""As a search grows so do its jobs, or the host could not keep up; less so while cores idle."""

GROWTH = 1.7
"""A subtree is expected to grow so much with each ply, and twice over with a full window."""

MAIN_LINE = 0.3
"""With a full window it is also expected to take this share of the root's time to that depth.

Its own last search may have had a null window, and then says little.
"""

OVERRUN = 3
"""From this multiple of the size aimed for, a job that keeps cores idle is split after all."""

TEAM_PLY_S = 0.03
"""Above a team, the host has a ply for each such time that the last depth took."""

LEAST_TEAM_SPLIT_S = 0.07
"""A team gets a null-window position whole if it is expected to take less than this."""


def expected_work(known: Entry, depth: int) -> float:
    """In positions, with a null window. It is 0 for a position that has not been searched."""
    return known.work * GROWTH ** (depth - known.depth)


class DeviceTiming:
    """What the jobs so far say of a device. ``latency_s`` is the time of one that has no work.

    Only a job that runs alone can be timed.
    """

    def __init__(self, latency_s: float) -> None:
        self.latency_s = latency_s
        self.work_s = 0.0
        self.positions = 0

    @property
    def overhead_s(self) -> float:
        """The time that is lost around a job which runs alone."""
        return self.latency_s + HOST_S

    def positions_per_s(self) -> float:
        """Too low at first, while so little has been timed."""
        return self.positions / max(self.work_s, LEAST_SPLIT_S)

    def record(self, took_s: float, positions: int) -> None:
        if positions:
            self.positions += positions
            self.work_s += max(took_s - self.latency_s, 0.0)
        elif self.latency_s:  # Capped, so that one hiccup of the machine counts for little.
            self.latency_s += (min(took_s, 2 * self.latency_s) - self.latency_s) / 8
        else:
            self.latency_s = took_s
        self.latency_s = min(self.latency_s, 2 * took_s)


class FixedSplit:
    """Reads no clock, so the search is the same on every device of a preset."""

    def __init__(self, techniques: Technique, *, for_mate: bool) -> None:
        narrow = for_mate or techniques & (Technique.NULL_MOVE | Technique.REDUCTIONS)
        self._depth = SELECTIVE_DEPTH if narrow else PLAIN_DEPTH

    def chip_depth(self, depth: int) -> int:
        return min(depth - 1, max(self._depth, depth - HOST_PLIES))

    def least_work(self) -> float:
        return LEAST_SPLIT_POSITIONS


class AdaptiveSplit:
    """Leaves the chip whole depths until one is worth splitting, and then keeps it busy."""

    def __init__(self, timing: DeviceTiming, now_s: Callable[[], float]) -> None:
        self._timing, self._now_s = timing, now_s
        self._depth: int | None = None
        self._marks = now_s(), timing.work_s

    def chip_depth(self, depth: int) -> int:
        """To be called once as each depth starts. It goes by the depth before."""
        timing, (started_s, worked_s) = self._timing, self._marks
        self._marks = self._now_s(), timing.work_s
        work_s = timing.work_s - worked_s
        lost_s = self._marks[0] - started_s - work_s
        if self._depth is None:
            if depth == 1 or work_s < LEAST_WORK * JOBS_IN_A_PLY * timing.overhead_s:
                return depth
            self._depth = depth - 1
        elif work_s < LEAST_WORK * lost_s:
            self._depth += 1
        elif work_s > MOST_WORK * lost_s:
            self._depth = max(self._depth - 1, 1)
        return self._depth

    def least_work(self) -> float:
        return LEAST_SPLIT_JOBS * self._timing.overhead_s * self._timing.positions_per_s()


class TeamSplit:
    """For cores that help each other, and so need no position to be split for their sake.

    The host takes a ply more with each depth that is long enough to bear it, up to ``HOST_PLIES``.
    """

    def __init__(self, timing: DeviceTiming, now_s: Callable[[], float]) -> None:
        self._timing, self._now_s = timing, now_s
        self._started_s, self._host_plies = now_s(), 0

    def chip_depth(self, depth: int) -> int:
        """To be called once as each depth starts. It goes by the depth before."""
        took_s, self._started_s = self._now_s() - self._started_s, self._now_s()
        if depth > LEAST_SPLIT_DEPTH and took_s > (self._host_plies + 1) * TEAM_PLY_S:
            self._host_plies = min(self._host_plies + 1, HOST_PLIES)
        return depth - self._host_plies

    def least_work(self) -> float:
        return LEAST_TEAM_SPLIT_S * self._timing.positions_per_s()


class SizedSplit:
    """For cores that need jobs of like size. At any one depth those differ a thousandfold.

    The host splits a position only if its last search, or a job that overran, shows it to be large.
    """

    def __init__(self, timing: DeviceTiming, elapsed_s: Callable[[], float]) -> None:
        self._timing, self._elapsed_s = timing, elapsed_s
        self._whole, self._work_before_s = True, timing.work_s
        self._reached_s: dict[int, float] = {}

    def chip_depth(self, depth: int) -> int:
        """Whole depths, until they are worth splitting; and then the plies that never are."""
        self._reached_s[depth - 1] = self._elapsed_s()
        self._whole &= self._timing.work_s - self._work_before_s < LEAST_SPLIT_S
        return depth if self._whole else LEAST_SPLIT_DEPTH

    def least_work(self) -> float:
        """None, as ``patience_s`` decides."""
        return 0

    def patience_s(self, known: Entry, depth: int, pv_node: bool, hungry: bool) -> float:
        """For a job on a position of which so much is ``known``; or 0 if it is to be split."""
        speed = self._timing.positions_per_s()
        size_s = max(LEAST_SPLIT_S, SHARE_OF_TIME_SO_FAR[hungry] * self._elapsed_s())
        expected = expected_work(known, depth) * (1 + pv_node)
        if pv_node:
            expected = max(expected, speed * MAIN_LINE * self._reached_s.get(depth, math.inf))
        return OVERRUN * size_s + self._timing.latency_s if expected <= speed * size_s else 0
