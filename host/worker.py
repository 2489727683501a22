"""The chip as a search sees it: one job at a time, counted, and kept within the limits."""

import math
import time

from bellrook.hdl import jobs
from bellrook.hdl.encoding import INFINITY, MATE
from bellrook.hdl.protocol import Status

from .device import Device
from .split import Link
from .table import shifted
from .timer import Timer
from .translate import move_of, set_root
from .walk import Variation, Walk, code_of

Result = tuple[int, Variation]
"""Fail-soft: a score inside the window is exact, and one outside it is a bound."""

EVERY_TERM = 0xFFFF

GLANCE_POSITIONS = 400
"""Enough for one ply in most positions, and some 5 ms on the simulator."""


class LimitReachedError(Exception):
    """Unwinds the search."""


class Worker:
    """Each job is about the position that ``walk`` has reached."""

    def __init__(
        self, device: Device, link: Link, walk: Walk, timer: Timer, nodes: int | None
    ) -> None:
        self._device, self._link, self._walk = device, link, walk
        self._must_stop = timer.must_stop
        self._nodes = math.inf if nodes is None else nodes
        self._last_ply = device.info.stack_plies - 1
        self.longest_path = min(device.info.records, self._last_ply)
        self.host_nodes = self.chip_nodes = self.jobs = self.cycles = 0

    def count_move(self) -> None:
        """The host is about to make a move."""
        self._budget()
        self.host_nodes += 1

    def static(self) -> int:
        return self._run(jobs.evaluate(self._walk.path, EVERY_TERM)).score

    def glance(self) -> Result | None:
        """One ply, whatever the time, so that a move made at once is no blind one."""
        outcome = self._run(jobs.search([], 1, budget=GLANCE_POSITIONS), interruptible=False)
        return self._result(outcome, -INFINITY) if outcome.status == Status.DONE else None

    def search(self, depth: int, alpha: int, beta: int) -> Result:
        """The line is the chip's best move, if it has one that beats ``alpha``."""
        path = self._walk.path
        if len(path) > self.longest_path:
            return self._search_afar(depth, alpha, beta)
        depth = min(depth, self._last_ply - len(path))
        return self._search(jobs.search(path, depth, alpha, beta, self._budget()), alpha)

    def _search_afar(self, depth: int, alpha: int, beta: int) -> Result:
        """The end of a long line is beyond any job's path, so it is made the root for a while."""
        board, plies = self._walk.board.copy(), len(self._walk.path)
        alpha, beta = (max(-MATE - 1, min(shifted(at, plies), MATE + 1)) for at in (alpha, beta))
        job = jobs.search([], min(depth, self._last_ply), alpha, beta, self._budget())
        set_root(self._device, board)
        score, line = self._search(job, alpha)
        for _ in range(plies):
            board.pop()
        set_root(self._device, board)
        return shifted(score, -plies), line

    def _search(self, job: jobs.Job, alpha: int) -> Result:
        outcome = self._run(job)
        if outcome.status is Status.STOPPED:
            raise LimitReachedError
        return self._result(outcome, alpha)

    def _result(self, outcome: jobs.Outcome, alpha: int) -> Result:
        move = move_of(self._walk.board, outcome) if outcome.score > alpha else None
        return outcome.score, (code_of(move),) if move else ()

    def _run(self, job: jobs.Job, *, interruptible: bool = True) -> jobs.Outcome:
        started_s = time.perf_counter()
        outcome = self._device.run(job, self._must_stop) if interruptible else self._device.run(job)
        self._link.record(time.perf_counter() - started_s, outcome.positions)
        self.jobs += 1
        self.chip_nodes += outcome.positions
        self.cycles += outcome.cycles or 0
        return outcome

    def _budget(self) -> int:
        """For a job. Ends the search if there is none, or if it must stop for another reason."""
        left = self._nodes - self.host_nodes - self.chip_nodes
        if left <= 0 or self._must_stop():
            raise LimitReachedError
        return int(left) if left <= jobs.MAX_BUDGET else 0
