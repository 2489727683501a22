"""Where a comparison's games are played: each worker has an arena, and plays a pair at a time."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import chess

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.progress import Progress, silent
from bellrook.host.batch.referee import Rules
from bellrook.host.batch.table import Table

from .contestant import Contestant, Entrant
from .openings import JUDGING, balanced_opening
from .outsiders import Outsider
from .settings import Settings

RULES = Rules(resign_cp=450, draw_cp=12, max_moves=130)


class Task(NamedTuple):
    """A pair of games. Pairs count from 0. With no ``opening``, the arena makes one."""

    number: int
    opening: chess.Board | None
    ours: Settings
    theirs: Settings


class Played(NamedTuple):
    """``points`` are our side's, as White and then as Black."""

    number: int
    opening: str
    points: list[float]


@dataclass(frozen=True)
class Lineup:
    """What stays the same for a whole run, in a form that can be sent to a worker."""

    ours: Entrant
    theirs: Entrant | Outsider
    seed: int
    chess960: bool

    def for_workers(self, count: int) -> list[Self]:
        return [self] * count

    def open(self, progress: Progress = silent) -> "Arena":
        return Arena(self, progress)


class Arena:
    """The two sides, and the judge of openings, which is always the unchanged engine."""

    def __init__(self, lineup: Lineup, progress: Progress) -> None:
        self._seed, self._chess960 = lineup.seed, lineup.chess960
        self._ours, self._theirs = lineup.ours.open(progress), lineup.theirs.open(progress)
        self._judge = Entrant(DEFAULT, None, JUDGING, has_host=False).open(progress)
        self._table = Table(self._ours, self._theirs, RULES)

    def opponent_name(self) -> str:
        return self._table.opponent_name()

    def play(self, task: Task) -> Played:
        self._ours.options = task.ours.options()
        if isinstance(self._theirs, Contestant):
            self._theirs.options = task.theirs.options()
        start = task.opening
        if start is None:
            start = balanced_opening(self._judge, self._seed, task.number, self._chess960)
        return Played(task.number, start.fen(), self._table.play_pair(start))

    def close(self) -> None:
        self._table.close()
