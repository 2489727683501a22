"""Fits the model behind UCI_ShowWDL to the twin's games against itself.

The games are limited by nodes, so they are the same on any machine. Each is kept as it ends, and a
run that is interrupted goes on from there, unless the engine or the openings have changed.
"""

import argparse
import itertools
import json
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import chess
import numpy as np

from bellrook.hdl.toolchain.fingerprint import digest
from bellrook.host import Engine, open_device
from bellrook.host.batch.openings import read_openings, shuffled
from bellrook.host.batch.players import EnginePlayer
from bellrook.host.batch.referee import Rules
from bellrook.host.batch.table import Table
from bellrook.host.cli.console import note
from bellrook.host.compare.outsiders import version
from bellrook.host.control.limits import Limits
from bellrook.host.formats.games import DRAW, win_for
from bellrook.host.uci.wdl import CERTAIN_CP, Model

FOLDS = 5
"""Each game is held out of one of so many fits, and judged by that one."""

BANDS = 0, 50, 100, 200, 400, 800, CERTAIN_CP + 1


class Record(TypedDict):
    """A game. Each of the ``scores`` is its mover's, in centipawns, or None if it is a mate."""

    fen: str
    moves: list[str]
    scores: list[int | None]
    result: str


def play(engines: list[Engine], start: chess.Board, nodes: int) -> Record:
    """To the end by the rules, since adjudicating by score would assume what is to be measured."""
    white, black = (EnginePlayer("Bellrook", engine, Limits(nodes=nodes)) for engine in engines)
    with closing(Table(white, black, Rules())) as table:
        game = table.play(start)
    moves = [reply.move.uci() for reply in game.replies]
    scores = [reply.figures.get("cp") for reply in game.replies]
    return Record(fen=start.fen(), moves=moves, scores=scores, result=game.ending.result)


def gather(path: Path, openings: Path, games: int, nodes: int) -> list[Record]:
    """Plays the games that the file lacks."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as file, open_device("twin") as white, open_device("twin") as black:
        file.seek(0)
        lines = [line for line in file if line.endswith("\n")]  # The last may have been cut short.
        file.truncate(sum(map(len, lines)))
        records = [json.loads(line) for line in lines]
        for start in itertools.islice(shuffled(read_openings(openings), 0), len(records), games):
            records.append(play([white, black], start, nodes))
            print(json.dumps(records[-1]), file=file, flush=True)
            note(f"game {len(records)} of {games}: {records[-1]['result']}")
    return records[:games]


class Samples(NamedTuple):
    """Arrays, of each position that has a score. ``result`` is the mover's: 1, 0 or -1."""

    game: Any
    cp: Any
    pieces: Any
    result: Any

    def where(self, chosen: Any) -> "Samples":
        return Samples(*(column[chosen] for column in self))


def samples_of(records: list[Record]) -> Samples:
    rows = []
    for game, record in enumerate(records):
        board = chess.Board(record["fen"])
        for move, cp in zip(record["moves"], record["scores"], strict=True):
            result = {win_for(board.turn): 1, DRAW: 0}.get(record["result"], -1)
            if cp is not None:
                cp = max(-CERTAIN_CP, min(cp, CERTAIN_CP))
                rows.append((game, cp, board.occupied.bit_count(), result))
            board.push_uci(move)
    return Samples(*np.array(rows).T)


def predict(model: Model, samples: Samples) -> Any:
    """A row for each position: the chances of a win, a draw and a loss."""
    wins, losses = model.wins(samples.cp, samples.pieces), model.wins(-samples.cp, samples.pieces)
    return np.column_stack([wins, 1 - wins - losses, losses])


def log_loss(chances: Any, samples: Samples) -> float:
    given = chances[np.arange(len(chances)), 1 - samples.result]
    return float(-np.log(np.maximum(given, 1e-12)).mean())


def fit(samples: Samples) -> Model:
    """Scales one value at a time, by ever smaller steps, for as long as that helps."""

    def loss(values: Any) -> float:
        return log_loss(predict(Model(*values), samples), samples)

    values, step = np.full(len(Model._fields), 100.0), 0.5
    directions = np.concatenate([np.eye(len(values)), -np.eye(len(values))])
    while step > 1e-3:
        best = min(values * np.exp(step * directions), key=loss)
        values, step = (best, step) if loss(best) < loss(values) else (values, step / 2)
    return Model(*map(round, values))


def print_held_out(samples: Samples) -> None:
    """Compares the model with what happened, and with chances that ignore the score."""
    chances, blind = np.zeros((2, len(samples.cp), 3))
    for fold in range(FOLDS):
        held = samples.game % FOLDS == fold
        chances[held] = predict(fit(samples.where(~held)), samples.where(held))
        draws = np.mean(samples.result[~held] == 0)
        blind[held] = (1 - draws) / 2, draws, (1 - draws) / 2
    losses = log_loss(chances, samples), log_loss(blind, samples)
    print("held-out log loss: {:.3f}, or {:.3f} without the score".format(*losses))

    behind = samples.cp < 0
    chances[behind] = chances[behind, ::-1]
    results = np.where(behind, -samples.result, samples.result)
    for low, high in itertools.pairwise(BANDS):
        band = (low <= abs(samples.cp)) & (abs(samples.cp) < high)
        said = " ".join(f"{share:4.0%}" for share in chances[band].mean(axis=0))
        seen = " ".join(f"{np.mean(results[band] == result):4.0%}" for result in (1, 0, -1))
        games = len(set(samples.game[band]))
        print(f"lead from {low:3}, in {games:3} games: said {said}, seen {seen}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path)
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--nodes", type=int, default=10_000, help="for each move")
    options = parser.parse_args()
    source = digest(version(), options.nodes, options.openings.read_bytes())
    path = Path(f"build/wdl-games-{source[:8]}.jsonl")
    samples = samples_of(gather(path, options.openings, options.games, options.nodes))
    print(f"{options.games} games, {len(samples.cp):,} positions")
    print(f"for host/uci/wdl.py: FITTED = {fit(samples)}")
    print_held_out(samples)


if __name__ == "__main__":
    main()
