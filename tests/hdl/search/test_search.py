"""The search: the chip against negamax, and the twin against the chip."""

import random
from dataclasses import replace

import chess
import pytest

from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.layouts import Status
from bellrook.hdl.rules.encoding import INFINITY, MATE, Piece
from bellrook.hdl.spec.evaluators import CLASSIC
from bellrook.hdl.weights.sets import CLASSIC_WEIGHTS
from bellrook.hdl.weights.weights import Weights
from bellrook.host.formats.notation import read_position
from bellrook.sim.reference.search import Negamax
from bellrook.sim.testbench.positions import KIWIPETE, rich_boards
from bellrook.sim.testbench.scoreboard import fen_of
from chips import ready, search
from positions import light_boards, reference_game

RETI = "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Nf6 Qd3 e5 dxe5 Qa5+ Bd2 Qxe5 O-O-O Nxe4"
A_QUEEN_DOWN = "6nk/6pp/8/8/8/q7/6PP/6NK w - - 0 1"
SHUFFLE = "Nf3 Nf6 Ng1 Ng8 "


@pytest.fixture(scope="module", params=["sim", "twin"])
def device(request):
    return ready(request.param)


def test_the_chips_score_is_negamaxs(thorough):
    sim, twin = ready("sim"), ready("twin")
    for number, board in enumerate(light_boards(200 if thorough else 60, seed=5)):
        depth = number % 4
        expected = Negamax(CLASSIC_WEIGHTS).value(reference_game(board), depth)
        assert search(sim, board, depth).score == expected, (fen_of(board), depth)
        assert search(twin, board, depth).score == expected, (fen_of(board), depth)


def test_a_score_outside_the_window_is_a_bound(device):
    for board in light_boards(30, seed=8):
        exact = search(device, board, 2).score
        assert search(device, board, 2, alpha=exact, beta=exact + 1).score == exact
        assert (
            exact <= search(device, board, 2, alpha=exact + 50, beta=INFINITY).score <= exact + 50
        )
        assert (
            exact - 50 <= search(device, board, 2, alpha=-INFINITY, beta=exact - 50).score <= exact
        )


def test_sim_and_twin_agree_on_single_jobs():
    sim, twin = (ready(name, margin=CLASSIC.lazy_margin) for name in ("sim", "twin"))
    rng = random.Random(3)
    for board in rich_boards(200, seed=11):
        alpha = rng.randint(-400, 400)
        job = {"alpha": alpha, "beta": alpha + rng.choice([1, 80, 900]), "budget": 3_000}
        job |= {"depth": rng.randrange(6), "ply": min(len(board.move_stack), rng.randrange(6))}
        found = replace(search(sim, board, **job), cycles=None)
        assert found == search(twin, board, **job), (fen_of(board), job)


@pytest.mark.parametrize("name", ["sim", "twin"])
def test_the_end_of_the_stack_gives_the_static_score(name):
    device, rng = ready(name, "ice40-hx8k"), random.Random(4)
    deep = Negamax(CLASSIC_WEIGHTS, slow=False, stack_plies=34)
    differences = 0
    for ply in (29, 30, 31) * 4:
        board = chess.Board(KIWIPETE)
        while len(board.move_stack) < ply:
            moves = sorted(board.legal_moves, key=chess.Move.uci)
            board.push(rng.choice([move for move in moves if not board.gives_check(move)]))
        game, depth = reference_game(board), min(1, 31 - ply)
        expected = replace(deep, stack_plies=32).value(game, depth, ply)
        assert search(device, board, depth, ply).score == expected, fen_of(board)
        differences += expected != deep.value(game, depth, ply)
        assert device.run(jobs.perft([], 2)).nodes == 2039
    assert differences, "no line reached the end of the stack"


def test_mates_are_scored_by_distance(device):
    board = read_position(moves=RETI)
    assert search(device, board, 5).score == MATE - 5
    board = read_position(moves=RETI + " Qd8+")
    assert search(device, board, 4, ply=1).score == 5 - MATE


def test_a_line_too_long_to_beat_a_known_mate_is_not_searched(device):
    outcome = search(device, chess.Board(), 9, alpha=MATE - 3, beta=INFINITY)
    assert outcome.score <= MATE - 3
    assert outcome.nodes < 1000


@pytest.mark.parametrize(
    ("fen", "moves", "ply", "drawn"),
    [
        (A_QUEEN_DOWN, SHUFFLE, 0, False),  # Twice in the game is no draw,
        (A_QUEEN_DOWN, SHUFFLE * 2, 0, True),  # three times is,
        (A_QUEEN_DOWN, SHUFFLE * 2, 3, True),  # wherever the root lies.
        (A_QUEEN_DOWN, SHUFFLE, 4, False),  # The root itself counts as the game,
        (A_QUEEN_DOWN, SHUFFLE + "Nf3", 5, True),  # but after it, twice is enough.
        ("startpos", "e2e4 g8f6 g1f3 f6g8 f3g1 g8f6 g1f3 f6g8 f3g1", 0, True),
        ("6nk/8/8/8/3p4/q7/4P1PP/6NK w - - 0 1", "e4" + " Nf6 Nf3 Ng8 Ng1" * 2, 0, False),
        ("6nk/8/8/8/3p4/q7/4P1PP/6NK w - - 0 1", "e4" + " Nf6 Nf3 Ng8 Ng1" * 3, 0, True),
        (
            "6n1/8/8/8/k2p3R/q7/4P1PP/6NK w - - 0 1",
            "e4" + " Nf6 Nf3 Ng8 Ng1" * 2,
            0,
            True,
        ),  # Pinned.
        ("4k2r/8/8/8/8/8/8/K5N1 b k - 0 1", "Rg8 Nf3 Rh8 Ng1 " * 2, 0, False),  # A right was lost.
        ("4k2r/8/8/8/8/8/8/K5N1 b - - 0 1", "Rg8 Nf3 Rh8 Ng1 " * 2, 0, True),
    ],
)
def test_repetition(device, fen, moves, ply, drawn):
    board = read_position(fen, moves)
    score = search(device, board, 0, ply).score
    assert (score == 0) == drawn
    assert score == Negamax(CLASSIC_WEIGHTS).value(reference_game(board), 0, ply)


@pytest.mark.parametrize("name", ["sim", "twin"])
@pytest.mark.parametrize(("push", "drawn"), [("c4", False), ("h4", True)])
def test_the_chip_itself_learns_whether_en_passant_was_legal(name, push, drawn):
    """Black is ahead, but can only shuffle the king, or take a pawn, which these weights punish.

    So White brings the job's first position back, and it is the same unless en passant was legal.
    """
    weights = Weights({Piece.PAWN: (-100, -100), Piece.BISHOP: (900, 900)})
    board = read_position("5b1k/4p1p1/4P1P1/8/1p6/1P6/2P4P/6K1 w - - 0 1", push)
    score = search(ready(name, weights=weights), board, 4, ply=1).score
    assert (score == 0) == drawn
    assert score == Negamax(weights).value(reference_game(board), 4, 1)


def test_a_repetition_is_seen_across_the_longest_history(device):
    board = read_position("k7/8/8/8/8/8/q7/6NK w - - 0 1", "Nf3 Kb8 Ng1 Ka8")
    rng, seen = random.Random(5), {board.epd()}
    while board.halfmove_clock < 92:  # The kings wait while the queen tours, and then comes home.
        homing = board.halfmove_clock == 91
        if board.turn == chess.WHITE:
            board.push_san("Nf3" if board.piece_at(chess.G1) else "Ng1")
            continue
        tour = [chess.A2] if homing else rng.sample([chess.A3, chess.A4, chess.A5, chess.A6], 4)
        origin = board.pieces(chess.QUEEN, chess.BLACK).pop()
        board.push(next(chess.Move(origin, at) for at in tour if at != origin))
    assert board.epd() in seen
    assert search(device, board, 0).score == 0


@pytest.mark.parametrize(
    ("fen", "score"),
    [
        ("7k/8/8/8/8/8/R7/K7 w - - 99 80", 0),
        ("7k/8/8/8/8/8/R7/K7 w - - 5000 80", 0),
        ("7k/8/6K1/8/8/8/R7/8 w - - 99 80", MATE - 1),  # Mate outranks the rule,
        ("R6k/8/8/8/8/8/8/K7 b - - 100 80", 0),  # but check does not.
        ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", 0),
        ("R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", -MATE),
    ],
)
def test_fifty_moves_stalemate_and_mate(device, fen, score):
    assert search(device, chess.Board(fen), 3).score == score


def test_a_budget_stops_a_job_and_leaves_the_root_alone(device):
    outcome = search(device, chess.Board(KIWIPETE), 20, budget=777)
    assert (outcome.status, outcome.nodes) == (Status.STOPPED, 777)
    assert device.run(jobs.perft([], 2)).nodes == 2039
