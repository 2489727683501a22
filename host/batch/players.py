"""The referee's players: a UCI engine in a process of its own, and an engine in this process."""

import os
import shlex
from dataclasses import asdict, dataclass

import chess

from bellrook.hdl.errors import ChipError
from bellrook.host.control.limits import Limits
from bellrook.host.control.options import FULL_STRENGTH, SearchOptions
from bellrook.host.control.results import Score
from bellrook.host.engine import Engine
from bellrook.host.formats.text import quoted
from bellrook.host.history.machines import MACHINES
from bellrook.host.uci import client
from bellrook.host.uci.client import Program, Reply

from .referee import Clocks

PATIENCE_S = 3600.0
"""For a move with no clock. It is long, so that no load can be taken for a hang."""


def command_line(flag: str, text: str) -> list[str]:
    """The words of the command that a flag gives. A path with spaces needs no further quotes."""
    if " " in text and os.path.isfile(text):
        return [os.path.abspath(text)]
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise ChipError(f"bad {flag} {quoted(text)} ({error}); check its quotes") from None
    if not words:
        raise ChipError(f"{flag} is empty; give an engine's path")
    return words


class UciPlayer:
    """``limit`` follows ``go`` in a game with no clocks, as in ``nodes 1000``."""

    def __init__(self, program: Program, limit: str = "") -> None:
        self._process, self._limit = client.Player(program), limit

    @property
    def name(self) -> str:
        """A Bellrook that imitates a historical machine is named for that too."""
        options = {name.lower(): value for name, value in self._process.program.options.items()}
        machine = options.get("machine")
        return f"{self._process.name} as {machine}" if machine in MACHINES else self._process.name

    async def get_ready(self) -> None:
        await self._process.get_ready()

    async def move(self, board: chess.Board, clocks: Clocks | None) -> Reply:
        if clocks:
            return await self._process.move(board, clocks.in_uci(), clocks.allowed_s(board.turn))
        return await self._process.move(board, self._limit, PATIENCE_S)

    async def close(self) -> None:
        await self._process.close()


def untimed_reply(move: chess.Move | None, score: Score) -> Reply:
    assert move, "the referee asks for a move only where there is one"
    figures = {unit: value for unit, value in asdict(score).items() if value is not None}
    return Reply(move, 0.0, figures)


@dataclass
class EnginePlayer:
    """Searches to its ``limits``, and reads no clock. Whoever opened the ``engine`` closes it."""

    name: str
    engine: Engine
    limits: Limits
    options: SearchOptions = FULL_STRENGTH

    async def get_ready(self) -> None:
        self.engine.new_game()

    async def move(self, board: chess.Board, clocks: Clocks | None) -> Reply:
        analysis = self.engine.search(board, self.limits, options=self.options)
        return untimed_reply(analysis.best_move, analysis.score)

    async def close(self) -> None:
        """It holds nothing of its own."""
