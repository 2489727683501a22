"""Cores that search one position together, and the memory that they share."""

import itertools
from contextlib import closing
from dataclasses import replace

import chess
import pytest

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.jobs import Outcome
from bellrook.hdl.protocol.layouts import Kind, Status, StoreStatus
from bellrook.hdl.protocol.packing import pack
from bellrook.hdl.protocol.wire import Frame, FrameReader
from bellrook.host import ChipError, open_device
from bellrook.host.control.limits import Limits
from bellrook.host.devices.connect import connect
from bellrook.host.devices.link_device import LinkDevice
from bellrook.host.devices.model_pool import ModelPool
from bellrook.host.devices.pool import Pool
from bellrook.host.devices.team import Copies, Team, teamed
from bellrook.host.devices.translate import step_of
from bellrook.host.diagnostics.bench_positions import POSITIONS
from bellrook.host.diagnostics.selftest import run_checks
from bellrook.host.diagnostics.soak import Soak, Tally
from bellrook.host.engine import engine_on
from bellrook.host.transport.model_port import ModelPort, VirtualTime
from bellrook.sim.link_model.cores import ModelledBoard
from bellrook.sim.link_model.line import Line
from bellrook.sim.simulator.compiled import CompiledChip
from bellrook.sim.testbench.positions import KIWIPETE
from ports import VirtualPort


def board_of(cores, clock_hz=1_000_000, shared_bits=18):
    preset = replace(DEFAULT, cores=cores, shared_bits=shared_bits)
    return ModelledBoard(preset, clock_hz, Line(3_000_000))


def modelled(*sizes, **more):
    board = board_of(*sizes, **more)
    return teamed(LinkDevice(ModelPort(board, itertools.count(step=50e-6).__next__)))


def recording(device):
    submit, sent = device.submit, []
    device.submit = lambda job: (sent.append(job), submit(job))[1]
    return sent


def assert_legal(fen, line):
    board = chess.Board(fen)
    for move in line:
        assert board.is_legal(move), (fen, line)
        board.push(move)


def test_a_team_reaches_a_depth_in_under_half_the_cycles_of_one_core():
    def cycles_of_a_core(cores):
        engine = engine_on(modelled(cores, 45_000_000))
        return sum(engine.analyse(fen, depth=11).cycles for fen in POSITIONS[:6]) / cores

    assert cycles_of_a_core(5) < cycles_of_a_core(1) / 2


@pytest.mark.parametrize("cores", [1, 5])
def test_the_whole_line_is_read_from_the_store(cores):
    device = modelled(cores, 45_000_000, shared_bits=22)  # A ULX3S's, where few entries collide.
    engine, sent = engine_on(device), recording(device)
    for fen in POSITIONS[:4]:
        analysis = engine.analyse(fen, depth=10)
        assert len(analysis.pv) >= 10
        assert_legal(fen, analysis.pv)
        assert {job.kind for job in sent[-5:]} == {Kind.LOOK_UP}


@pytest.mark.parametrize("nodes", [5_000, 80_000])
def test_the_node_limit_holds_over_a_team(nodes):
    device = modelled(5)
    analysis = engine_on(device).analyse(KIWIPETE, nodes=nodes)
    assert nodes / 2 <= analysis.nodes <= nodes
    assert (analysis.best_move in chess.Board(KIWIPETE).legal_moves, device.outstanding()) == (
        True,
        [],
    )


def test_a_search_that_cannot_cut_by_the_table_is_split_by_the_host(twin):
    device = modelled(3)
    engine, sent = engine_on(device), recording(device)
    many, one = (at.analyse(POSITIONS[9], depth=6, full_width=True) for at in (engine, twin))
    assert (many.score, any(job.for_team for job in sent)) == (one.score, False)
    engine.analyse(POSITIONS[9], depth=6)
    assert any(job.for_team for job in sent)


def test_a_team_s_outcome_is_the_first_finished_with_everyone_s_counts():
    def joint(*ends):
        return Copies(
            0, jobs.search([], 9), 0, set(), [Outcome(*end, 10, 100) for end in ends]
        ).joint_outcome()

    old, new, done, stopped = (1, 2, 1), (3, 4, 1), Status.DONE, Status.STOPPED
    assert joint((stopped, 0, old), (done, 5, new), (done, 7, old)) == Outcome(
        done, 5, new, 30, 300
    )
    assert joint(*((stopped, 0, move) for move in (old, None, new, old))).move == new


def test_a_better_move_of_an_unfinished_depth_is_played():
    engine, depths = engine_on(modelled(2, 45_000_000)), []
    for nodes, fen in itertools.product(range(10_000, 60_000, 5_000), POSITIONS):
        analysis = engine.analyse(fen, nodes=nodes, on_depth=depths.append)
        if analysis.best_move != depths[-1].best_move:
            assert analysis.depth == depths[-1].depth
            return
    pytest.fail("no search was stopped just after it had changed its mind")


@pytest.mark.parametrize("cores", [1, 3])
def test_a_line_that_a_limit_leaves_short_is_read_to_its_end(cores):
    engine = engine_on(modelled(cores))
    for fen in POSITIONS[:10]:
        analysis = engine.analyse(fen, nodes=150_000)
        assert len(analysis.pv) >= analysis.depth, fen
        assert_legal(fen, analysis.pv)


def test_several_teams_serve_one_search():
    teams = [connect("twin", None, threads=2) for _ in range(2)]
    sent = [recording(team) for team in teams]
    pool, ticks = Pool(teams), itertools.count(step=0.005)
    pool.now_s = ticks.__next__  # So that any machine splits the search.
    with engine_on(pool) as engine:
        assert (pool.info.cores, pool.teams, type(teams[0])) == (4, 2, Team)
        analysis = engine.analyse(POSITIONS[0], depth=10)
    assert_legal(POSITIONS[0], analysis.pv)
    assert all(sum(job.for_team for job in jobs_sent) > 10 for jobs_sent in sent)


def test_a_position_stays_with_the_team_that_first_searched_it():
    pool = ModelPool([(name, board_of(2)) for name in "ab"], VirtualTime())
    sent = [recording(member.device) for member in pool._members]
    board = chess.Board()
    e4, d4 = ((step_of(board, board.parse_san(san)),) for san in ("e4", "d4"))
    board.push_san("d4")
    reply = *d4, step_of(board, board.parse_san("d5"))

    def search(*paths):
        pool.run_all(replace(jobs.search(path, 7), for_team=True) for path in paths)

    with engine_on(pool) as engine:
        engine.analyse(depth=1)
        search(e4, d4)  # Side by side, so they part.
        search(d4)
        search(reply)
        search(d4, e4)
        assert all(pool.run(jobs.look_up(path)).move for path in (e4, d4, reply))
    searched = [{job.records for job in each if job.for_team and job.records} for each in sent]
    assert searched == [{e4}, {d4, reply}]


@pytest.mark.parametrize("names", [["sim"], ["twin"], ["sim", "twin"]])
def test_threads_are_one_team_on_one_memory(names):
    with closing(connect(names, None, threads=2)) as device:
        engine_on(device).analyse(KIWIPETE, depth=3)
        outcomes = device.run_all([jobs.look_up([])] * 20)
        assert (device.teams, all(outcome.move for outcome in outcomes)) == (1, True)


@pytest.mark.parametrize("name", ["sim", "twin"])
def test_hash_sizes_the_store_and_a_new_game_empties_it(name):
    with open_device(name, threads=2) as engine:
        assert engine.info.shared_entries == 16 << 17
        engine.set_hash(3)
        assert engine.info.shared_entries == 2 << 17
        engine.set_hash(1)
        board = chess.Board(KIWIPETE)
        assert engine.search(board, Limits(depth=9)).hashfull > 1
        engine.new_game()
        assert engine.search(board, Limits(depth=1)).hashfull <= 1


def test_a_board_s_preset_keeps_its_own_size():
    with open_device("twin", preset="ulx3s-25f") as engine:
        engine.set_hash(1)
        assert engine.info.shared_entries == 1 << 22


class Reporting:
    """A chip whose identity has each of these statuses in turn, and then the last for ever."""

    def __init__(self, *statuses):
        self._chip, self._reader, self._statuses = CompiledChip(DEFAULT), FrameReader(), [*statuses]

    def exchange(self, sent=b""):
        frames = self._reader.feed(self._chip.exchange(sent))
        return b"".join(self._passed(frame).encode() for frame in frames)

    def _passed(self, frame):
        if frame.kind != Kind.IDENTITY.value:
            return frame
        status = self._statuses.pop(0) if self._statuses[1:] else self._statuses[0]
        last_byte = pack(StoreStatus, address_bits=21, **status)
        return Frame(frame.id, frame.kind, frame.body[:-1] + bytes([last_byte]))


def test_the_host_waits_for_the_memory_s_test_and_tells_of_a_failure(caplog):
    device = LinkDevice(VirtualPort(chip=Reporting(*[{"busy": 1}] * 20, {"failed": 1})))
    assert (device.info.memory_failed, device.info.shared_entries) == (True, 0)
    assert "fault in its memory" in caplog.text
    assert [check.name for check in run_checks(device) if not check.ok] == ["shared memory"]
    with pytest.raises(ChipError, match="never ends the test of its memory"):
        LinkDevice(VirtualPort(chip=Reporting({"busy": 1})))


def test_the_self_test_sees_a_store_that_keeps_nothing():
    device = connect("twin", None)
    submit = device.submit
    device.submit = lambda job: (device.memory.wipe(), submit(job))[1]
    assert [check.name for check in run_checks(device) if not check.ok] == ["shared memory"]


def test_a_team_passes_the_self_test_and_the_soak():
    device, tally = modelled(3), Tally()
    checks = {check.name: check.ok for check in run_checks(device)}
    assert (all(checks.values()), "shared memory" in checks) == (True, True)
    Soak(device, tally).run(5, lambda: False, print)
    assert tally.jobs > 20


def test_a_shallow_job_goes_to_one_core():
    team = modelled(5, 45_000_000)
    sent = recording(team._device)
    engine_on(team).analyse(KIWIPETE, depth=6)
    depths = [jobs.depth_of(job) for job in sent if job.kind is Kind.SEARCH]
    assert depths == [1, 2, 3, 4, 5, *[6] * 5]
