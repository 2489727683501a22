"""The reference against python-chess, and against itself."""

import chess
import pytest

from bellrook.hdl.weights.sets import CLASSIC_WEIGHTS
from bellrook.sim.reference.evaluation import counts
from bellrook.sim.reference.position import Position, perft
from bellrook.sim.reference.search import Negamax
from bellrook.sim.testbench.positions import KIWIPETE, rich_boards
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from positions import light_boards, reference_game


def test_the_seeded_positions_are_rich_in_special_moves():
    boards = rich_boards(100)

    def having(test):
        return sum(any(test(board, move) for move in board.legal_moves) for board in boards)

    assert having(chess.Board.is_castling) >= 15
    assert having(chess.Board.is_en_passant) >= 5
    assert having(lambda board, move: move.promotion) >= 15
    assert sum(board.is_check() for board in boards) >= 10


def test_moves_and_their_results_are_python_chesss(thorough):
    for board in rich_boards(1000 if thorough else 200):
        position = reference_of(board)
        moves = {move.uci(): move for move in position.legal_moves()}
        assert moves.keys() == {move.uci() for move in board.legal_moves}, fen_of(board)
        assert position.in_check(position.white) == board.is_check(), fen_of(board)
        for name, move in moves.items():
            board.push_uci(name)
            assert position.after(move) == reference_of(board), fen_of(board)
            board.pop()


def test_positions_are_the_same_just_when_python_chess_says_so():
    for board in rich_boards(200):
        usable = reference_game(board)[-1].identity()[3]
        assert (usable is not None) == board.has_legal_en_passant(), fen_of(board)


def test_perft():
    assert perft(Position.from_fen(KIWIPETE), 2) == 2039


def test_alpha_beta_leaves_the_value_of_negamax_alone():
    for board in light_boards(25, seed=9):
        game = [reference_of(board)]
        whole = Negamax(CLASSIC_WEIGHTS, stack_plies=5, cut=False).value(game, 1)
        assert Negamax(CLASSIC_WEIGHTS, stack_plies=5).value(game, 1) == whole, fen_of(board)


@pytest.mark.parametrize(
    ("placement", "term", "count"),
    [
        ("7k/8/8/8/8/8/8/KN6", "mobility", 5),
        ("7k/8/8/8/8/8/8/KN6", "control", 1),
        ("7k/8/2P5/2P5/2P2P2/5P2/7P/K7", "doubled", 2),
        ("7k/8/8/8/P7/P7/2PP2P1/K7", "isolated", 2),
        ("7k/8/8/2p5/4P3/3P4/8/K7", "backward", 1),
        ("7k/8/2p5/8/4P3/3P4/8/K7", "backward", 0),
        ("7k/1p6/8/P2P3p/3P2P1/8/8/K7", "passed", 1),
        ("7k/P7/2P5/4P3/6P1/8/8/K7", "passed_advance", 7),
        ("7k/2p5/8/8/8/1R6/3P4/KRRR4", "open_file", 1),
        ("7k/2p5/8/8/8/1R6/3P4/KRRR4", "half_open_file", 1),
        ("7k/8/8/8/8/8/8/KBB5", "bishop_pair", 1),
        ("7k/8/8/8/8/8/8/KB1B4", "bishop_pair", 0),
        ("k7/8/8/8/7P/6P1/4PP2/6K1", "king_shelter", 2),
        ("7k/R7/8/8/8/8/8/K7", "king_attack", 2),
    ],
)
def test_terms_count_what_the_manual_says(placement, term, count):
    board = chess.Board(f"{placement} w - - 0 1")
    assert counts(reference_of(board), white=True)[term] == count
    assert counts(reference_of(board.mirror()), white=False)[term] == count
