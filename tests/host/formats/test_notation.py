"""Positions and moves as people type them."""

import contextlib
from copy import deepcopy

import chess
import chess.variant
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bellrook.host import ChipError
from bellrook.host.formats.notation import read_position
from bellrook.sim.testbench.positions import KIWIPETE, rich_boards
from bellrook.sim.testbench.scoreboard import fen_of
from commands import bellrook


@pytest.mark.parametrize(
    ("fen", "fault"),
    [
        ("4k3/8/8/8/8/8/8/4RK2 w - - 0 1", "Black is in check, but it is White's move"),
        ("8/8/8/8/8/8/8/4K3 w - - 0 1", "Black has no king"),
        ("4k3/8/8/8/8/8/8/K3K3 w - - 0 1", "White has 2 kings"),
        ("8/8/8/8/8/8/8/3kK3 w - - 0 1", "Black is in check"),
        ("P3k3/8/8/8/8/8/8/4K3 w - - 0 1", "a pawn stands on a8"),
        ("rnbqkbnr/pppppppp/8/8/4N3/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", "too many pieces (17)"),
        ("", "4 to 6 fields, not 0"),
        ("4k3/8/8/8/8/8/4K3 w - - 0 1", "8 ranks, not 7"),
        ("4k4/8/8/8/8/8/8/4K3 w - - 0 1", "rank 8 needs 8 squares, not 9"),
        ("4k3/8/8/8/8/8/8/4K2X w - - 0 1", "rank 1 has 'X'"),
        ("4k3/44/8/8/8/8/8/4K3 w - - 0 1", "two counts in a row"),
        ("4k3/8/8/8/8/8/8/4K3 x - - 0 1", "must be w or b"),
        ("4k3/8/8/8/8/8/8/4K3 w Z - 0 1", "castling rights"),
        ("4k3/8/8/8/8/8/8/4K3 w - e3 0 1", "on rank 6"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "halfmove clock"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 x", "move number"),
        ("\x1b[2J w - - 0 1", "\\x1b[2J"),
    ],
)
def test_a_bad_position_is_refused_by_its_fault(fen, fault):
    bellrook("moves", fen).refused(fault)


@pytest.mark.parametrize(
    ("moves", "fault"),
    [
        ("e2e5", "'e2e5' is illegal"),
        ("e4 e4", "'e4' is illegal"),
        ("e4 banana", "neither UCI"),
        ("0000", "is a pass"),
        ("Nf3 a6 d3 a5 Nd2", "is ambiguous"),
    ],
)
def test_a_bad_move_is_refused_by_its_fault(moves, fault):
    bellrook("moves", "--moves", moves).refused(fault, "bellrook moves")


def test_rights_without_their_pieces_are_cut_with_a_notice():
    run = bellrook("perft", "4k3/8/8/8/8/8/8/R3K3 w KQkq - 0 1", "--depth", 1, "--json")
    assert run.json["nodes"] == 16
    assert run.err.count("castling rights cut to Q,") == 1


def test_an_en_passant_square_without_its_pawn_is_dropped_with_a_notice():
    run = bellrook("moves", "4k3/8/8/3nP3/8/8/8/4K3 w - d6 0 1", "--json")
    assert "e5d6" not in run.json["moves"]
    assert "en passant square dropped" in run.err


def test_counters_default_to_0_and_1():
    assert read_position("6k1/5ppp/8/8/8/8/8/R3K3 w Q -").fen().endswith(" Q - 0 1")


def test_a_pasted_fen_is_understood():
    assert read_position(f"\u201c{KIWIPETE.replace('-', chr(0x2013))}\u201d").fen() == KIWIPETE
    for text in (
        f'"{KIWIPETE}"',
        f"  {KIWIPETE.replace(' ', '   ')}\n",
        KIWIPETE.replace(" ", "_"),
    ):
        assert read_position(text).fen() == KIWIPETE
    assert bellrook("perft", *KIWIPETE.split(), "--depth", 1, "--json").json["nodes"] == 48


def test_uci_san_and_move_numbers_mix():
    board = read_position(moves="1. e4 e7e5 2.Nf3! Nc6 3. Bc4 3... Bc5 0-0")
    assert board.peek() == chess.Move.from_uci("e1g1")


def test_a_board_is_copied_with_its_history_and_checked():
    for board in rich_boards(50):
        copy = read_position(board)
        assert copy is not board
        assert (fen_of(copy), copy.move_stack) == (fen_of(board), board.move_stack)
    with pytest.raises(ChipError, match="no king"):
        read_position(chess.Board.empty())
    with pytest.raises(ChipError, match="standard chess and Chess960 only"):
        read_position(chess.variant.AtomicBoard())


@given(at=st.integers(0, len(KIWIPETE)), cut=st.integers(0, 3), text=st.text(max_size=3))
def test_a_damaged_fen_is_read_or_refused_but_never_crashes(at, cut, text):
    with contextlib.suppress(ChipError):
        board = read_position(KIWIPETE[:at] + text + KIWIPETE[at + cut :])
        assert board.king(chess.WHITE) is not None
        assert not board.was_into_check()


SHUFFLE = "e4 e5 Nf3 Nf6 Ng1 Ng8 d4"
EDITS = {
    "turn": lambda board: setattr(board, "turn", chess.WHITE),
    "rights": lambda board: board.set_castling_fen("Kq"),
    "bare rights": lambda board: setattr(board, "castling_rights", chess.BB_A1),
    "piece": lambda board: board.remove_piece_at(chess.H1),
    "bitboard": lambda board: chess.BaseBoard.remove_piece_at(board, chess.H1),
    "clock": lambda board: setattr(board, "halfmove_clock", 99),
    "number": lambda board: setattr(board, "fullmove_number", 40),
    "pass": lambda board: board.push(chess.Move.null()),
    "illegal move": lambda board: board.push(chess.Move.from_uci("a7a3")),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("later_plies", [0, 2])
def test_an_edited_board_is_taken_as_it_stands_with_the_moves_since(edit, later_plies):
    board = read_position(moves=SHUFFLE)
    edit(board)
    later = ["b1c3", "b8c6"][:: 1 if board.turn else -1][:later_plies]
    for move in later:
        board.push_uci(move)
    before = deepcopy(vars(board) | {"_stack": len(board._stack)})
    found = read_position(board)
    assert found.fen() == board.copy(stack=False).fen()
    assert [move.uci() for move in found.move_stack] == later
    assert vars(board) | {"_stack": len(board._stack)} == before


def test_an_en_passant_square_that_was_taken_away_stays_away(twin):
    board = read_position(moves="e4 a6 e5 d5")
    assert twin.perft(board, depth=1).nodes == 31
    board.ep_square = None
    assert twin.perft(board, depth=1).nodes == 30


def test_an_edited_board_is_searched_for_the_side_that_is_now_to_move(twin):
    board = read_position("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "Rb1")
    board.turn = chess.WHITE
    assert twin.analyse(board, depth=2).best_move == chess.Move.from_uci("b1b8")


def test_an_edit_that_makes_a_board_unplayable_is_refused():
    board = read_position(moves="e4 f5 Qh5+")
    board.turn = chess.WHITE
    with pytest.raises(ChipError, match="Black is in check"):
        read_position(board)
