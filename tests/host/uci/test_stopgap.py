"""The move that the host finds alone, while the device is not open."""

import math

import chess
import pytest

from bellrook.host import Score
from bellrook.host.uci.stopgap import stopgap_move
from bellrook.sim.testbench import rich_boards


def found(board, time_s):
    return stopgap_move(board, board.legal_moves, time_s)


def after(board, move):
    board = board.copy()
    board.push(move)
    return board


def test_with_no_time_it_takes_every_mate_in_one():
    boards = [at for at in rich_boards(150) if any(at.legal_moves)]
    mates = [at for at in boards if any(after(at, move).is_checkmate() for move in at.legal_moves)]
    assert mates
    for board in mates:
        move, score = found(board, 0)
        assert after(board, move).is_checkmate(), board.fen()
        assert score == Score(mate=1)


@pytest.mark.parametrize("time_s", [0, math.inf])
@pytest.mark.parametrize("fen", ["8/6P1/7k/8/6KP/8/8/8 w - -", "7k/5n2/4Q1K1/8/8/8/8/8 w - -"])
def test_it_does_not_stalemate_when_ahead_even_to_win_material(fen, time_s):
    board = chess.Board(fen)
    assert not after(board, found(board, time_s)[0]).is_stalemate()


@pytest.mark.parametrize(
    ("fen", "bait"),
    [("4k3/2p5/3p4/8/8/8/7P/3QK3 w - -", "d1d6"), ("4r1k1/5ppp/8/8/8/n7/5PPP/R5K1 w - -", "a1a3")],
    ids=["a recapture", "a mate on the back rank"],
)
def test_with_time_it_sees_what_a_capture_allows(fen, bait):
    board = chess.Board(fen)
    assert found(board, 0)[0].uci() == bait
    assert found(board, math.inf)[0].uci() != bait


def test_with_time_it_finds_a_fork():
    assert found(chess.Board("q3k3/8/8/1N6/8/8/7P/4K3 w - -"), math.inf)[0].uci() == "b5c7"
