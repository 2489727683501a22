"""Whatever ends a search, the move played was searched, and heads a list that is in order."""

import itertools
import random

import chess
import pytest

from bellrook.host import open_device
from bellrook.host.control.limits import Clock, Control, Limits
from bellrook.host.control.options import DRIVERS, FULL_STRENGTH, SearchOptions
from bellrook.host.drivers.root_search import FALLBACK_DEPTH
from bellrook.host.history.machines import MACHINES
from bellrook.host.scheduling.scheduler import OVERTIME_NODES
from positions import light_boards

PROMOTIONS_THAT_STALEMATE = ["8/6P1/7k/8/6KP/8/8/8 w - -", "8/5P1k/8/6K1/8/8/8/8 w - -"]
CAPTURE_THAT_STALEMATES = "7k/5n2/8/6K1/2Q5/8/8/8 w - -"
MATES_IN_1 = ["6k1/5ppp/8/8/1n6/P7/8/3RK3 w - -", "kbK5/p7/pP6/8/8/8/8/8 w - -"]
HANGING_ROOK = "r3r2k/2R3pp/pp1q1p2/8/3P3R/7P/PP3PP1/3Q2K1 w - -"
HANGING_QUEEN = "4k3/8/2p5/3p4/8/8/3Q3r/K7 w - -"
FALLING_SCORE = "8/b7/8/2Pp4/1PKNP3/4p2R/r1pk4/8 w - -"
MELEE = "k7/nqqqqqqq/qqqqqqq1/8/8/QQQQQQQ1/NQQQQQQQ/K7 w - -"

MANNERS = {
    **{driver: FULL_STRENGTH.in_manner(None, driver) for driver in DRIVERS},
    **{machine: FULL_STRENGTH.in_manner(machine, None) for machine in MACHINES},
    "rated": SearchOptions.rated(1700),
}


class StopAfter:
    """An event that is set once it has been asked so often, and so needs no clock."""

    def __init__(self, looks):
        self._looks, self._asked = looks, itertools.count()

    def is_set(self):
        return next(self._asked) >= self._looks


def some_limits(rng):
    """One of each kind. A clock comes with a stop, so that its search is short on any machine."""
    return [
        (Limits(nodes=1), None),
        (Limits(nodes=round(10 ** rng.uniform(1, 3.3))), None),
        (Limits(depth=1), None),
        (Limits(time_s=0), None),
        (Limits(clock=Clock(0.05)), StopAfter(200)),
        (Limits(), StopAfter(0)),
        (Limits(), StopAfter(rng.randrange(200))),
        (Limits(mate=2, nodes=rng.randrange(1, 300)), None),
    ]


def value_of(score):
    if score.mate is None:
        return score.cp
    return (100_000 if score.mate > 0 else -100_000) - score.mate


def after(board, move):
    board = board.copy()
    board.push(move)
    return board


def assert_sound(board, analysis, case):
    lines = analysis.lines
    assert (lines[0].pv[0], lines[0].score) == (analysis.best_move, analysis.score), case
    assert min(line.depth for line in lines) >= 1, case
    values = [value_of(line.score) for line in lines]
    assert values == sorted(values, reverse=True), case
    assert len({line.pv[0] for line in lines}) == len(lines), case
    if any(after(board, move).is_checkmate() for move in board.legal_moves):
        assert after(board, analysis.best_move).is_checkmate(), case


@pytest.fixture(scope="module", params=[1, 3], ids="{} threads".format)
def cores(request):
    with open_device("twin", threads=request.param) as engine:
        yield engine


@pytest.mark.parametrize("manner", MANNERS)
def test_under_any_limit_the_move_was_searched_and_heads_lines_in_order(cores, manner, thorough):
    rng = random.Random(f"{manner} {cores.info.cores}")
    ahead = [*PROMOTIONS_THAT_STALEMATE, CAPTURE_THAT_STALEMATES]
    others = [FALLING_SCORE, *(board.fen() for board in light_boards(4, seed=28))]
    for _ in range(20 if thorough else 1):
        for limits, stop in some_limits(rng):
            fen = rng.choice(rng.choice([ahead, MATES_IN_1, others]))
            board, multipv = chess.Board(fen), rng.choice([1, 2, 4])
            case = fen, limits, multipv
            analysis = cores.search(
                board, limits, control=Control(stop), multipv=multipv, options=MANNERS[manner]
            )
            assert_sound(board, analysis, case)
            assert not (fen in ahead and after(board, analysis.best_move).is_stalemate()), case


@pytest.mark.parametrize("driver", DRIVERS)
def test_lines_that_a_limit_cuts_off_are_in_order(twin, driver):
    for nodes in range(200, 1600, 200):
        analysis = twin.analyse(FALLING_SCORE, multipv=2, nodes=nodes, driver=driver)
        assert_sound(chess.Board(FALLING_SCORE), analysis, nodes)


def test_a_line_that_is_not_from_the_unfinished_depth_is_as_its_own_depth_left_it(twin):
    depths_seen = set()
    for nodes in range(500, 4000, 250):
        steps = []
        analysis = twin.analyse(FALLING_SCORE, multipv=3, nodes=nodes, on_depth=steps.append)
        finished = {(line.pv[0], line.score, line.depth) for at in steps for line in at.lines}
        for line in analysis.lines:
            depths_seen.add(line.depth - analysis.depth)
            if line.depth <= analysis.depth:
                assert (line.pv[0], line.score, line.depth) in finished, nodes
    assert depths_seen == {0, 1}


@pytest.mark.parametrize("driver", DRIVERS)
def test_one_node_is_enough_to_take_a_rook_that_attacks_the_queen(twin, driver):
    assert twin.analyse(HANGING_QUEEN, nodes=1, driver=driver).best_move.uci() == "d2h2"


def test_mcts_that_is_cut_off_in_its_first_round_answers_by_a_shallow_search(twin):
    cut_off = twin.analyse(HANGING_ROOK, nodes=20_000, driver="mcts")
    shallow = twin.analyse(HANGING_ROOK, depth=FALLBACK_DEPTH)
    assert (cut_off.best_move, cut_off.score) == (shallow.best_move, shallow.score)


@pytest.mark.parametrize("fen", [*PROMOTIONS_THAT_STALEMATE, CAPTURE_THAT_STALEMATES])
def test_mcts_does_not_stalemate_because_its_other_playouts_are_still_running(fen):
    with open_device("model:ulx3s-85f") as engine:
        move = engine.analyse(fen, depth=1, driver="mcts").best_move
    assert not after(chess.Board(fen), move).is_stalemate()


@pytest.mark.parametrize("without", [(), "all"])
def test_the_ply_that_is_searched_past_a_limit_has_a_bound(twin, without):
    analysis = twin.analyse(MELEE, nodes=1, without=without)
    assert analysis.depth == 1
    assert analysis.nodes <= 2 * chess.Board(MELEE).legal_moves.count() * OVERTIME_NODES
