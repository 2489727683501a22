"""Plays elementary endings against a lone king that another engine defends, with no tablebases.

Syzygy tables only choose the starts, which must be won, and are not given to either side.
"""

import argparse
import itertools
import random
import sys
from collections.abc import Iterator

import chess
import chess.syzygy

from bellrook.host.batch.match import Pairing, own_program, play_match
from bellrook.host.batch.referee import Game, Rules, TimeControl
from bellrook.host.cli.console import note
from bellrook.host.uci.client import Program

WON = 2
ENDINGS = "Q", "R", "P"
"""What the stronger king has with it."""


def won_starts(ending: str, tables: chess.syzygy.Tablebase) -> Iterator[chess.Board]:
    """Seeded and random, with the stronger side to move, and White and Black by turns."""
    pieces = [chess.PIECE_SYMBOLS.index(letter) for letter in ending.lower()]
    rng = random.Random(pieces[0])
    for color in itertools.cycle(chess.COLORS):
        placed = (chess.KING, color), *((piece, color) for piece in pieces), (chess.KING, not color)
        while True:
            board = chess.Board.empty()
            board.turn = color
            for square, piece in zip(rng.sample(chess.SQUARES, len(placed)), placed, strict=True):
                board.set_piece_at(square, chess.Piece(*piece))
            if board.is_valid() and tables.probe_wdl(board) == WON:
                yield board
                break


def mates(ours: Program, defender: Program, starts: list[chess.Board], rules: Rules) -> list[int]:
    """The number of moves that each mate took. A start that gave none is printed."""
    lengths = []

    def on_game(pairing: Pairing, game: Game) -> None:
        if game.board.is_checkmate():
            lengths.append((len(game.replies) + 1) // 2)
        else:
            print(f"  no mate from {pairing.start.fen()}: {game.ending}", flush=True)

    pairings = (Pairing(number, start, start.turn) for number, start in enumerate(starts, 1))
    if play_match(ours, defender, pairings, rules, on_game):
        sys.exit("interrupted")
    return lengths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("syzygy", help="a folder with the tables of those endings")
    parser.add_argument("endings", nargs="*", default=ENDINGS, help="such as BN")
    parser.add_argument("--weights", default="default")
    parser.add_argument("--defender", default="stockfish")
    parser.add_argument("--device", default="twin")
    parser.add_argument("--tc", default="10+0.1")
    parser.add_argument("--starts", type=int, default=20)
    options = parser.parse_args()

    ours = own_program(options.device, weights=options.weights, progress=note)
    defender = Program([options.defender], {})
    rules = Rules(TimeControl.read(options.tc))
    with chess.syzygy.open_tablebase(options.syzygy) as tables:
        for ending in options.endings:
            starts = list(itertools.islice(won_starts(ending, tables), options.starts))
            lengths = mates(ours, defender, starts, rules)
            print(
                f"K+{ending} against K: {len(lengths)} mates from "
                f"{len(starts)} starts, in {max(lengths, default=0)} moves at most",
                flush=True,
            )


if __name__ == "__main__":
    main()
