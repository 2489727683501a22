"""The order in which the host tries moves."""

import chess
import pytest

from bellrook.hdl.spec.techniques import EVERY_TECHNIQUE, Technique
from bellrook.host.formats.notation import read_position
from bellrook.host.tables.ordering import Ordering, Stage
from bellrook.host.tables.packed_move import NO_MOVE, packed, unpacked
from bellrook.sim.testbench.positions import rich_boards


@pytest.fixture
def ordering():
    ordering = Ordering()
    ordering.start(EVERY_TECHNIQUE)
    return ordering


def stages(ordering, board):
    return {unpacked(at.move).uci(): at.stage for at in ordering.moves(board, 0, NO_MOVE)}


def test_each_legal_move_comes_once(ordering):
    for board in rich_boards(100, seed=31):
        found = [at.move for at in ordering.moves(board, 0, NO_MOVE)]
        assert sorted(found) == sorted(map(packed, board.legal_moves)), board.fen()


@pytest.mark.parametrize(
    ("fen", "move", "stage"),
    [
        ("6bk/8/8/8/8/2N5/8/K7 w - -", "c3d5", Stage.UNSAFE),  # A bishop attacks the target,
        ("6bk/8/8/8/4P3/2N5/8/K7 w - -", "c3d5", Stage.SAFE),  # but a pawn covers it.
        ("6bk/8/8/8/4P3/2N5/8/K7 w - -", "c3b5", Stage.SAFE),
        ("7k/8/8/3p4/8/2N5/8/K7 w - -", "c3d5", Stage.GOOD_CAPTURE),  # The pawn is undefended,
        ("6bk/8/8/3p4/8/2N5/8/K7 w - -", "c3d5", Stage.UNSAFE),  # or defended,
        ("6bk/8/8/3p4/8/2N5/8/K2R4 w - -", "c3d5", Stage.GOOD_CAPTURE),  # or attacked twice,
        ("7k/8/2p5/3p4/8/2N5/8/K2R4 w - -", "c3d5", Stage.UNSAFE),  # but defended by a pawn.
        ("7k/P7/8/8/8/8/8/K7 w - -", "a7a8q", Stage.GOOD_CAPTURE),
        ("7k/P7/8/8/8/8/8/K7 w - -", "a7a8n", Stage.SAFE),
    ],
)
def test_a_move_has_the_stage_that_the_chip_gives_it(ordering, fen, move, stage):
    assert stages(ordering, chess.Board(fen))[move] == stage


def test_a_cutoff_makes_a_killer_at_its_ply_and_a_history_at_all_others(ordering):
    board, failed, cutoff = (
        chess.Board(),
        *(packed(chess.Move.from_uci(at)) for at in ("e2e4", "a2a3")),
    )
    ordering.start(~Technique.COUNTER_MOVES)
    ordering.learn(board, 3, 8, [failed, cutoff], has_cutoff=True)
    assert next(ordering.moves(board, 3, NO_MOVE))[:2] == (cutoff, Stage.KILLER)
    first, *_, last = ordering.moves(board, 1, NO_MOVE)
    assert (first[:2], last[:2]) == ((cutoff, Stage.SAFE), (failed, Stage.SAFE))
    assert first.credit > last.credit


def test_a_cutoff_makes_a_counter_move_to_the_same_move_alone(ordering):
    reply = packed(chess.Move.from_uci("a7a6"))
    ordering.learn(read_position(moves="e4"), 1, 1, [reply], has_cutoff=True)
    assert stages(ordering, read_position(moves="Nf3 Nf6 e4"))["a7a6"] == Stage.KILLER
    assert stages(ordering, read_position(moves="d4"))["a7a6"] == Stage.SAFE


def test_the_root_moves_that_took_most_work_come_first_until_the_next_search(ordering):
    board, slow, slower = (
        chess.Board(),
        *(packed(chess.Move.from_uci(at)) for at in ("a2a3", "h2h3")),
    )
    fresh = ordering.root_moves(board)
    ordering.note_effort(slow, 100)
    ordering.note_effort(slower, 200)
    assert [at.move for at in ordering.root_moves(board)[:2]] == [slower, slow]
    ordering.start(EVERY_TECHNIQUE)
    assert ordering.root_moves(board) == fresh
