"""Holds what a design gave to what the reference says."""

from collections import Counter
from collections.abc import Iterable

import chess

from bellrook.hdl.weights.sets import named_weights
from bellrook.hdl.weights.weights import Weights
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.reference.position import Position
from bellrook.sim.reference.search import ordered_moves


class MismatchError(AssertionError):
    """The design is wrong. The message has the position, as a FEN and as a diagram."""

    def __init__(self, board: chess.Board, *faults: str) -> None:
        game = " (Chess960)" * board.chess960
        super().__init__("\n".join([f"in {fen_of(board)}{game}", str(board), *faults]))


def fen_of(board: chess.Board) -> str:
    """With the en passant square even if no pawn can take there."""
    return board.fen(en_passant="fen")


def reference_of(board: chess.Board) -> Position:
    return Position.from_fen(fen_of(board), board.chess960)


def check_moves(board: chess.Board, moves: Iterable[str], *, ordered: bool = False) -> None:
    """``moves`` are in UCI. If ``ordered``, they must come in the chip's own order."""
    found, legal = list(moves), [move.uci() for move in ordered_moves(reference_of(board))]
    faults = {
        "missing": [move for move in legal if move not in found],
        "extra": [move for move in dict.fromkeys(found) if move not in legal],
        "given twice": [move for move, times in Counter(found).items() if times > 1],
    }
    if ordered and found != legal and not any(faults.values()):
        faults = {"given in the order": found, "but due in the order": legal}
    if lines := [f"{fault}: {' '.join(which)}" for fault, which in faults.items() if which]:
        raise MismatchError(board, *lines)


def check_score(board: chess.Board, score: int, weights: Weights | str = "network") -> None:
    """``score`` is for the side to move. ``weights`` may be the name of a set."""
    weights = named_weights(weights) if isinstance(weights, str) else weights
    terms = evaluate(reference_of(board), weights)
    if score != sum(terms.values()):
        shares = ", ".join(f"{term} {share:+}" for term, share in terms.items() if share)
        raise MismatchError(board, f"the score is {score}, not {sum(terms.values())} ({shares})")
