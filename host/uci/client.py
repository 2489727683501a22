"""Another UCI engine, in a process of its own: an opponent, a labeller or a rival in speed."""

import asyncio
import contextlib
import logging
import os
import re
import shlex
import shutil
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import chess
import chess.engine

from bellrook.hdl.errors import ChipError
from bellrook.hdl.progress import Progress, silent
from bellrook.host.formats.text import quoted

from .output import ERROR, STILL_OPENING

FAIR_OPTIONS = {"Threads": "1", "OwnBook": "false"}
"""Set wherever an engine has them, unless it is told otherwise."""

HANG_S = 2.0
"""An engine that is silent for this long after its flag fell has hung."""

SLOWEST_MODEL = 200
"""A self-timed engine has so many times as long before it is taken to have hung."""

QUIT_S = 1.0

LONGEST_GREETING = 1 << 20
"""Bytes. A program that says more than this before ``uciok`` is no engine."""

_FIGURE = re.compile(r"\s(depth|nodes|time|multipv|cp|mate)\s+([-+]?[0-9]{1,18})")

# python-chess logs a traceback for each line that it cannot parse. A forfeit says what matters.
logging.getLogger("chess.engine").addHandler(logging.NullHandler())


def installed(name: str) -> str | None:
    """An engine's program. Debian keeps engines in a folder that is not on every PATH."""
    return shutil.which(name) or shutil.which(f"/usr/games/{name}")


class Forfeit(Exception):
    """``reason`` is ``illegal move``, ``crash``, ``hang`` or ``time``."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason, self.detail = reason, detail

    def __reduce__(self) -> tuple[type["Forfeit"], tuple[str, str]]:
        return Forfeit, (self.reason, self.detail)


@dataclass(frozen=True)
class Program:
    """How to start an engine. It has ``ready_s`` to start, and again to get ready for a game.

    progress
        Hears its ``info string`` lines. Only Bellrook has one.
    least_hash
        It gets its smallest table, which is cleared soonest.
    name
        For an engine that gives none; by default, that of its file.
    now_s
        The clock by which its moves are timed.
    self_timed
        It runs in virtual time, so a move takes as long as it says.
    chess960
        It must play Chess960, and is told so.
    """

    command: Sequence[str]
    options: Mapping[str, str] = field(default_factory=dict)
    ready_s: float = 60.0
    progress: Progress = silent
    least_hash: bool = False
    name: str | None = None
    now_s: Callable[[], float] = time.monotonic
    self_timed: bool = False
    chess960: bool = False


@dataclass(frozen=True)
class Reply:
    """A move that took ``seconds``, with the last figures that the engine gave of its best line.

    Those are by their words in UCI: ``depth``, ``nodes``, ``time``, and ``cp`` or ``mate``.
    """

    move: chess.Move
    seconds: float
    figures: Mapping[str, int]

    def centipawns(self, mate_cp: int) -> int | None:
        """The mover's score, if it gave one."""
        if "mate" in self.figures:
            return mate_cp if self.figures["mate"] > 0 else -mate_cp
        return self.figures.get("cp")


class Client(chess.engine.UciProtocol):
    """python-chess, but for its ``play``, which would charge its own time to the engine."""

    def __init__(self) -> None:
        super().__init__()
        self.now_s: Callable[[], float] = time.monotonic
        self.on_string: Progress = silent
        self.figures: dict[str, int] = {}
        self._answer: asyncio.Future[tuple[str, float]] = self.loop.create_future()
        self._last_words, self._greeting_bytes = "", 0
        self._has_greeted = self._is_opening = False

    async def new_game(self) -> None:
        """Bellrook says ``readyok`` even while it compiles, so it is asked until that is done."""
        self.send_line("ucinewgame")
        self._is_opening = True
        while self._is_opening:
            self._is_opening = False
            await self.ping()

    async def search(self, position: str, limits: str, wait_s: float) -> tuple[str, float]:
        """The ``bestmove`` line, and the seconds from ``go`` to that, as timed at the pipe."""
        self.figures, self._answer = {}, self.loop.create_future()
        asked_s = self.now_s()
        self.send_line(f"position {position}\ngo {limits}")
        ends: list[asyncio.Future[Any]] = [self._answer, self.returncode]
        await asyncio.wait(ends, timeout=wait_s, return_when=asyncio.FIRST_COMPLETED)
        if self._answer.done():
            line, answered_s = self._answer.result()
            return line, answered_s - asked_s
        if self.returncode.done():
            raise Forfeit("crash", self.epitaph())
        raise Forfeit("hang", "gave no move")

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        self._greeting_bytes += 0 if self._has_greeted else len(data)
        if self._greeting_bytes > LONGEST_GREETING:
            assert self.transport
            self.transport.close()
            return
        # python-chess fails on a late answer to a cancelled command. The engine is ended next.
        with contextlib.suppress(asyncio.InvalidStateError):
            super().pipe_data_received(fd, data)

    def line_received(self, line: str) -> None:
        line = line.lstrip()
        if line.startswith("uciok"):
            self._has_greeted = True
        elif line == f"info string {STILL_OPENING}":
            self._is_opening = True
        elif line.startswith("info string "):
            self.on_string(line.removeprefix("info string "))
        elif line.startswith("info"):
            self._note({word: int(number) for word, number in _FIGURE.findall(line)})
        elif line.startswith("bestmove") and not self._answer.done():
            self._answer.set_result((line, self.now_s()))

    def _note(self, figures: dict[str, int]) -> None:
        if figures.pop("multipv", 1) == 1:
            if "cp" in figures:
                self.figures.pop("mate", None)
            self.figures |= figures

    def error_line_received(self, line: str) -> None:
        self._last_words = line.strip() or self._last_words

    def epitaph(self) -> str:
        """Why the process ended, as far as is known."""
        if self._greeting_bytes > LONGEST_GREETING:
            return "stopped for a flood of output"
        status = f"exit status {self.returncode.result()}"
        return f"{status}, {quoted(self._last_words)}" if self._last_words else status


def _setting(client: Client, name: str, text: str) -> chess.engine.ConfigValue:
    settable = [known for known, option in client.options.items() if not option.is_managed()]
    if name.lower() not in map(str.lower, settable):
        raise chess.engine.EngineError(
            f"it has no option {quoted(name)} that a match can set; "
            f"it has {', '.join(settable) or 'none'}"
        )
    option = client.options[name]
    if option.type != "check":
        return option.parse(text)
    if text.lower() not in ("true", "false"):
        raise chess.engine.EngineError(f"{option.name} is true or false, not {quoted(text)}")
    return text.lower() == "true"


def position_of(board: chess.Board) -> str:
    fen = (board.root() if board.move_stack else board).fen()
    start = "startpos" if fen == chess.STARTING_FEN else f"fen {fen}"
    moves = " ".join(move.uci() for move in board.move_stack)
    return f"{start} moves {moves}" if moves else start


class Player:
    """Use it with ``async with``. After a crash or a hang, ``get_ready`` starts it afresh."""

    def __init__(self, program: Program) -> None:
        self.program, self.name = program, program.name or os.path.basename(program.command[0])
        self._process: tuple[asyncio.SubprocessTransport, Client] | None = None
        self._error: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def get_ready(self) -> None:
        """For a new game. Raises ``ChipError`` if the engine cannot be brought to play."""
        self._error = None
        if self._process:
            try:
                # Not wait_for, which in Python 3.11 can swallow the cancellation of a match.
                async with asyncio.timeout(self.program.ready_s):
                    await self.client.new_game()
            except (chess.engine.EngineError, TimeoutError):
                await self.close()
        if not self._process:
            await self._start()
        if self._error:
            raise ChipError(self._error)

    async def _start(self) -> None:
        command = self.program.command
        label = quoted(shlex.join(command))
        try:
            # In a session of its own, it does not get the Ctrl-C that is meant for the match.
            self._process = _, client = await Client.popen(list(command), start_new_session=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise ChipError(f"cannot start {label} ({cause}); give a UCI engine's path") from None
        client.now_s = self.program.now_s
        if self.program.progress is not silent:
            client.on_string = self._hear
        try:
            async with asyncio.timeout(self.program.ready_s):
                await client.initialize()
                self.name = client.id.get("name") or self.name
                await self._configure(client)
                await client.new_game()
        except TimeoutError:
            raise ChipError(
                f"{label} was not ready in {self.program.ready_s:g} s; check that it speaks UCI"
            ) from None
        except chess.engine.EngineTerminatedError:
            raise ChipError(
                f"{label} ended before it was ready ({client.epitaph()}); "
                "check that it is a UCI engine"
            ) from None
        except chess.engine.EngineError as error:
            raise ChipError(f"cannot set up {self.name}: {error}") from None

    async def _configure(self, client: Client) -> None:
        usual = [item for item in FAIR_OPTIONS.items() if item[0] in client.options]
        table = client.options.get("Hash")
        if self.program.least_hash and table and table.min is not None:
            usual.append(("Hash", str(max(table.min, 1))))
        settings = {}
        for name, text in [*usual, *self.program.options.items()]:
            value = _setting(client, name, text)
            settings[client.options[name].name] = value
        await client.configure(settings)
        ponder = client.options.get("Ponder")
        if ponder and ponder.default:  # It would spend its clock as if it had more time.
            client.send_line("setoption name Ponder value false")
        if self.program.chess960:
            if "UCI_Chess960" not in client.options:
                raise chess.engine.EngineError("it has no option UCI_Chess960; choose one that has")
            client.send_line("setoption name UCI_Chess960 value true")

    def _hear(self, text: str) -> None:
        if text.startswith(ERROR):
            self._error = text.removeprefix(ERROR)
        else:
            self.program.progress(text)

    async def move(self, board: chess.Board, limits: str, left_s: float) -> Reply:
        """A legal move within ``left_s``, or else a ``Forfeit``. ``limits`` follow ``go``."""
        wait_s = (left_s + HANG_S) * (SLOWEST_MODEL if self.program.self_timed else 1)
        try:
            answer, seconds = await self.client.search(position_of(board), limits, wait_s)
            reply = self.reply(board, answer, seconds)
        except Forfeit:
            await self.close()
            raise
        if reply.seconds > left_s:
            raise Forfeit("time", f"took {reply.seconds:.3f} s with {left_s:.3f} s left")
        return reply

    @property
    def client(self) -> Client:
        assert self._process, "get_ready comes first"
        return self._process[1]

    def reply(self, board: chess.Board, answer: str, seconds: float) -> Reply:
        """From the ``bestmove`` line that the client has just heard."""
        client = self.client
        if self.program.self_timed:
            seconds = (client.figures.get("time", 0) + 1) / 1000  # It rounds down.
        with contextlib.suppress(IndexError, ValueError):
            if move := board.parse_uci(answer.split()[1].lower()):
                return Reply(move, seconds, dict(client.figures))
        raise Forfeit("illegal move", self._error or quoted(answer))

    async def close(self) -> None:
        """Asks the engine to quit, and then ends it and whatever it started."""
        if not self._process:
            return
        (transport, client), self._process = self._process, None
        try:
            if not client.returncode.done():
                client.send_line("quit")
                await asyncio.wait([client.returncode], timeout=QUIT_S)
        finally:
            if not client.returncode.done():
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(transport.get_pid(), signal.SIGKILL)
                await asyncio.wait([client.returncode], timeout=QUIT_S)
            transport.close()
