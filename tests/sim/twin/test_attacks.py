"""The twin's arithmetic on bitboards, against python-chess on boards that no game would reach."""

import random

import chess
import pytest

from bellrook.hdl.rules.encoding import FILE_ORDER, RANK_ORDER
from bellrook.sim.jit import jit
from bellrook.sim.twin.attacks import as_signed, diagonal_reach, most_central, straight_reach
from bellrook.sim.twin.rays import spread


def bitboards(count, seed):
    """From crowded to nearly bare."""
    chance = random.Random(seed)
    for at in range(count):
        bitboard = chess.BB_ALL
        for _ in range(at % 6):
            bitboard &= chance.getrandbits(64)
        yield bitboard


def reach(symbol, squares, occupied):
    board = chess.BaseBoard(None)
    board.set_piece_map(dict.fromkeys(chess.SquareSet(occupied), chess.Piece.from_symbol(symbol)))
    for square in chess.SquareSet(squares):
        board.set_piece_at(square, chess.Piece.from_symbol(symbol))
    reached = 0
    for square in chess.SquareSet(squares):
        reached |= board.attacks_mask(square)
    return as_signed(reached)


@pytest.mark.parametrize(("symbol", "slide"), [("R", straight_reach), ("B", diagonal_reach)])
def test_a_slider_stops_at_each_first_blocker(symbol, slide):
    for occupied in bitboards(30, seed=1):
        for square in chess.SQUARES:
            assert slide(square, as_signed(occupied)) == reach(symbol, 1 << square, occupied)


def test_all_the_pieces_spread_at_once_and_none_round_an_edge():
    spread_now = jit(lambda rooks, bishops, knights, empty: spread(rooks, bishops, knights, empty))
    chance = random.Random(2)
    for others in bitboards(600, seed=3):
        pieces = [
            sum(1 << at for at in chance.sample(range(64), chance.randrange(3))) for _ in "RBN"
        ]
        occupied = others | pieces[0] | pieces[1] | pieces[2]
        rooks, bishops, knights = (reach(*at, occupied) for at in zip("RBN", pieces, strict=True))
        assert spread_now(*map(as_signed, (*pieces, ~occupied))) == rooks | bishops | knights


def test_the_most_central_square_is_the_first_in_the_arbiters_order():
    order = [8 * rank + file for rank in RANK_ORDER for file in FILE_ORDER]
    for bitboard in (*filter(None, bitboards(300, seed=4)), *chess.BB_SQUARES):
        assert most_central(as_signed(bitboard)) == next(at for at in order if bitboard >> at & 1)
