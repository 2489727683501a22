"""The chip as a search sees it: jobs about positions, kept within the limits."""

import math
from dataclasses import replace

from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.layouts import Status
from bellrook.hdl.rules.encoding import MATE
from bellrook.hdl.spec.techniques import TEAMWORK, Technique
from bellrook.host.control.options import SearchOptions
from bellrook.host.control.timer import Timer
from bellrook.host.devices.device import Device
from bellrook.host.devices.translate import is_legal, move_between, move_of, set_root
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove, Variation, packed
from bellrook.host.tables.table import shifted

from .path import SearchPath
from .scheduler import LimitReachedError, Scheduler
from .split import DeviceTiming

Result = tuple[int, Variation]
"""Fail-soft: a score inside the window is exact, and one outside it is a bound."""

EVERY_TERM = 0xFFFF

OVERTIME_NODES = 1000
"""Enough for one ply in most positions, and 3 ms on the simulator."""


class Worker:
    """Each job is about the position that its ``path`` has reached.

    A line in a ``Result`` is the chip's best move, if it has one that beats ``alpha``.

    techniques
        Those that the chip uses.
    in_teams
        A core that would be idle can help with the job of another that shares its store.
    in_overtime
        The limits no longer apply, but each job has a small budget.
    may_look_up
        A look-up reaches the store in which that position's search has left its findings.
    """

    def __init__(
        self,
        device: Device,
        timing: DeviceTiming,
        timer: Timer,
        nodes: int | None,
        options: SearchOptions,
    ) -> None:
        self._device, self._timer, self.in_overtime = device, timer, False
        self.techniques = options.techniques & device.info.techniques
        # A rating is the same player on every device, so it gets no help from other cores.
        helps = TEAMWORK in self.techniques and options.elo is None
        has_stores = device.info.shared_entries > 0
        self.in_teams = helps and has_stores and device.has_teamwork
        finds_store = self.in_teams or (has_stores and device.teams == 1)
        self.may_look_up = finds_store and Technique.TABLE in self.techniques

        self.scheduler = Scheduler(device, timing, self._must_stop, speculates=not self.in_teams)
        self._nodes = math.inf if nodes is None else nodes
        self._last_ply = device.info.stack_plies - 1
        self.longest_path = min(device.info.records, self._last_ply)
        self.host_nodes = 0

    def count_move(self) -> None:
        """The host is about to make a move."""
        self._budget()
        self.host_nodes += 1

    async def static(self, path: SearchPath) -> int:
        return (await self.scheduler.run(jobs.evaluate(path.steps, EVERY_TERM))).score

    async def search(self, path: SearchPath, depth: int, alpha: int, beta: int) -> Result:
        """A job that spends its share of the nodes goes on from what it has stored."""
        while True:
            job = self._job(path.steps, depth, alpha, beta, self.scheduler.queue_length)
            outcome = await self.scheduler.run(job)
            if outcome.status is Status.STOPPED and self.in_overtime:
                return await self.static(path), ()
            if outcome.status is not Status.STOPPED or self._device.info.cores == 1:
                return _result(path, outcome, alpha)

    async def attempt(
        self, path: SearchPath, depth: int, alpha: int, beta: int, patience_s: float
    ) -> Result | None:
        """The same, unless it takes so long that it had better be split."""
        job = self._job(path.steps, depth, alpha, beta, self.scheduler.queue_length)
        outcome = await self.scheduler.run(job, patience_s)
        return None if outcome.status is Status.STOPPED else _result(path, outcome, alpha)

    def search_now(self, path: SearchPath, depth: int, alpha: int, beta: int) -> Result:
        """Has the device to itself, and takes a path of any length."""
        self.scheduler.drain()
        if len(path.steps) > self.longest_path:
            return self._search_afar(path, depth, alpha, beta)
        outcome = self.scheduler.run_alone(self._job(path.steps, depth, alpha, beta))
        return _result(path, outcome, alpha)

    def search_whole(
        self, path: SearchPath, depth: int, alpha: int, beta: int
    ) -> tuple[int | None, Variation]:
        """As one job. One that a limit cuts short has no score, but may have a move."""
        outcome = self.scheduler.run_alone(self._job(path.steps, depth, alpha, beta))
        move = move_of(path.board, outcome)
        score = outcome.score if outcome.status is Status.DONE else None
        return score, (packed(move),) if move else ()

    async def look_up(self, path: SearchPath) -> PackedMove:
        """The move in the shared store, if there is one and it is legal."""
        return _stored_move(path, await self.scheduler.run(jobs.look_up(path.steps)))

    def look_up_now(self, path: SearchPath) -> PackedMove:
        """The same for a path of any length, and whatever the limits."""
        if len(path.steps) >= self.longest_path:
            return NO_MOVE
        outcome = self.scheduler.run_alone(jobs.look_up(path.steps), interruptible=False)
        return _stored_move(path, outcome)

    def _search_afar(self, path: SearchPath, depth: int, alpha: int, beta: int) -> Result:
        """The end of a long line is beyond any job's path, so it is made the root for a while."""
        board, plies = path.board.copy(), len(path.steps)
        alpha, beta = (max(-MATE - 1, min(shifted(at, plies), MATE + 1)) for at in (alpha, beta))
        job = self._job([], depth, alpha, beta)
        set_root(self._device, board)
        outcome = self.scheduler.run_alone(job)
        for _ in range(plies):
            board.pop()
        set_root(self._device, board)
        score, line = _result(path, outcome, alpha)
        return shifted(score, -plies), line

    def _job(
        self, steps: list[int], depth: int, alpha: int, beta: int, sharers: int = 1
    ) -> jobs.Job:
        depth = min(depth, self._last_ply - len(steps))
        job = jobs.search(steps, depth, alpha, beta, self._budget(sharers))
        return replace(job, for_team=True) if self.in_teams else job

    def _must_stop(self) -> bool:
        return not self.in_overtime and self._timer.must_stop()

    def _budget(self, sharers: int = 1) -> int:
        """For a job. Ends the search if there is none, or if it must stop for another reason."""
        if self.in_overtime:
            return OVERTIME_NODES
        left = self._nodes - self.host_nodes - self.scheduler.positions
        if left <= jobs.MAX_BUDGET:
            left -= sum(map(jobs.budget_of, self.scheduler.in_flight.values()))
        if left <= 0 or self._must_stop():
            raise LimitReachedError
        return math.ceil(left / sharers) if left <= jobs.MAX_BUDGET else 0


def _result(path: SearchPath, outcome: jobs.Outcome, alpha: int) -> Result:
    if outcome.status is Status.STOPPED:
        raise LimitReachedError
    path.work += outcome.positions
    move = move_of(path.board, outcome) if outcome.score > alpha else None
    return outcome.score, (packed(move),) if move else ()


def _stored_move(path: SearchPath, outcome: jobs.Outcome) -> PackedMove:
    """The store keeps no piece for a promotion, so it has none that is legal."""
    move = move_between(path.board, *outcome.move[:2]) if outcome.move else None
    return packed(move) if move and is_legal(path.board, move) else NO_MOVE
