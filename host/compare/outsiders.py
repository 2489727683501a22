"""Opponents in other processes, and this installation as the opponent of another.

An installation offers its contestant by ``bellrook compare --serve``, which speaks a little UCI.
Later releases must keep that option, and those that ``installation`` gives with it.
"""

import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import metadata

import chess

from bellrook.hdl.errors import ChipError
from bellrook.hdl.progress import Progress, silent
from bellrook.hdl.toolchain.fingerprint import DEFINITIONS, fingerprint
from bellrook.host.batch.match import BUILD_S
from bellrook.host.batch.players import UciPlayer
from bellrook.host.formats.notation import read_position
from bellrook.host.formats.text import quoted
from bellrook.host.uci.client import Program

from .contestant import Budget, Contestant

HELP_S = 120.0


def version() -> str:
    """A change to the code that plays the games changes this too."""
    sources = *DEFINITIONS, "bellrook.hdl.weights", "bellrook.sim.twin", "bellrook.host"
    return f"Bellrook {metadata.version('bellrook')} ({fingerprint(sources)[:8]})"


@dataclass(frozen=True)
class Outsider:
    """A UCI engine. One that ``has_host`` can be matched only by a side that has the host too."""

    program: Program
    budget: Budget
    has_host: bool = False

    def open(self, progress: Progress = silent) -> UciPlayer:
        return UciPlayer(self.program, f"{self.budget.unit} {self.budget.amount}")


def uci_engine(command: Sequence[str], budget: Budget, chess960: bool) -> Outsider:
    if budget.unit != "nodes":
        raise ChipError(
            f"{quoted(shlex.join(command))} cannot count the chip's cycles, so the games would "
            "not be equal; give --nodes in place of --cycles"
        )
    return Outsider(Program(command, ready_s=BUILD_S, chess960=chess960), budget, has_host=True)


def _subcommands(command: Sequence[str]) -> list[str]:
    try:
        shown = subprocess.run(
            [*command, "--help"], stdin=subprocess.DEVNULL, capture_output=True, timeout=HELP_S
        ).stdout
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        cause = getattr(error, "strerror", error)
        raise ChipError(
            f"cannot run {quoted(shlex.join(command))} ({cause}); give the path of another "
            "installation's `bellrook`"
        ) from None
    commands = shown.decode(errors="replace").partition("\nCommands:")[2]
    return re.findall(r"^  (\w+)", commands, re.MULTILINE)


def installation(
    command: Sequence[str], budget: Budget, has_host: bool, preset: str | None, chess960: bool
) -> Outsider:
    """Another ``bellrook``. One from before ``compare`` plays through its UCI engine."""
    subcommands, sizing = _subcommands(command), [f"--preset={preset}"] if preset else []
    if "compare" in subcommands:
        flags = [f"--{budget.unit}={budget.amount}", *sizing]
        flags += ["--host"] * has_host + ["--chess960"] * chess960
        serving = [*command, "compare", "--serve", *flags]
        return Outsider(Program(serving, ready_s=BUILD_S), budget, has_host)
    if "uci" in subcommands:
        return uci_engine([*command, "uci", "--device=twin", *sizing], budget, chess960)
    raise ChipError(
        f"{quoted(shlex.join(command))} is no `bellrook` command; give that of another "
        "installation, or name a UCI engine with --opponent"
    )


def serve(
    contestant: Contestant, chess960: bool, lines: Iterable[str], say: Callable[[str], None]
) -> None:
    """The contestant has its budget already, so what follows ``go`` is not read."""
    board = chess.Board()
    for line in lines:
        word, _, rest = line.strip().partition(" ")
        if word == "uci":
            say(f"id name {version()}")
            say("uciok")
        elif word == "isready":
            say("readyok")
        elif word == "ucinewgame":
            contestant.new_game()
        elif word == "position":
            start, _, moves = rest.removeprefix("fen ").partition(" moves ")
            board = read_position(start, moves, chess960)
        elif word == "go":
            reply = contestant.think(board)
            [(unit, score)] = reply.figures.items()
            say(f"info score {unit} {score}")
            say(f"bestmove {reply.move}")
        elif word == "quit":
            return
