"""The order in which the host tries moves."""

import chess
import pytest

from bellrook.hdl.spec.techniques import EVERY_TECHNIQUE
from bellrook.host.tables.ordering import RISKY, Ordering
from bellrook.host.tables.packed_move import NO_MOVE, packed, unpacked
from bellrook.sim.testbench.positions import rich_boards


@pytest.fixture
def ordering():
    ordering = Ordering()
    ordering.start(EVERY_TECHNIQUE)
    return ordering


def groups(ordering, board):
    return {unpacked(move).uci(): group for move, group in ordering.moves(board, 0, NO_MOVE)}


def test_each_legal_move_comes_once(ordering):
    for board in rich_boards(100, seed=31):
        found = [move for move, _ in ordering.moves(board, 0, NO_MOVE)]
        assert sorted(found) == sorted(map(packed, board.legal_moves)), board.fen()


@pytest.mark.parametrize(
    ("fen", "move", "risky"),
    [
        ("7k/8/2p5/8/4P3/2N5/8/K7 w - -", "c3d5", True),  # A pawn takes a defended knight,
        ("6bk/8/8/8/4P3/2N5/8/K7 w - -", "c3d5", False),  # but a bishop only trades with it,
        ("6bk/8/8/8/8/2N5/8/K7 w - -", "c3d5", True),  # unless nothing defends.
        ("3r3k/8/8/8/8/8/3R4/K2R4 w - -", "d2d5", False),  # The rook behind defends.
        ("3r3k/8/8/8/8/8/3R4/K7 w - -", "d2d5", True),
    ],
)
def test_a_quiet_move_that_loses_a_man_is_risky(ordering, fen, move, risky):
    assert (groups(ordering, chess.Board(fen))[move] == RISKY) == risky


def test_a_threatened_man_flees_first(ordering):
    moves = list(groups(ordering, chess.Board("7k/8/8/8/8/1p6/R7/4K1N1 w - -")))
    flights = [move for move in moves if move.startswith("a2") and move != "a2c2"]
    assert moves[: len(flights)] == flights
    assert moves[-1] == "a2c2"


def test_the_root_moves_that_took_most_work_come_first_until_the_next_search(ordering):
    board, slow, slower = (
        chess.Board(),
        *(packed(chess.Move.from_uci(at)) for at in ("a2a3", "h2h3")),
    )
    fresh = ordering.root_moves(board)
    ordering.note_effort(slow, 100)
    ordering.note_effort(slower, 200)
    assert [move for move, _ in ordering.root_moves(board)[:2]] == [slower, slow]
    ordering.start(EVERY_TECHNIQUE)
    assert ordering.root_moves(board) == fresh
