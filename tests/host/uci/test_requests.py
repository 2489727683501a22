"""Searches and reports in this process, where a test decides when things happen."""

import io
import math
import re
import threading
from dataclasses import replace

import chess
import pytest

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.progress import silent
from bellrook.host import ChipError
from bellrook.host.control.limits import Control
from bellrook.host.devices.twin_device import TwinDevice
from bellrook.host.engine import engine_on
from bellrook.host.uci.commands import read_go
from bellrook.host.uci.device import Connection
from bellrook.host.uci.lag import Lag
from bellrook.host.uci.options import Options
from bellrook.host.uci.output import Output
from bellrook.host.uci.search import STOPGAP, Request
from bellrook.host.uci.session import Session

MATED = "R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1"
FAULT = "the chip gave an impossible result; try a lower --clock"


class Faulty(TwinDevice):
    jobs_left = float("inf")

    def submit(self, job):
        self.jobs_left -= 1
        if self.jobs_left < 0:
            raise ChipError(FAULT)
        return super().submit(job)


class Rig:
    """Each device fails after so many jobs of those that follow its opening."""

    def __init__(self, *lives):
        self.devices, self._lives, self._stream = [], iter(lives), io.BytesIO()
        self.connection, self.output = Connection(self._open), Output(self._stream, pytest.fail)
        self.lag, self.compiled = Lag(), threading.Event()
        self.compiled.set()

    def _open(self, name, threads, historical):
        self.compiled.wait()
        self.devices.append(Faulty(DEFAULT, silent))
        engine = engine_on(self.devices[-1])
        self.devices[-1].jobs_left = next(self._lives, float("inf"))
        return engine

    @property
    def said(self):
        return self._stream.getvalue().decode()

    def go(self, words, fen=chess.STARTING_FEN, control=None):
        control = control or Control()
        request = Request(
            chess.Board(fen), read_go(words), Options(), control, self.output, self.lag
        )
        return request.answer(self.connection)


@pytest.fixture(autouse=True)
def no_freezing(monkeypatch):
    """The tests' own garbage must stay collectable."""
    monkeypatch.setattr("gc.freeze", lambda: None)


@pytest.mark.parametrize(
    ("words", "fen", "release"),
    [
        ("infinite", MATED, "stop"),
        ("infinite depth 2", chess.STARTING_FEN, "stop"),
        ("ponder depth 2", chess.STARTING_FEN, "stop"),
        ("ponder depth 2", chess.STARTING_FEN, "ponderhit"),
    ],
)
def test_a_move_that_is_ready_is_held_back_until_its_release(words, fen, release):
    waits = []

    class Stop(threading.Event):
        def wait(self, timeout=None):
            waits.append(timeout)
            if len(waits) == 5:
                {"stop": self.set, "ponderhit": control.ponderhit}[release]()

    control = Control(Stop(), pondering="ponder" in words)
    line = Rig().go(words, fen, control)
    assert (len(waits), bool(line)) == (5, fen != MATED)


@pytest.mark.parametrize("quiet_s", [0, math.inf])
def test_the_current_move_is_shown_only_after_a_while(monkeypatch, quiet_s):
    monkeypatch.setattr("bellrook.host.uci.search.QUIET_S", quiet_s)
    rig = Rig()
    rig.go("depth 1 searchmoves a2a3 h2h3")
    shown = re.findall(r"^info currmove (\w+) currmovenumber (\d) depth 1$", rig.said, re.M)
    assert sorted(move for move, _ in shown) == ([] if quiet_s else ["a2a3", "h2h3"])
    assert [number for _, number in shown] == ([] if quiet_s else ["1", "2"])


@pytest.mark.parametrize("words", ["movetime 20", "wtime 200 btime 200", "depth 9 movetime 0"])
def test_a_timed_search_goes_without_a_slow_device_and_says_so(words, caplog, monkeypatch):
    monkeypatch.setattr("bellrook.host.uci.device.OPENING_S", 0)
    rig = Rig()
    rig.compiled.clear()
    [move] = rig.go(f"{words} searchmoves a2a3")
    assert (move.uci(), caplog.messages) == ("a2a3", [STOPGAP])
    assert rig.said.startswith("info depth 0 score cp ")
    threading.Timer(0.1, rig.compiled.set).start()
    rig.go("depth 2")
    assert rig.said.splitlines()[-1].startswith("info depth 2 ")
    assert caplog.messages == [STOPGAP]


def test_a_move_time_that_is_sent_at_once_waits_for_an_ordinary_start(caplog, monkeypatch):
    monkeypatch.setattr("bellrook.host.uci.device.OPENING_S", 1000)
    rig = Rig()
    rig.compiled.clear()
    threading.Timer(0.1, rig.compiled.set).start()
    rig.go("movetime 20")
    assert (len(rig.devices), caplog.messages) == (1, [])


def test_each_line_is_reported_under_its_own_depth(twin):
    rig, analysis = Rig(), twin.analyse(depth=3, multipv=2)
    first, second = analysis.lines
    rig.output.analysis(replace(analysis, lines=(replace(first, depth=4), second)))
    assert re.findall(r"^info depth (\d) .* multipv (\d)", rig.said, re.M) == [
        ("4", "1"),
        ("3", "2"),
    ]


def test_a_fault_in_a_search_is_told_of_and_the_best_move_so_far_is_played():
    rig = Rig(120)
    line = rig.go("depth 20")
    before, after = rig.said.split(f"info string error: {FAULT}\n")
    assert "info depth 3 " in before
    assert after.endswith(f" pv {' '.join(map(str, line))}\n")
    assert chess.Board().is_legal(line[0])
    rig.go("depth 6")
    assert rig.said.splitlines()[-1].startswith("info depth 6 ")


def test_a_device_that_was_lost_between_moves_is_opened_before_the_search(caplog):
    rig = Rig()
    rig.go("depth 1")
    rig.devices[0].jobs_left = 0
    rig.go("depth 3")
    assert rig.said.splitlines()[-1].startswith("info depth 3 ")
    assert "error" not in rig.said
    assert caplog.messages == [f"opening the device again ({FAULT})"]


@pytest.mark.parametrize("life", [0, 4])
@pytest.mark.parametrize("command", ["go perft 2", "eval", "bench 2"])
def test_a_fault_in_a_report_gives_no_total_and_the_session_goes_on(command, life):
    rig = Rig(life)
    Session(Options("twin"), rig.connection, rig.output, [chess.STARTING_FEN]).run(
        [command, command]
    )
    failed, repeated = rig.said.split(f"info string error: {FAULT}\n")
    total = re.compile(r"^(Nodes searched: 400|Total: [-+]\d+|\d+ nodes \d+ nps)$", re.M)
    assert (len(total.findall(failed)), len(total.findall(repeated))) == (0, 1)


def test_what_the_clock_loses_between_moves_is_the_lag():
    """A minute goes missing twice. The searches' own time is small beside that."""
    rig = Rig()
    for number, left_s in enumerate([1000, 940, 880], 1):
        assert rig.lag.worst_s is None
        rig.go(f"depth 1 wtime {left_s}000", f"4k3/8/8/8/8/8/4P3/4K3 w - - 0 {number}")
    assert 30 < rig.lag.worst_s <= 60
