"""How well the marks of ``bellrook annotate`` agree with a strong engine.

The games are Stockfish's own, played with so few nodes that they have mistakes. It then judges each
move with many nodes. Games and verdicts are kept in a log, from which a run goes on.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import chess
import chess.engine
import chess.pgn

from bellrook.host.batch.openings import read_openings, shuffled
from bellrook.host.batch.players import UciPlayer
from bellrook.host.batch.referee import Rules
from bellrook.host.batch.table import Table
from bellrook.host.uci.client import Program, installed

PLAYING_NODES, JUDGING_NODES = 500, 200_000
MOST_MOVES = 35
HARMLESS, HARMFUL = 0.025, 0.1
"""In expected points lost."""


def play(stockfish: str, start: chess.Board) -> list[str]:
    """One process plays both sides."""
    player = UciPlayer(Program([stockfish]), f"nodes {PLAYING_NODES}")
    with closing(Table(player, player, Rules(max_moves=MOST_MOVES))) as table:
        return [reply.move.uci() for reply in table.play(start).replies]


def judge(engine: chess.engine.SimpleEngine, fen: str, moves: list[str]) -> dict[str, Any]:
    """``cp`` is for the mover, before each move and after the last."""
    board, best, cp = chess.Board(fen), [], []
    for uci in [*moves, None]:
        verdict = engine.analyse(board, chess.engine.Limit(nodes=JUDGING_NODES), game=fen)
        best.append(verdict.get("pv", [chess.Move.null()])[0].uci())
        cp.append(verdict["score"].relative.score(mate_score=10_000))
        if uci:
            board.push_uci(uci)
    return {"fen": fen, "moves": moves, "best": best, "cp": cp}


def losses(game: dict[str, Any]) -> list[float]:
    points = [chess.engine.Cp(cp).wdl(model="lichess").expectation() for cp in game["cp"]]
    return [
        0.0 if move == best else before - (1 - after)
        for move, best, (before, after) in zip(
            game["moves"], game["best"], itertools.pairwise(points), strict=False
        )
    ]


def marks(games: list[dict[str, Any]], command: list[str]) -> list[bool]:
    with tempfile.TemporaryDirectory() as folder:
        plain, annotated = Path(folder, "plain.pgn"), Path(folder, "annotated.pgn")
        plain.write_text(
            "".join(f'[FEN "{game["fen"]}"]\n\n{" ".join(game["moves"])} *\n\n' for game in games)
        )
        subprocess.run([*command, plain, "--output", annotated], check=True)
        with annotated.open() as file:
            read = iter(lambda: chess.pgn.read_game(file), None)
            return [bool(node.nags) for game in read for node in game.mainline()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path)
    parser.add_argument("log", type=Path)
    parser.add_argument("--stockfish", default=installed("stockfish"))
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="decides the openings")
    options, for_annotate = parser.parse_known_args()

    options.log.touch()
    games = [json.loads(line) for line in options.log.read_text().splitlines()]
    openings = shuffled(read_openings(options.openings), options.seed)
    with chess.engine.SimpleEngine.popen_uci(options.stockfish) as engine:
        for board in itertools.islice(openings, len(games), max(options.games, len(games))):
            games.append(judge(engine, board.fen(), play(options.stockfish, board)))
            with options.log.open("a") as file:
                print(json.dumps(games[-1]), file=file)

    bellrook = str(Path(sys.executable).with_name("bellrook"))
    lost = [loss for game in games for loss in losses(game)]
    judged = list(zip(lost, marks(games, [bellrook, "annotate", *for_annotate]), strict=True))
    false = [loss < HARMLESS for loss, marked in judged if marked]
    found = [marked for loss, marked in judged if loss >= HARMFUL]
    print(f"{len(judged)} moves in {len(games)} games")
    print(f"marks on moves that lose under {HARMLESS}: {sum(false)} of {len(false)}")
    print(f"moves that lose {HARMFUL} or more, and are marked: {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main()
