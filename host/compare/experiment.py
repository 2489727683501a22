"""The course of a run: an experiment chooses each pair's settings, and learns from its result."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import chess

from bellrook.host.batch.elo import SPRT_BOUND, Sprt, estimate
from bellrook.host.batch.executor import Executor

from .arena import Arena, Played, Task
from .settings import Settings


class Experiment(ABC):
    """It depends on nothing but the results in their order, so a log can be replayed into it.

    ``pairs`` has our side's points in each pair so far. ``base`` is what the user has set.
    """

    def __init__(self, base: Settings) -> None:
        self.base, self.pairs = base, list[list[float]]()

    @abstractmethod
    def sides(self, number: int) -> tuple[Settings, Settings]:
        """Our settings and theirs, for that pair."""

    def design(self) -> dict[str, Any]:
        """What decides the ``sides``, beside the ``base`` and the seed."""
        return {}

    def planned(self, wanted: int) -> int:
        """The number of pairs, up to ``wanted``, whose sides wait for no further result."""
        return wanted

    def add(self, points: list[float]) -> None:
        self.pairs.append(points)

    def is_decided(self) -> bool:
        return False

    @abstractmethod
    def __str__(self) -> str:
        """How it stands, in one line."""

    @abstractmethod
    def conclusion(self) -> list[str]:
        """The lines of its report."""

    def figures(self) -> dict[str, Any]:
        """Its report as JSON. Where the sides are drawn by lot, their scores tell only of luck."""
        points = [each for pair in self.pairs for each in pair]
        counts = {"wins": points.count(1), "draws": points.count(0.5), "losses": points.count(0)}
        return {"games": len(points), **counts, **estimate(self.pairs).figures()}


class Duel(Experiment):
    """The changed engine against the unchanged one, until any ``sprt`` is decided."""

    def __init__(self, base: Settings, sprt: Sprt | None) -> None:
        super().__init__(base)
        self.sprt = sprt

    def sides(self, number: int) -> tuple[Settings, Settings]:
        return self.base, Settings()

    def is_decided(self) -> bool:
        return bool(self.sprt and self.sprt.accepted(self.pairs))

    def __str__(self) -> str:
        line = "+{wins} ={draws} -{losses}  ".format_map(self.figures()) + str(estimate(self.pairs))
        if not self.sprt:
            return line
        return f"{line}  LLR {self.sprt.llr(self.pairs):+.2f} of {SPRT_BOUND:.2f}"

    def conclusion(self) -> list[str]:
        return [str(self), self.sprt.verdict(self.pairs)] if self.sprt else [str(self)]

    def figures(self) -> dict[str, Any]:
        return super().figures() | {"sprt": self.sprt and self.sprt.figures(self.pairs)}


def play_pairs(
    experiment: Experiment, executor: Executor[Arena], book: Sequence[chess.Board], wanted: int
) -> Iterator[Played]:
    """Goes on until the experiment has ``wanted`` pairs or is decided. The book may be empty."""
    while len(experiment.pairs) < wanted and not experiment.is_decided():
        tasks = (
            Task(number, book[number % len(book)] if book else None, *experiment.sides(number))
            for number in range(len(experiment.pairs), experiment.planned(wanted))
        )
        for played in executor.map(Arena.play, tasks):
            experiment.add(played.points)
            yield played
            if experiment.is_decided():
                return
