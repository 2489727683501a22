"""Cores that share a store, and so can search one position together."""

import math
from dataclasses import dataclass, field, replace

from bellrook.hdl.protocol.jobs import Job, Outcome, budget_of, depth_of, with_budget
from bellrook.hdl.protocol.layouts import Status
from bellrook.hdl.spec.techniques import TEAMWORK_DEPTH

from .device import Device


@dataclass
class Copies:
    """The tickets of one job's copies that are ``running``, and the others' outcomes in turn."""

    ticket: int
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
    """Gives each core of a ``device`` a copy of a job that is ``for_team``, with a share of its
    budget. They divide the work through their store, and the first to finish stops the others.

    Any other job is passed on as it is.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self.name, self.info, self.baud = device.name, device.info, device.baud
        self.counts_cycles, self.round_trip_s = device.counts_cycles, device.round_trip_s
        self.in_process, self.projected = device.in_process, device.projected
        self._copies: dict[int, Copies] = {}  # By the ticket of each.

    @property
    def teams(self) -> int:
        return 1

    def submit(self, job: Job) -> int:
        count, budget = 1, budget_of(job)
        if job.for_team and depth_of(job) > TEAMWORK_DEPTH:
            count = min(self.info.cores, budget or self.info.cores)
            job = with_budget(replace(job, for_team=False), budget // count)
        tickets = [self._device.submit(job) for _ in range(count)]
        self._copies |= dict.fromkeys(tickets, Copies(tickets[0], set(tickets)))
        return tickets[0]

    def cancel(self, ticket: int) -> None:
        for own, copies in self._copies.items():
            if copies.ticket == ticket:
                self._device.cancel(own)

    def outstanding(self) -> list[int]:
        return list(dict.fromkeys(copies.ticket for copies in self._copies.values()))

    def collect(self, timeout_s: float = math.inf) -> dict[int, Outcome]:
        deadline_s = self.now_s() + timeout_s
        outcomes = {}
        while self._copies:
            for own, outcome in self._device.collect(max(deadline_s - self.now_s(), 0)).items():
                copies = self._copies.pop(own)
                copies.running.remove(own)
                copies.outcomes.append(outcome)
                if not copies.running:
                    outcomes[copies.ticket] = copies.joint_outcome()
                elif outcome.status is Status.DONE:
                    self.cancel(copies.ticket)
            if outcomes or self.now_s() >= deadline_s:
                break
        return outcomes

    def close(self) -> None:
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
