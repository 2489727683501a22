"""Cores that share a store, and so can search one position together."""

import math
from dataclasses import dataclass, field, replace

from bellrook.hdl.protocol.jobs import Job, Outcome, budget_of, depth_of, with_budget
from bellrook.hdl.protocol.layouts import Status
from bellrook.hdl.spec.techniques import TEAMWORK_DEPTH

from .device import Device

LEAST_HELPED_DEPTH = TEAMWORK_DEPTH + 2
"""A shallower job is over before a helper could join it."""

QUEUED_HELPERS = 2
"""So many wait on a board, so that a core which falls idle need not wait for the line."""


@dataclass(eq=False)
class Copies:
    """Of one ``job``: the tickets of those ``running``, and the others' outcomes in turn.

    ``wanted`` is how many more could help.
    """

    ticket: int
    job: Job
    wanted: int
    running: set[int]
    outcomes: list[Outcome] = field(default_factory=list)

    def joint_outcome(self) -> Outcome:
        """That of the first to finish, with everyone's counts.

        If all were stopped, a better move is known only to the few that have found it.
        """
        outcomes, moves = self.outcomes, [outcome.move for outcome in self.outcomes]
        finished = [outcome for outcome in outcomes if outcome.status is not Status.STOPPED]
        rarest = min(outcomes, key=lambda at: moves.count(at.move) if at.move else math.inf)
        cycles = [outcome.cycles for outcome in outcomes if outcome.cycles is not None]
        return replace(
            finished[0] if finished else rarest,
            positions=sum(outcome.positions for outcome in outcomes),
            cycles=sum(cycles) if cycles else None,
        )


class Team(Device):
    """Gives each idle core of a ``device`` a copy of a running job that is ``for_team``.

    The copies divide the work through the store, and the first to finish stops the others. Each
    has a share of the job's budget.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self.name, self.info, self.baud = device.name, device.info, device.baud
        self.counts_cycles, self.round_trip_s = device.counts_cycles, device.round_trip_s
        self.in_process, self.projected = device.in_process, device.projected
        self._jobs: dict[int, Copies] = {}  # By the job's ticket,
        self._copies: dict[int, Copies] = {}  # and by that of each running copy.

    @property
    def teams(self) -> int:
        return 1

    def submit(self, job: Job) -> int:
        count, budget = 1, budget_of(job)
        if job.for_team and depth_of(job) >= LEAST_HELPED_DEPTH:
            count = min(self.info.cores, budget or self.info.cores)
            job = with_budget(job, budget // count) if budget else job
        ticket = self._device.submit(job)
        self._jobs[ticket] = self._copies[ticket] = Copies(ticket, job, count - 1, {ticket})
        return ticket

    def cancel(self, ticket: int) -> None:
        if copies := self._jobs.get(ticket):
            copies.wanted = 0
            for own in copies.running:
                self._device.cancel(own)

    def outstanding(self) -> list[int]:
        return list(self._jobs)

    def collect(self, timeout_s: float = math.inf) -> dict[int, Outcome]:
        deadline_s = self.now_s() + timeout_s
        outcomes = {}
        while self._jobs:
            self._send_helpers()
            for own, outcome in self._device.collect(max(deadline_s - self.now_s(), 0)).items():
                copies = self._copies.pop(own)
                copies.running.remove(own)
                copies.outcomes.append(outcome)
                if not copies.running:
                    outcomes[copies.ticket] = self._jobs.pop(copies.ticket).joint_outcome()
                elif outcome.status is Status.DONE:
                    self.cancel(copies.ticket)
            if outcomes or self.now_s() >= deadline_s:
                break
        return outcomes

    def _send_helpers(self) -> None:
        """The caller is about to wait, so it has no more jobs for the cores that are idle."""
        while len(self._copies) < self.info.cores + QUEUED_HELPERS * (not self.in_process):
            if not (open_jobs := [copies for copies in self._jobs.values() if copies.wanted]):
                return
            copies = max(open_jobs, key=lambda at: depth_of(at.job) - len(at.running))
            copies.wanted -= 1
            copies.running.add(ticket := self._device.submit(copies.job))
            self._copies[ticket] = copies

    def close(self) -> None:
        self._jobs.clear()
        self._copies.clear()
        self._device.close()

    def now_s(self) -> float:
        return self._device.now_s()

    def resume(self) -> None:
        self._device.resume()

    def line_report(self) -> dict[str, float]:
        return self._device.line_report()


def teamed(device: Device) -> Device:
    """A team, if it has several cores and a store. All must have the same store."""
    return Team(device) if device.info.cores > 1 and device.info.shared_entries else device
