"""Chess960 on the simulated chip, the twin and the reference, against python-chess."""

import random
from contextlib import closing

import chess
import pytest

from bellrook.hdl.spec.techniques import EVERY_TECHNIQUE
from bellrook.hdl.weights.sets import NAMED_WEIGHTS
from bellrook.host.batch.openings import chess960_starts
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.reference.search import ordered_moves
from bellrook.sim.testbench.positions import chess960_boards
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from chips import assert_alike, ready, search, using
from positions import reference_game


def leaves(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    total = 0
    for move in list(board.legal_moves):
        board.push(move)
        total += leaves(board, depth - 1)
        board.pop()
    return total


def castlings(board):
    return list(board.generate_castling_moves())


@pytest.mark.parametrize(
    ("fen", "move", "after"),
    [
        ("k7/8/8/8/8/8/8/6KR w H", "g1h1", "k7/8/8/8/8/8/8/5RK1 b -"),
        ("k7/8/8/8/8/8/8/4KR2 w F", "e1f1", "k7/8/8/8/8/8/8/5RK1 b -"),
        ("k7/8/8/8/8/8/8/2RK4 w C", "d1c1", "k7/8/8/8/8/8/8/2KR4 b -"),
        ("k7/8/8/8/8/8/8/5K1R w H", "f1g1", "k7/8/8/8/8/8/8/6KR b -"),
    ],
)
def test_a_path_ends_where_it_should(engine, fen, move, after):
    played = engine.perft(f"{fen} -", moves=move, depth=3, divide=True, chess960=True)
    assert played.divide == engine.perft(f"{after} -", depth=3, divide=True).divide


@pytest.mark.parametrize(
    ("fen", "legal"),
    [
        ("4k3/8/8/8/8/8/8/qRK3R1 w GB -", {"c1g1"}),
        ("4k3/8/8/8/8/8/8/rR2K3 w B -", set()),
        ("3r1k2/8/8/8/8/8/8/RK5R w HA -", {"b1a1"}),
    ],
)
def test_the_king_must_be_safe_without_its_rook(engine, fen, legal):
    board = chess.Board(fen, chess960=True)
    assert {move.uci() for move in engine.legal_moves(board) if board.is_castling(move)} == legal


def test_the_reference_plays_as_python_chess_does():
    for board in chess960_boards(150):
        position = reference_game(board)[-1]
        assert position.identity() == reference_of(board).identity(), fen_of(board)
        found = {move.uci() for move in position.legal_moves()}
        assert found == {move.uci() for move in board.legal_moves}, fen_of(board)


def test_moves_come_in_the_references_order(engine):
    for board in chess960_boards(100, seed=2):
        expected = [move.uci() for move in ordered_moves(reference_of(board))]
        assert [move.uci() for move in engine.legal_moves(board)] == expected, fen_of(board)


def test_perft_from_all_starts(sim, twin, thorough):
    depth = 3 if thorough else 2
    for board in chess960_starts():
        counts = [engine.perft(board, depth=depth).nodes for engine in (sim, twin)]
        assert counts == [leaves(board, depth)] * 2, board.fen()


def test_perft_from_random_games(sim, twin, thorough):
    boards = chess960_boards(600 if thorough else 40, seed=3)
    assert sum(map(bool, map(castlings, boards))) > len(boards) / 4
    for board in boards:
        counts = [engine.perft(board, depth=3).nodes for engine in (sim, twin)]
        assert counts == [leaves(board, 3)] * 2, fen_of(board)


def test_the_score_follows_each_castling(engine):
    for board in chess960_boards(60, seed=4):
        for move in castlings(board):
            board.push(move)
            expected = evaluate(reference_of(board), NAMED_WEIGHTS["network"])
            assert engine.evaluate(board).score == sum(expected.values()), fen_of(board)
            board.pop()


def test_chip_and_twin_search_alike(thorough):
    weights = NAMED_WEIGHTS["network"]
    with (
        closing(ready("sim", weights=weights)) as sim,
        closing(ready("twin", weights=weights)) as twin,
    ):
        devices = (using(device, EVERY_TECHNIQUE) for device in (sim, twin))
        boards = [at for at in chess960_boards(400 if thorough else 40, 5) if at.castling_rights]
        assert_alike(*devices, boards, random.Random(1), 4_000)


@pytest.mark.parametrize("name", ["sim", "twin"])
def test_a_position_after_castling_can_repeat(name):
    """So the key after castling is that of the same pieces, however they came there."""
    board = chess.Board("k7/8/8/8/8/8/PPP2PP1/5KR1 w G -", chess960=True)
    for move in ["f1g1", *["a8b8", "f1e1", "b8a8", "e1f1"] * 2]:
        board.push_uci(move)
    with closing(ready(name, weights=NAMED_WEIGHTS["network"])) as device:
        assert search(device, board, 1, ply=9).score == 0
        board.pop()
        board.push_uci("e1d1")
        assert search(device, board, 1, ply=9).score < -100


def test_castling_is_found_as_the_best_move(engine):
    board = chess.Board("2rkr3/2p1p3/8/8/8/8/8/RK6 w A -", chess960=True)
    analysis = engine.analyse(board, depth=6)
    assert (analysis.best_move.uci(), analysis.score.mate) == ("b1a1", 1)
