"""Time management, pondering, and the split of a timed search. Time here is made up."""

import itertools
import math
import time
from dataclasses import replace

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bellrook.host import Engine
from bellrook.host.control.limits import Clock, Control, Limits
from bellrook.host.control.timer import ONLY_MOVE_DEPTH, Timer, allot
from bellrook.host.devices.connect import connect
from bellrook.host.devices.device import CYCLES_FOR_A_NODE
from bellrook.host.scheduling import split
from bellrook.host.uci.lag import Lag
from bellrook.sim.testbench.positions import KIWIPETE

ITALIAN = "r1bqk2r/ppp2ppp/2np1n2/2b1p3/2B1P3/2PP1N2/PP3PPP/RNBQK2R w KQkq - 0 6"


class MadeUpTime:
    now_s = 1000.0


@pytest.fixture
def clock(monkeypatch):
    made_up = MadeUpTime()
    for name in ("monotonic", "perf_counter"):
        monkeypatch.setattr(time, name, lambda: made_up.now_s)
    return made_up


def paced(clock, latency_s, nodes_per_s):
    """The twin, whose jobs take the time that they would on another device."""
    device = connect("twin", None)
    collect, device.round_trip_s = device.collect, latency_s
    device.info = replace(device.info, clock_hz=CYCLES_FOR_A_NODE * nodes_per_s)

    def timed_collect(*timeout_s):
        outcomes = collect(*timeout_s)
        clock.now_s += sum(latency_s + at.nodes / nodes_per_s for at in outcomes.values())
        return outcomes

    device.collect = timed_collect
    return Engine(device, None)


@given(
    st.floats(-1e3, 5e6),
    st.floats(-10, 1e3),
    st.none() | st.integers(-1, 500),
    st.floats(0, 5),
)
def test_a_move_never_gets_all_that_is_left(remaining_s, increment_s, moves, overhead_s):
    share_s, most_s = allot(Clock(remaining_s, increment_s, moves, overhead_s))
    assert 0 <= share_s <= most_s <= 0.8 * max(remaining_s - overhead_s, 0)


@pytest.mark.parametrize(("start_s", "increment_s"), [(1, 0.02), (10, 0.1), (60, 0)])
def test_a_long_game_is_not_lost_on_time_even_if_every_move_overruns(start_s, increment_s):
    remaining_s = start_s
    for _ in range(300 if increment_s else 80):
        remaining_s -= allot(Clock(remaining_s, increment_s))[1] + 0.015
        assert remaining_s > 0
        remaining_s += increment_s


def played_with_lag(start_s, increment_s, lags_s, part):
    """The lowest that the clock gets, and what is left. ``part`` picks the share or the most."""
    lag, remaining_s, lowest_s = Lag(), start_s, start_s
    for move, lag_s in enumerate(lags_s):
        lag.asked(2 * move, Clock(remaining_s, increment_s))
        remaining_s -= allot(Clock(remaining_s, increment_s, lag_s=lag.worst_s))[part]
        lag.moved(2 * move, Clock(remaining_s, increment_s))
        lowest_s = min(lowest_s, remaining_s - lag_s)
        remaining_s += increment_s - lag_s
    return lowest_s, remaining_s


def test_a_fast_clock_is_used_up_once_moves_are_seen_to_lose_little():
    assert played_with_lag(1, 0.02, [0.002] * 60, 0)[1] < 0.2
    assert played_with_lag(1, 0.02, [0.03] * 20, 0)[1] > 0.5


@pytest.mark.parametrize("lags_s", [[0.001], [0.015], [0.001] * 20 + [0.03]])
def test_the_overhead_is_still_kept_back_when_moves_lose_little(lags_s):
    assert played_with_lag(1, 0.02, itertools.islice(itertools.cycle(lags_s), 300), 1)[0] > 0


def test_the_clock_of_another_game_says_nothing_of_the_lag():
    lag = Lag()
    for _ in range(5):
        lag.asked(0, Clock(1))
        lag.moved(0, Clock(60))
    assert lag.worst_s is None


def test_a_near_time_control_or_an_increment_gives_more_time():
    shares = [allot(Clock(60, 0, moves))[0] for moves in (None, 10, 2, 1)]
    assert shares == sorted(set(shares))
    assert allot(Clock(60, 2))[0] > allot(Clock(60))[0] + 1


def test_a_steady_move_is_played_sooner_than_a_changing_or_a_failing_one(clock):
    def depths(moves, scores):
        timer = Timer(Limits(clock=Clock(100)), Control())
        for depth, move, score in zip(itertools.count(1), moves, scores):
            clock.now_s += 0.2
            if timer.is_enough(depth, move, score, forced=False):
                return depth

    steady = depths(itertools.repeat(1), itertools.repeat(0))
    assert steady < depths(itertools.count(), itertools.repeat(0))
    assert steady < depths(itertools.repeat(1), itertools.count(0, -40))


def test_the_clocks_start_at_the_ponder_hit(clock):
    control = Control(pondering=True)
    timer = Timer(Limits(time_s=2, clock=Clock(1000)), control)
    clock.now_s += 500
    assert not timer.must_stop()
    assert not timer.is_enough(9, 1, 0, forced=True)
    control.ponderhit()
    clock.now_s += 1.9
    assert not timer.must_stop()
    clock.now_s += 0.2
    assert timer.must_stop()


def test_a_search_ponders_past_its_clock_and_ends_after_the_hit(twin):
    control = Control(pondering=True)

    def hit(step):
        if step.depth == 5:
            control.ponderhit()

    limits = Limits(clock=Clock(0))
    assert twin.search(chess.Board(), limits, control=control, on_depth=hit).depth == 5


@pytest.mark.parametrize(
    "limits", [Limits(clock=Clock(-0.04)), Limits(clock=Clock(0, 5)), Limits(time_s=0)]
)
def test_with_no_time_the_move_is_still_not_blind(engine, limits):
    board = chess.Board("4k3/8/2p5/3p4/8/8/3Q3r/K7 w - - 0 1")
    analysis = engine.search(board, limits)
    assert (analysis.depth, analysis.best_move.uci()) == (1, "d2h2")


def test_a_huge_clock_neither_wraps_nor_outlasts_stop(twin):
    control = Control()

    def stop(step):
        if step.depth == 4:
            control.stop.set()

    for remaining_s in (5e6, 1e300, math.inf):
        control.stop.clear()
        limits = Limits(clock=Clock(remaining_s))
        assert twin.search(chess.Board(), limits, control=control, on_depth=stop).depth == 4


def test_an_only_move_saves_the_clock(twin):
    board = chess.Board("rnb1k1nr/pppp1ppp/8/4p3/4P3/8/PPPP1qPP/RNBQKBNR w KQkq - 0 4")
    analysis = twin.search(board, Limits(clock=Clock(5000)))
    assert (analysis.best_move.uci(), analysis.depth) == ("e1f2", ONLY_MOVE_DEPTH)
    assert len(analysis.pv) >= 2


def test_a_slower_link_or_a_faster_chip_gets_larger_jobs_and_is_kept_busy(clock):
    def job_size(latency_s, nodes_per_s):
        with paced(clock, latency_s, nodes_per_s) as engine:
            analysis = engine.analyse(KIWIPETE, time_s=1.5e6 / nodes_per_s)
        assert analysis.chip_nodes / nodes_per_s > 0.55 * analysis.seconds
        return analysis.chip_nodes / analysis.jobs

    usual = job_size(0.001, 1e5)
    assert job_size(0.016, 1e5) > 3 * usual
    assert job_size(0.001, 2e6) > 3 * usual


def test_a_search_by_depth_is_the_same_on_any_link(clock):
    near, far = (paced(clock, at, 1e6).analyse(KIWIPETE, depth=7) for at in (1e-5, 0.016))
    assert (near.nodes, near.jobs, near.lines) == (far.nodes, far.jobs, far.lines)


def test_on_a_clock_only_the_lines_that_may_be_the_last_are_followed(clock):
    steps, board = [], chess.Board(ITALIAN)
    with paced(clock, 1e-4, 1e6) as engine:
        last = engine.search(board, Limits(clock=Clock(20)), on_depth=steps.append)
    assert len(steps[5].pv) < 4
    assert len(last.pv) >= last.depth - 2 >= 7
    for move in last.pv:
        board.push_uci(move.uci())


def test_it_is_never_early_while_pondering_or_after_a_long_ponder(clock):
    control = Control(pondering=True)
    timer = Timer(Limits(clock=Clock(100)), control)
    assert not timer.is_early()
    assert Timer(Limits(clock=Clock(100)), Control()).is_early()
    clock.now_s += 10
    control.ponderhit()
    assert not timer.is_early()


def test_small_subtrees_stay_whole(twin, monkeypatch):
    monkeypatch.setattr(split, "REPEATABLE_OVERHEAD", 130)  # So that the host has several plies.
    by_size = twin.analyse(ITALIAN, depth=15)
    monkeypatch.setattr(split, "LEAST_SPLIT_JOB", 0)
    assert by_size.jobs < 0.7 * twin.analyse(ITALIAN, depth=15).jobs
