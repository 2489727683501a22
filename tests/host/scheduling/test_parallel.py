"""The search that the host splits between cores, and the same on threads."""

import itertools
import threading
from dataclasses import replace

import chess
import pytest

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.progress import silent
from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.layouts import Kind, Status
from bellrook.host.devices.connect import connect
from bellrook.host.devices.link_device import LinkDevice
from bellrook.host.devices.translate import set_root
from bellrook.host.devices.twin_device import TwinDevice
from bellrook.host.diagnostics.bench_positions import POSITIONS
from bellrook.host.diagnostics.selftest import MORPHY
from bellrook.host.engine import engine_on
from bellrook.host.scheduling.scheduler import DOUBTFUL, LIKELY, WAIT, Scheduler
from bellrook.host.scheduling.split import HOST_PLIES, DeviceTiming
from bellrook.host.search.tree import SINGULAR_PLIES, Tree
from bellrook.host.transport.model_port import ModelPort
from bellrook.sim.link_model.cores import ModelledBoard
from bellrook.sim.link_model.line import BRIDGE_ROUND_TRIP_S, Line
from bellrook.sim.testbench.positions import KIWIPETE
from commands import bellrook

BAUD = 3_000_000

HOST_TURN_S = 50e-6
"""What the host is charged between two uses of the line, whatever this machine takes."""


def modelled(cores, clock_hz=500_000):
    """Its cores are no team. So slow a chip makes even a small search worth splitting."""
    board = ModelledBoard(replace(DEFAULT, cores=cores, shared_bits=16), clock_hz, Line(BAUD))
    return LinkDevice(ModelPort(board, itertools.count(step=HOST_TURN_S).__next__))


def assert_legal(fen, analysis):
    for line in analysis.lines:
        board = chess.Board(fen)
        for move in line.pv:
            assert board.is_legal(move), (fen, line)
            board.push(move)


@pytest.mark.parametrize("cores", [2, 5])
def test_full_width_scores_are_those_of_one_core(twin, cores):
    engine, cancelled = engine_on(modelled(cores)), 0
    for fen in POSITIONS[2::3]:
        many, one = (at.analyse(fen, depth=6, full_width=True) for at in (engine, twin))
        assert many.score == one.score, fen
        assert many.nodes > many.chip_nodes > many.cancelled_nodes
        assert_legal(fen, many)
        cancelled += many.cancelled_nodes
    assert cancelled > 0, "no job was ever cancelled"


def test_several_lines_have_the_scores_of_one_core(twin):
    limits = {"depth": 5, "multipv": 3, "full_width": True}
    many, one = (at.analyse(POSITIONS[9], **limits) for at in (engine_on(modelled(4)), twin))
    assert [line.score for line in many.lines] == [line.score for line in one.lines]
    assert_legal(POSITIONS[9], many)


@pytest.mark.parametrize("limits", [{"mate": 4}, {"depth": 9}, {"time_s": 2}])
def test_a_mate_is_found_and_followed_to_its_end(limits):
    fen = "rnb1kb1r/pp3ppp/2p5/4q3/4n3/3Q4/PPPB1PPP/2KR1BNR w kq - 0 9"
    analysis, board = engine_on(modelled(3)).analyse(fen, **limits), chess.Board(fen)
    for move in analysis.pv:
        board.push(move)
    assert (analysis.score.mate, board.is_checkmate()) == (3, True)


@pytest.mark.parametrize("nodes", [5_000, 80_000])
def test_the_node_limit_holds_over_all_cores(nodes):
    device = modelled(5)
    analysis = engine_on(device).analyse(KIWIPETE, nodes=nodes)
    assert nodes / 2 <= analysis.nodes <= nodes
    assert analysis.best_move in chess.Board(KIWIPETE).legal_moves
    assert device.outstanding() == []


def test_a_stop_leaves_no_job_behind():
    device, stop = modelled(5), threading.Event()
    engine, submit = engine_on(device), device.submit

    def submit_then_stop(job):
        if len(device.outstanding()) >= 8:
            stop.set()
        return submit(job)

    device.submit = submit_then_stop
    analysis = engine.analyse(KIWIPETE, depth=30, stop=stop)
    assert (0 < analysis.depth < 30, device.outstanding()) == (True, [])


def test_five_cores_are_kept_busy_in_virtual_time():
    clock_hz = 50_000
    analysis = engine_on(modelled(5, clock_hz)).analyse(POSITIONS[0], time_s=60)
    assert 60 <= analysis.seconds < 61
    assert analysis.cycles / clock_hz / analysis.seconds > 3


def test_a_modelled_job_takes_its_bytes_its_cycles_and_the_round_trip():
    clock_hz = 1_000
    device = modelled(1, clock_hz)
    set_root(device, chess.Board())
    started_s = device.now_s()
    outcome = device.run(jobs.perft([], 1))
    assert outcome.positions == 20
    assert device.now_s() - started_s >= outcome.cycles / clock_hz + BRIDGE_ROUND_TRIP_S > 0.1

    board = ModelledBoard(DEFAULT, 50_000_000, Line(10_000))
    hello = bytes.fromhex("7e0000ff12d9417e")
    board.write(hello, 0.0)
    reply, time_s = board.read(0.0, 1.0)
    assert reply[2] == Kind.IDENTITY.value
    assert time_s == pytest.approx(BRIDGE_ROUND_TRIP_S + (len(hello) + len(reply)) * 10 / 10_000)


class Brood:
    """Moves that are each one perft, of which the one numbered ``refuter`` ends the search."""

    depth = 1

    def __init__(self, scheduler, need, depths, refuter=None):
        self.scheduler, self.sure, self.refuter = scheduler, need, refuter
        self.todo, self.done, self.most_at_once, self.refuted = (
            list(enumerate(depths)),
            [],
            0,
            False,
        )

    def need(self):
        return self.sure if self.todo else WAIT

    def next_step(self):
        return self.step(*self.todo.pop(0)) if self.todo else None

    async def step(self, number, depth):
        self.most_at_once = max(self.most_at_once, len(self.scheduler.in_flight) + 1)
        await self.scheduler.run(jobs.perft([], depth))
        self.done.append(number)
        self.refuted = number == self.refuter


def scheduled(*arguments):
    device = modelled(2)
    set_root(device, chess.Board())
    scheduler = Scheduler(device, DeviceTiming(0), lambda: False)
    brood = Brood(scheduler, *arguments)
    scheduler.complete(scheduler.share(brood))
    scheduler.drain()
    return scheduler, brood


@pytest.mark.parametrize(("need", "at_once"), [(WAIT, 1), (DOUBTFUL, 3), (LIKELY, 6)])
def test_the_surer_a_move_is_needed_the_more_may_queue(need, at_once):
    scheduler, brood = scheduled(need, [2] * 10)
    assert (sorted(brood.done), brood.most_at_once) == ([*range(10)], at_once)
    assert (scheduler.positions, scheduler.cancelled_positions) == (4000, 0)


def test_a_refutation_cancels_the_brothers_and_their_positions_do_not_count():
    scheduler, brood = scheduled(LIKELY, [6, 2, 6, 6], 1)
    assert (brood.done, scheduler.jobs) == ([1], 4)
    assert scheduler.positions - scheduler.cancelled_positions == 400
    assert 0 < scheduler.cancelled_positions < 20_000


def test_plies_that_are_split_only_to_feed_cores_get_no_singular_test(monkeypatch):
    tested, may_be_singular = [], Tree._may_be_singular

    def note_test(self, ply, depth, known):
        if answer := may_be_singular(self, ply, depth, known):
            tested.append(len(depths) + 1 - depth)
        return answer

    depths = []
    monkeypatch.setattr(Tree, "_may_be_singular", note_test)
    engine_on(modelled(5)).analyse(POSITIONS[0], depth=11, on_depth=depths.append)
    assert max(tested) == HOST_PLIES - SINGULAR_PLIES


def test_a_straggler_is_stopped_only_once_it_is_overdue():
    device = modelled(2)
    set_root(device, chess.Board())
    scheduler = Scheduler(device, DeviceTiming(0), lambda: False)
    for patience_s, status in (0.01, Status.STOPPED), (100, Status.DONE):
        assert scheduler.complete(scheduler.run(jobs.perft([], 3), patience_s)).status == status


def timed_by_work(device, positions_per_s=100_000):
    """Its clock runs by the positions collected, so any machine splits a search alike."""
    collect, done = device.collect, [0]

    def counting(*timeout_s):
        outcomes = collect(*timeout_s)
        done[0] += sum(outcome.positions for outcome in outcomes.values())
        return outcomes

    device.collect, device.now_s = counting, lambda: done[0] / positions_per_s
    return device


@pytest.mark.parametrize("name", ["sim", "twin"])
def test_threads_are_cores(name, twin):
    with engine_on(timed_by_work(connect(name, None, threads=3))) as engine:
        assert engine.info.cores == 3
        assert engine.perft(KIWIPETE, depth=3, divide=True).nodes == 97_862
        assert engine.analyse(MORPHY, depth=6).score.mate == 2
        many, one = (at.analyse(POSITIONS[9], depth=6, full_width=True) for at in (engine, twin))
        assert (many.score, many.nodes > many.chip_nodes) == (one.score, True)


def test_the_command_line_takes_threads_and_several_devices():
    several = "--device", "sim", "--device", "twin", "--threads", 2
    result = bellrook("analyse", MORPHY, "--depth", 7, *several, "--json").json
    assert (result["best_move"], result["cycles"]) == ("b3b8", None)
    bellrook("analyse", "--threads", 257).refused("from 1 to 256")


def test_the_twin_models_no_cycles_unless_asked():
    assert TwinDevice(DEFAULT, silent).run(jobs.Job(Kind.PLAY)).cycles is None
