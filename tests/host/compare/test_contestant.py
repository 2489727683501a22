"""A side keeps to its budget, obeys its settings, and remembers nothing of earlier games."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.spec.constants import DEFAULTS, TUNABLE, Constants
from bellrook.host.compare.contestant import Budget, ClockedTwin, Entrant
from bellrook.host.compare.openings import JUDGING, balanced_opening
from bellrook.host.compare.settings import Settings
from bellrook.host.control.options import FULL_STRENGTH
from bellrook.host.diagnostics.bench_positions import POSITIONS

LONE_ROOKS = "8/5pk1/6p1/r6p/7P/5PP1/3R2K1/8 w - - 0 1"


def contestant(budget, has_host=False):
    return Entrant(DEFAULT, None, budget, has_host).open()


@pytest.fixture
def outcomes(monkeypatch):
    """Of all the jobs that contestants' twins finish."""
    finished, collect = [], ClockedTwin.collect

    def noting(*arguments):
        finished.extend((found := collect(*arguments)).values())
        return found

    monkeypatch.setattr(ClockedTwin, "collect", noting)
    return finished


def play_on(side, plies, outcomes):
    board = chess.Board(POSITIONS[1])
    side.new_game()
    outcomes.clear()
    for _ in range(plies):
        board.push(side.think(board).move)
    return board.move_stack, list(outcomes)


@pytest.mark.parametrize("has_host", [False, True])
def test_a_side_spends_its_cycles_and_no_more(outcomes, has_host):
    _, spent = play_on(contestant(Budget("cycles", 50_000), has_host), 10, outcomes)
    assert sum(outcome.cycles for outcome in spent) == pytest.approx(10 * 50_000, rel=0.01)


@pytest.mark.parametrize("has_host", [False, True])
def test_the_first_move_does_not_pay_for_wiping_the_tables(outcomes, has_host):
    _, spent = play_on(contestant(Budget("cycles", 50_000), has_host), 1, outcomes)
    assert sum(outcome.cycles for outcome in spent) == pytest.approx(50_000, rel=0.1)


def test_a_core_searches_exactly_its_nodes(outcomes):
    _, spent = play_on(contestant(Budget("nodes", 3000)), 5, outcomes)
    assert sum(outcome.nodes for outcome in spent) == 5 * 3000


@pytest.mark.parametrize("has_host", [False, True])
def test_a_game_does_not_depend_on_the_one_before(outcomes, has_host):
    side = contestant(Budget("cycles", 40_000), has_host)
    first = play_on(side, 6, outcomes)
    side.options = Settings(("pvs",), Constants(history_shift=9)).options()
    assert play_on(side, 3, outcomes) != first
    side.options = FULL_STRENGTH
    assert play_on(side, 6, outcomes) == first


@pytest.mark.parametrize("has_host", [False, True])
@pytest.mark.parametrize("unit", ["cycles", "nodes"])
def test_the_least_budget_still_finds_a_mate_in_one(unit, has_host):
    side, board = contestant(Budget(unit, 1), has_host), chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w")
    asyncio.run(side.get_ready())
    assert side.think(board).move.uci() == "a1a8"


@pytest.fixture(scope="module")
def core():
    """Its shared table is small, so that entries compete."""
    return Entrant(replace(DEFAULT, shared_bits=9), None, Budget("nodes", 30_000), False).open()


@pytest.mark.parametrize("name", TUNABLE)
def test_each_constant_changes_the_twin_s_search_within_its_range(core, outcomes, name):
    def searched(value):
        core.options = replace(FULL_STRENGTH, constants=replace(DEFAULTS, **{name: value}))
        core.new_game()
        outcomes.clear()
        for fen in POSITIONS[1], LONE_ROOKS:
            core.think(chess.Board(fen))
        return list(outcomes)

    constant = TUNABLE[name]
    assert constant.lowest <= constant.default <= constant.highest
    assert searched(constant.lowest) != searched(constant.highest)


def test_openings_differ_and_are_level_by_a_longer_search(core):
    judge, core.options = contestant(JUDGING), FULL_STRENGTH
    starts = [balanced_opening(judge, 0, number, chess960=False) for number in range(20)]
    assert len({start.epd() for start in starts}) == 20
    assert balanced_opening(judge, 0, 3, False) == starts[3] != balanced_opening(judge, 1, 3, False)
    core.new_game()
    leads = sorted(abs(core.think(start).figures["cp"]) for start in starts)
    assert leads[-2] < 130
