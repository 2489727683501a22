"""Positions, games and weights for tests, beyond those of the public testbench."""

import random

import chess

from bellrook.hdl.rules.encoding import PIECES
from bellrook.hdl.spec.terms import TERMS
from bellrook.hdl.weights.weights import Weights
from bellrook.sim.reference.position import Move
from bellrook.sim.testbench.positions import rich_boards
from bellrook.sim.testbench.scoreboard import reference_of


def light_boards(count, seed):
    """Thinned out, so that plain Python can search them."""
    rng, boards = random.Random(seed), []
    for rich in rich_boards(4 * count, seed):
        board = rich.copy(stack=False)
        spare = [
            at for at, piece in sorted(board.piece_map().items()) if piece.piece_type != chess.KING
        ]
        for square in rng.sample(spare, max(0, len(spare) - 9)):
            board.remove_piece_at(square)
        board.castling_rights = board.clean_castling_rights()
        if board.is_valid():
            boards.append(board)
    assert len(boards) >= count
    return boards[:count]


def reference_game(board):
    """Every position of the board's history, as the reference plays it."""
    game = [reference_of(board.root())]
    for move in board.move_stack:
        promotion = chess.piece_symbol(move.promotion).upper() if move.promotion else ""
        game.append(game[-1].after(Move(move.from_square, move.to_square, promotion)))
    return game


def random_weights(seed):
    """No two alike and none zero, so that a wrong count or entry cannot hide."""
    rng = random.Random(seed)
    sizes = iter(rng.sample(range(20, 60), 2 * len(TERMS)))
    return Weights(
        {piece: (90 * piece.value, 100 * piece.value) for piece in PIECES[:-1]},
        {
            piece: tuple((rng.randint(-99, 99), rng.randint(-99, 99)) for _ in range(32))
            for piece in PIECES
        },
        {
            term: ((-1) ** at * next(sizes), (-1) ** at * next(sizes))
            for at, term in enumerate(TERMS)
        },
    )
