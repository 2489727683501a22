"""Speeds by the wall clock. The contestants take turns, so a change of load hits them all."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

import chess

from bellrook.hdl.errors import ChipError, WrongAnswerError
from bellrook.hdl.progress import Progress
from bellrook.host.engine import Engine
from bellrook.host.uci.blocking import BlockingPlayer
from bellrook.host.uci.client import Forfeit, Program, installed
from bellrook.sim.reference.position import Position

log = logging.getLogger("bellrook")

Lap = tuple[int, float]
"""Nodes, and the seconds that they took."""

Runner = Callable[[str], Lap]

RIVALS = {"stockfish": "stockfish", "glaurung": "glaurung", "ethereal": "ethereal-chess"}
"""Their programs, as Debian names them."""

RIVAL_MARGIN_S = 10.0


def race(runners: Mapping[str, Runner], fens: Sequence[str], show: Progress) -> dict[str, float]:
    """Each runner's nodes a second."""
    laps: dict[str, list[Lap]] = {name: [] for name in runners}
    for done, fen in enumerate(fens):
        show(f"timing {', '.join(runners)}: {done} of {len(fens)} positions")
        for name, runner in runners.items():
            laps[name].append(runner(fen))
    totals = {name: [*map(sum, zip(*each, strict=True))] for name, each in laps.items()}
    return {name: nodes / seconds for name, (nodes, seconds) in totals.items() if nodes and seconds}


def searcher(engine: Engine, time_s: float) -> Runner:
    """A job that the time limit cuts short counts, as a rival's last depth does."""

    def run(fen: str) -> Lap:
        analysis = engine.analyse(fen, time_s=time_s)
        return analysis.nodes, analysis.seconds

    return run


@contextmanager
def rival(name: str, time_s: float) -> Iterator[Runner | None]:
    """An installed UCI engine on one thread, by its own count of nodes and of time."""
    program, engine = installed(name), None
    try:
        engine = BlockingPlayer(Program([program])) if program else None
    except ChipError as error:
        log.warning(f"{name} is left out, as it does not start: {error}")
    if engine is None:
        yield None
        return

    def run(fen: str) -> Lap:
        try:
            engine.new_game()
            limits = f"movetime {max(1, round(1000 * time_s))}"
            figures = engine.move(chess.Board(fen), limits, time_s + RIVAL_MARGIN_S).figures
        except (ChipError, Forfeit) as error:
            log.warning(f"{name} failed in {fen} ({error}), so that position is left out")
            return 0, 0.0
        return figures.get("nodes", 0), figures.get("time", 0) / 1000

    with closing(engine):
        yield run


def _python_chess_perft(board: chess.Board, depth: int) -> int:
    if depth == 0:
        return 1
    leaves = 0
    for move in board.legal_moves:
        board.push(move)
        leaves += _python_chess_perft(board, depth - 1)
        board.pop()
    return leaves


def _reference_perft(position: Position, depth: int) -> int:
    if depth == 0:
        return 1
    return sum(_reference_perft(position.after(move), depth - 1) for move in position.legal_moves())


def perft_runners(sim: Engine, depth: int) -> dict[str, Runner]:
    """Each makes every leaf, and must count as many as the others. The reference is a ply less."""
    counts: dict[tuple[str, int], int] = {}

    def timed(count: Callable[[str, int], int], plies: int) -> Runner:
        def run(fen: str) -> Lap:
            started_s = time.perf_counter()
            leaves = count(fen, plies)
            if counts.setdefault((fen, plies), leaves) != leaves:
                raise WrongAnswerError(f"the perft counts of {fen} differ; please report this")
            return leaves, time.perf_counter() - started_s

        return run

    return {
        "sim-perft": timed(lambda fen, plies: sim.perft(fen, depth=plies).nodes, depth),
        "python-chess-perft": timed(
            lambda fen, plies: _python_chess_perft(chess.Board(fen), plies), depth
        ),
        "reference-perft": timed(
            lambda fen, plies: _reference_perft(Position.from_fen(fen), plies), depth - 1
        ),
    }
