"""Between python-chess's boards and moves, and the chip's."""

from collections.abc import Iterator
from functools import cache

import chess

from bellrook.hdl.protocol import jobs
from bellrook.hdl.rules.castling import CASTLINGS
from bellrook.hdl.rules.encoding import FIFTY_MOVES

from .checks import miscomputed
from .device import Device

_path_step = cache(jobs.path_step)


def step_of(board: chess.Board, move: chess.Move) -> int:
    """The ``PathStep`` of a move that is about to be made on ``board``."""
    piece = board.piece_type_at(move.from_square) or 0
    captured = board.piece_type_at(move.to_square) or 0
    return _path_step(
        move.from_square,
        move.to_square,
        piece,
        captured,
        move.promotion or piece,
        board.ep_square is not None and board.has_legal_en_passant(),
    )


def is_legal(board: chess.Board, move: chess.Move) -> bool:
    """python-chess alone takes a king that captures its own rook for castling."""
    return board.is_legal(move) and board.color_at(move.to_square) != board.turn


def move_of(board: chess.Board, outcome: jobs.Outcome) -> chess.Move | None:
    """The move that a job on ``board`` reported."""
    if outcome.move is None:
        return None
    origin, target, placed = outcome.move
    move = chess.Move(origin, target, None if board.piece_type_at(origin) == placed else placed)
    if not is_legal(board, move):
        raise miscomputed(f"gave an illegal move in {board.fen()!r}")
    return move


def root_jobs(board: chess.Board) -> Iterator[jobs.Job]:
    """The jobs that, in this order, make ``board`` the root, with the history that can repeat."""
    start = board.copy(stack=min(board.halfmove_clock, FIFTY_MOVES))
    history = [start.pop() for _ in range(len(start.move_stack))][::-1]

    def men(color: chess.Color) -> dict[int, int]:
        placed = start.piece_map(mask=start.occupied_co[color])
        return {square: piece.piece_type for square, piece in placed.items()}

    rights = (start.castling_rights >> castling.rook & 1 for castling in CASTLINGS)
    yield jobs.set_up(
        men(chess.WHITE),
        men(chess.BLACK),
        black_to_move=start.turn == chess.BLACK,
        rights=sum(has << bit for bit, has in enumerate(rights)),
        passant_file=None if start.ep_square is None else chess.square_file(start.ep_square),
        clock=start.halfmove_clock,
    )
    steps = []
    for move in history:
        steps.append(step_of(start, move))
        start.push(move)
    yield from jobs.play(steps)


def set_root(device: Device, board: chess.Board) -> None:
    """Each job waits for the one before, since a device may run queued jobs in any order."""
    for job in root_jobs(board):
        device.run(job)
