"""Many games between Bellrook and another engine."""

import asyncio
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import chess

from bellrook.hdl.progress import Progress, silent
from bellrook.host.devices.connect import Names, device_names, is_modelled
from bellrook.host.devices.device import JOINER
from bellrook.host.uci.client import Program

from .players import UciPlayer
from .referee import Game, Rules, play_game, seated

BUILD_S = 1800.0
"""Bellrook's first start may have to build the simulator."""


def own_program(
    device: Names = None,
    preset: str | None = None,
    weights: str = "default",
    options: Mapping[str, str] | None = None,
    progress: Progress = silent,
    evaluator: str | None = None,
    neurons: int | None = None,
) -> Program:
    """The process that a GUI would run."""
    flags = {
        "device": JOINER.join(device_names(device)),
        "preset": preset,
        "weights": weights,
        "evaluator": evaluator,
        "neurons": neurons,
    }
    # With -P, a file such as chess.py in the user's folder cannot be taken for a library.
    command = [
        sys.executable,
        "-P",
        "-c",
        "from bellrook.host.cli.main import uci_main; uci_main()",
    ]
    command += [f"--{flag}={value}" for flag, value in flags.items() if value is not None]
    return Program(command, options or {}, BUILD_S, progress, self_timed=is_modelled(device))


@dataclass(frozen=True)
class Pairing:
    """Games count from 1. ``color`` is Bellrook's."""

    number: int
    start: chess.Board
    color: chess.Color


def paired(openings: Iterator[chess.Board], games: int) -> Iterator[Pairing]:
    """Each opening twice in a row, and first with Bellrook as White."""
    for number in range(1, games + 1, 2):
        start = next(openings)
        yield Pairing(number, start, chess.WHITE)
        if number < games:
            yield Pairing(number + 1, start, chess.BLACK)


@dataclass
class Standings:
    """The finished games, from Bellrook's side."""

    points: dict[int, float] = field(default_factory=dict)
    forfeits: list[dict[str, int | str]] = field(default_factory=list)

    def add(self, pairing: Pairing, game: Game) -> None:
        self.points[pairing.number] = game.ending.points(pairing.color)
        if fault := game.forfeit:
            side = "bellrook" if game.board.turn == pairing.color else "opponent"
            where: dict[str, int | str] = {"game": pairing.number, "side": side}
            self.forfeits.append(where | {"reason": fault.reason, "detail": fault.detail})

    def wins_draws_losses(self) -> list[int]:
        return [list(self.points.values()).count(points) for points in (1, 0.5, 0)]

    def score(self) -> float | None:
        return sum(self.points.values()) / len(self.points) if self.points else None

    def pairs(self) -> list[list[float]]:
        pairs: dict[int, list[float]] = {}
        for number, points in self.points.items():
            pairs.setdefault((number - 1) // 2, []).append(points)
        return list(pairs.values())


def play_match(
    ours: Program,
    theirs: Program,
    pairings: Iterable[Pairing],
    rules: Rules,
    on_game: Callable[[Pairing, Game], bool | None],
    concurrency: int = 1,
) -> bool:
    """Plays until the pairings are done, or until ``on_game``, which hears of each, returns true.

    Returns whether a signal, such as Ctrl-C, cut it short. Games under way are then dropped.
    """
    waiting = iter(pairings)
    decided = False

    async def table(us: UciPlayer, them: UciPlayer) -> None:
        nonlocal decided
        for pairing in waiting:
            game = await play_game(*seated(us, them, pairing.color), pairing.start, rules)
            if decided := decided or bool(on_game(pairing, game)):
                return

    async def play() -> None:
        async with AsyncExitStack() as stack:
            seats = [(UciPlayer(ours), UciPlayer(theirs)) for _ in range(concurrency)]
            for us, them in seats:
                for player in them, us:  # A mistake in the opponent's name need not await a build.
                    stack.push_async_callback(player.close)
                    await player.get_ready()
            running = {asyncio.create_task(table(*seat)) for seat in seats}
            try:
                while running and not decided:
                    done, running = await asyncio.wait(running, return_when="FIRST_COMPLETED")
                    await asyncio.gather(*done)
            finally:
                for task in running:
                    task.cancel()
                await asyncio.gather(*running, return_exceptions=True)

    async def play_until_signal() -> bool:
        task = asyncio.create_task(play())
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        try:
            await task
        except asyncio.CancelledError:
            return True
        return False

    return asyncio.run(play_until_signal())
