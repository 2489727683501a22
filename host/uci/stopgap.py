"""A move for a GUI that cannot wait for the device. The host finds it alone, by material.

It is a plain alpha-beta search in python-chess, which needs nothing compiled.
"""

import time
from collections.abc import Iterable
from contextlib import suppress

import chess

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.host.control.results import Score
from bellrook.host.tables.ordering import mvv_lva

PIECE_VALUES_CP = 0, 100, 300, 300, 500, 900, 0
"""By python-chess's number for each kind of piece."""

CENTRE_CP = 5
"""For a pawn or a minor piece, each step from the edge is worth this much."""

DEEPEST = 3


class _OutOfTimeError(Exception):
    """Unwinds a depth that was not finished."""


def stopgap_move(
    board: chess.Board, moves: Iterable[chess.Move], time_s: float
) -> tuple[chess.Move, Score]:
    """The best of these moves. Even with no time, it sees which of them end the game."""
    board, deadline_s = board.copy(), time.monotonic() + time_s
    scores = {move: _static_score_after(board, move) for move in moves}
    best, best_score = max(scores.items(), key=lambda item: item[1])
    with suppress(_OutOfTimeError):
        for depth in range(DEEPEST):
            alpha = -INFINITY
            # The best move so far comes first, so whatever beats it is better at this depth too.
            for move in sorted(scores, key=lambda move: (move != best, -scores[move])):
                board.push(move)
                score = -_search(board, depth, 1, -INFINITY, -alpha, deadline_s)
                board.pop()
                if score > alpha:
                    best, best_score, alpha = move, score, score
    return best, Score.from_chip(best_score)


def _static_score_after(board: chess.Board, move: chess.Move) -> int:
    board.push(move)
    score = _final_score(board, ply=1)
    score = _evaluate(board) if score is None else score
    board.pop()
    return -score


def _final_score(board: chess.Board, ply: int) -> int | None:
    """For the side to move, if the game is over."""
    if not any(board.legal_moves):
        return ply - MATE if board.is_check() else 0
    is_draw = board.is_insufficient_material() or board.is_fifty_moves() or board.is_repetition()
    return 0 if is_draw else None


def _evaluate(board: chess.Board) -> int:
    score = 0
    for square, piece in board.piece_map().items():
        value = PIECE_VALUES_CP[piece.piece_type]
        if piece.piece_type <= chess.BISHOP:
            file, rank = chess.square_file(square), chess.square_rank(square)
            value += CENTRE_CP * (min(file, 7 - file) + min(rank, 7 - rank))
        score += value if piece.color == board.turn else -value
    return score


def _search(
    board: chess.Board, depth: int, ply: int, alpha: int, beta: int, deadline_s: float
) -> int:
    """Past the ``depth``, only captures are searched."""
    if time.monotonic() >= deadline_s:
        raise _OutOfTimeError
    if (score := _final_score(board, ply)) is not None:
        return score
    moves: Iterable[chess.Move] = board.legal_moves
    if depth <= 0:
        alpha = max(alpha, _evaluate(board))
        if alpha >= beta:
            return alpha
        moves = board.generate_legal_captures()
    for move in sorted(moves, key=lambda move: mvv_lva(board, move)):
        board.push(move)
        alpha = max(alpha, -_search(board, depth - 1, ply + 1, -beta, -alpha, deadline_s))
        board.pop()
        if alpha >= beta:
            break
    return alpha
