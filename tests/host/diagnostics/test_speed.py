"""``bellrook bench``, and the counts that it rests on. Nothing here depends on a clock."""

import json
import math
import re
import shutil
from dataclasses import astuple, replace
from pathlib import Path
from types import SimpleNamespace

import chess
import pytest
from scripts import record_speed, tables

from bellrook.boards.bitstream import results
from bellrook.boards.bitstream.variant import Variant
from bellrook.boards.catalog import find_preset
from bellrook.hdl.presets import LARGE, LEAN
from bellrook.hdl.progress import silent
from bellrook.hdl.spec.techniques import EVERY_TECHNIQUE, SEARCH_VERSION
from bellrook.hdl.weights.sets import NAMED_WEIGHTS
from bellrook.host.cli.hardware import bench as bench_command
from bellrook.host.control.results import Analysis, Score
from bellrook.host.diagnostics import bench, bench_clock
from bellrook.host.diagnostics.bench_cycles import SIGNATURE_DEPTH, count_on_sim, count_on_twin
from bellrook.host.diagnostics.bench_delivery import (
    Machine,
    Run,
    cycles_per_position,
    delivered,
    search_on,
    speed_up,
)
from bellrook.host.diagnostics.bench_positions import POSITIONS, SAMPLE
from bellrook.host.diagnostics.bench_ratio import Ratio, ratio_of
from bellrook.host.engine import open_device
from bellrook.sim.link_model.line import Line
from chips import ready, search, using
from commands import bellrook, script
from ports import FakeBoard

CHIP_SIGNATURES = {3: 1086715}
"""By ``SEARCH_VERSION``. A change to the chip's search raises that, and adds its count here."""

SIGNATURE = 616716
"""That of ``bellrook bench``, which the host's plies move too. A mere rearrangement does not."""

BRIEF = bench.Effort(SAMPLE[:3], 0.08, 0.005)


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(bench_command, "QUICK", BRIEF)
    monkeypatch.setattr(bench_command, "FULL", replace(BRIEF, counted_nodes=2_000))
    monkeypatch.setattr(bench, "SIGNATURE_DEPTH", 3)
    monkeypatch.setattr(bench, "PERFT_DEPTH", 2)


def test_the_chip_s_search_is_that_of_its_version():
    twin, nodes = ready("twin", weights=NAMED_WEIGHTS["network"]), 0
    for fen in POSITIONS:
        using(twin, EVERY_TECHNIQUE)
        nodes += sum(search(twin, chess.Board(fen), depth).nodes for depth in range(1, 11))
    assert nodes == CHIP_SIGNATURES[SEARCH_VERSION]


def test_the_signature_and_the_cycles_of_a_position():
    count = count_on_sim(LARGE, silent, depth=SIGNATURE_DEPTH)
    assert count.nodes == SIGNATURE
    assert count.cycles_per_position < 11.5
    assert count.states.total() == count.cycles
    assert 0 < count.states["idle"] < count.cycles / 50


@pytest.mark.parametrize(
    "name", [None, pytest.param("ulx3s-12f", marks=pytest.mark.long), "ice40-hx8k"]
)
def test_the_twin_s_cycles_are_within_five_percent_of_the_chip_s(name):
    sim, twin = (
        at(find_preset(name), silent, nodes=25_000) for at in (count_on_sim, count_on_twin)
    )
    assert twin.chip_nodes == sim.chip_nodes
    assert twin.cycles == pytest.approx(sim.cycles, rel=0.05)


@pytest.mark.long
@pytest.mark.parametrize("preset", [replace(LARGE, cores=3, neurons=34), replace(LEAN, cores=5)])
def test_the_model_s_waits_for_a_shared_network_are_the_chip_s(preset):
    """Every width from 33 to 128 takes the same cycles, and a small one is quick to build."""
    modelled = search_on(Machine(preset, 60_000_000, Line(3_000_000)), POSITIONS, 0.05, silent)
    real = count_on_sim(preset, silent, nodes=100_000)
    assert cycles_per_position(modelled) == pytest.approx(real.cycles_per_position, rel=0.05)


def test_one_core_s_time_to_a_depth_is_that_of_a_search_on_the_clock():
    """Under a limit of depth it would have many small jobs, and so flatter several cores."""
    board = Machine(LARGE, 60_000_000, Line(3_000_000))
    [stopped] = search_on(board, POSITIONS[:1], 1000, silent, depths=[10])
    assert stopped.analysis.depth == len(stopped.times_s) == 10
    with open_device("twin") as engine:
        assert stopped.analysis.jobs < engine.analyse(POSITIONS[0], depth=10).jobs / 3


def run(chip_nodes, cancelled, seconds, times_s):
    analysis = Analysis(
        None, Score(0), (), 1, 0, chip_nodes, 1, 0, seconds, cancelled_nodes=cancelled
    )
    return Run(analysis, times_s)


def test_delivered_speed_leaves_out_cancelled_jobs_and_depths_are_compared_like_for_like():
    many = [run(900, 100, 3, [1, 2, 3]), run(500, 100, 3, [1])]
    assert delivered(many) == 200
    one_core = [run(1, 0, 6, [2, 4]), run(1, 0, 6, [8, 9])]
    assert speed_up(many * 2, one_core * 2).mean == pytest.approx(4)
    assert speed_up(many, one_core) is None, "two positions are too few"


@pytest.mark.parametrize(("count", "students_t"), [(4, 3.182), (6, 2.571), (20, 2.093)])
def test_a_ratio_s_interval_is_student_s(count, students_t):
    ratio = ratio_of([(2 * math.e, 1), (2, math.e), (0, 5)] * (count // 2))
    reach = math.exp(students_t / math.sqrt(count - 1))
    assert astuple(ratio) == pytest.approx((2, 2 / reach, 2 * reach), rel=0.003)


def test_a_ratio_is_shown_as_its_interval_rounded_outwards():
    shown = [
        str(Ratio(1, low, high)) for low, high in ((1.59, 2.01), (0.0749, 0.101), (12.9, 30.1))
    ]
    assert shown == ["1.5 to 2.1", "0.074 to 0.101", "12 to 31"]


def test_time_that_goes_to_other_programs_is_left_out_and_made_up_for(monkeypatch):
    now, asked = [0.0], []

    def analyse(fen, time_s):
        asked.append(time_s)
        now[0] += time_s
        return run(0, 0, time_s, []).analysis

    clocks = SimpleNamespace(perf_counter=lambda: now[0], process_time=lambda: now[0] / 4)
    monkeypatch.setattr(bench_clock, "time", clocks)
    _, seconds = bench_clock.InOwnTime(SimpleNamespace(analyse=analyse), 0.5)(POSITIONS[0])
    assert (asked[-1], seconds) == pytest.approx((2, 0.5))


def test_the_table_says_of_each_row_how_it_was_got(brief, tmp_path):
    assert len(set(POSITIONS)) >= 20
    with FakeBoard() as board:
        arguments = "--board", "ulx3s-85f", "--device", board.path, "--plot", tmp_path / "a.svg"
        report = bellrook("bench", *arguments, "--json").json
    rows = {row["name"]: row for row in report["rows"]}
    kinds = {
        "measured": ["sim", "twin", "twin-all-threads", "board", "reference-perft"],
        "published": ["belle"],
    }
    for kind, names in (kinds | {"projected": ["ulx3s-85f-peak", "ulx3s-85f-delivered"]}).items():
        assert [rows[name]["kind"] for name in names] == [kind] * len(names)
    assert "not hardware" in rows["board"]["note"]
    assert "ulx3s-25f-peak" not in rows

    [built] = (row for row in results.board_rows() if row["name"] == "ulx3s-85f")
    cycles = rows["ulx3s-85f-peak"]["cycles_per_position"]
    lone = count_on_twin(find_preset("ulx3s-85f"), silent, nodes=20_000).cycles_per_position
    assert cycles > 1.03 * lone, "the cores wait for their network unit"
    peak = find_preset("ulx3s-85f").cores * built["clock_hz"] / cycles
    assert rows["ulx3s-85f-peak"]["positions_per_s"] == round(peak)
    assert 0 < rows["ulx3s-85f-delivered"]["positions_per_s"] < peak
    software = [
        row
        for row in rows.values()
        if row["kind"] == "measured" and row["name"] not in ("board", "twin-all-threads")
    ]
    assert max(row["speed_up"] for row in software) == rows[report["fastest_software"]]["speed_up"]
    assert sum(report["cycles_by_state"].values()) == pytest.approx(report["cycles_per_position"])
    assert report["sampled"]
    assert rows["ulx3s-85f-delivered"]["time_to_depth_speed_up"] is None
    assert "ulx3s-85f-delivered" in (tmp_path / "a.svg").read_text()


def test_the_answer_comes_first_fits_a_screen_and_survives_a_broken_rival(
    brief, tmp_path, monkeypatch, as_built
):
    script(tmp_path / "stockfish", "exit 1")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    as_built("ulx3s-85f,cores=1,neurons=32")
    result = bellrook("bench", "--cores", 1, "--neurons", 32)
    assert (result.status, "stockfish" in result.out) == (0, False)
    assert ("does not start" in result.err, "has changed" in result.err) == (True, False)
    answer = " ".join(result.out.partition("\n\n")[0].split())
    assert re.match(
        r"ulx3s-85f,cores=1,neurons=32 delivers a projected .* [\d.]+ to [\d.]+ times", answer
    )
    assert len(result.out.splitlines()) <= 24
    assert all(words in result.out for words in ("from a sample", "Signature: ", "1 x 60.0 MHz"))


@pytest.fixture
def one_board(monkeypatch):
    """Its record is out of date. The tests of cycles need its simulator too."""
    row = {"cores": 1, "clock_hz": 33_000_000, "baud": 3_000_000}
    monkeypatch.setattr(results, "_recorded", lambda: {"ice40-hx8k": row})
    monkeypatch.setattr(results, "recorded_variants", lambda: [Variant("ice40-hx8k")])
    monkeypatch.setattr(bench, "_shared", lambda preset: preset)


def test_in_full_a_peak_has_the_cycles_of_the_board_s_own_gateware(brief, as_built, one_board):
    result = bellrook("bench", "--full")
    cycles = count_on_sim(find_preset("ice40-hx8k"), silent, nodes=2_000).cycles_per_position
    assert re.search(rf"ice40-hx8k-peak +projected +{33e6 / cycles:,.0f} ", result.out)
    assert "the gateware of ice40-hx8k has changed" in result.err
    assert all(at in result.out for at in ("pick_aggressor", "evaluation ran", "reference-perft"))


@pytest.mark.long
def test_in_full_several_cores_are_counted_together_and_compared_with_one(brief, as_built):
    as_built("ice40-hx8k,cores=2")
    report = bellrook("bench", "--full", "--device", "model:ice40-hx8k,cores=2", "--json").json
    peak, delivered = (row for row in report["rows"] if row["kind"] == "projected")
    pair = replace(find_preset("ice40-hx8k"), name=LARGE.name, cores=2)
    assert (
        peak["cycles_per_position"] == count_on_sim(pair, silent, nodes=2_000).cycles_per_position
    )
    low, high = delivered["time_to_depth_interval"]
    assert low < delivered["time_to_depth_speed_up"] < high
    assert "board" not in [row["name"] for row in report["rows"]], "a model is never measured"


def test_the_manual_s_table_is_recorded_part_by_part(
    brief, as_built, one_board, tmp_path, pytestconfig, monkeypatch
):
    (tmp_path / "docs").mkdir()
    page = Path(shutil.copy(pytestconfig.rootpath / "docs/performance.md", tmp_path / "docs"))
    empty = tables.read_record(pytestconfig.rootpath) | {"speed": {}}
    (tmp_path / tables.RECORD).write_text(json.dumps(empty))
    record_speed.record(tmp_path, BRIEF, ["ice40-hx8k"])
    assert re.findall(r"^\| `([\w-]+)`", page.read_text(), re.M) == ["ice40-hx8k"]
    monkeypatch.setattr(bench.Bench, "project", None)
    record_speed.record(tmp_path, BRIEF, [])
    assert {"ice40-hx8k", "twin"} <= {*re.findall(r"^\| `([\w-]+)`", page.read_text(), re.M)}
    assert "ice40-hx8k-delivered" in (tmp_path / record_speed.CHART).read_text()


def test_bad_options_are_refused_before_the_run(tmp_path):
    bellrook("bench", "--board", "deep-blue").refused("no board", "ulx3s-85f")
    bellrook("bench", "--plot", tmp_path / "chart.txt").refused(".png")
    bellrook("bench", "--plot", tmp_path / "none" / "chart.png").refused("cannot write")
    bellrook("bench", "--neurons", 48).refused("bellrook build --board ulx3s-85f --neurons 48")
    for seconds in 0, "nan", "inf":
        bellrook("bench", "--time", seconds).refused("--time must be from")
