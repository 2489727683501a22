"""The commands' output, options and signals."""

import json
import re
import signal
import subprocess
import sys
import threading

import chess
import pytest

from bellrook.hdl.errors import ChipError
from bellrook.host.cli import console
from commands import bellrook, started

MATED = "R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1"


def test_analyse_json():
    result = bellrook("analyse", "--moves", "f3 e5 g4", "--depth", 2, "--json").json
    assert (result["best_move"], result["score"], result["pv"]) == ("d8h4", {"mate": 1}, ["d8h4"])
    assert result["depth"] == 2
    result = bellrook("analyse", "--depth", 2, "--json").json  # A mate in one needs no chip.
    assert 0 < result["chip_nodes"] < result["nodes"] < result["cycles"]
    assert min(result["jobs"], result["seconds"]) > 0
    result = bellrook("analyse", MATED, "--json", "--device", "twin").json
    assert (result["best_move"], result["score"], result["cycles"]) == (None, {"mate": 0}, None)


def test_analyse_draws_the_board_each_depth_and_the_split():
    out = bellrook("analyse", "--depth", 3).out
    assert "8  r n b q k b n r" in out
    assert re.findall(r"^depth +(\d)", out, re.M) == ["1", "2", "3"]
    assert re.search(r"best move: .*\nhost: .*\nchip: .* jobs, .* cycles a node\n$", out)


def test_eval_shows_each_piece_under_a_heading_of_its_own():
    assert "\n\nThe value of each piece" in bellrook("eval", "--device", "twin").out


@pytest.mark.parametrize(
    "arguments",
    [
        ["play"],
        ["annotate", "games.pgn"],
        ["history", "--games", 1],
        ["match", "--opponent", "true"],
    ],
    ids=lambda arguments: arguments[0],
)
@pytest.mark.parametrize("named", [None, "sim"])
def test_players_get_twin_unless_a_device_is_named(arguments, named, tmp_path, monkeypatch):
    def refuse(names, *_):
        raise ChipError(f"would open {names}")

    monkeypatch.setattr("bellrook.host.batch.recipe.open_with", refuse)
    monkeypatch.setattr(
        "bellrook.host.cli.playing.match.play_match", lambda ours, *_: refuse(ours.command[4:])
    )
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setenv("BELLROOK_DEVICE", named or "")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games.pgn").write_text("1. e4 *")
    run = bellrook(*arguments)
    run.refused("would open", named or "twin")
    assert ("uses twin" in run.err) == (named is None)


def test_piped_progress_is_the_latest_stage_now_and_then(monkeypatch):
    lines, shown = [], threading.Event()

    def note(line):
        lines.append(line)
        if line.startswith("step 999"):
            shown.set()

    monkeypatch.setattr(console, "note", note)
    with console.spinner(log_stages=False) as show:
        show("too soon for a line")
    assert lines == []
    monkeypatch.setattr(console, "PROGRESS_INTERVAL_S", 0.01)
    with console.spinner(log_stages=False) as show:
        show("step 999")
        assert shown.wait(60)


def test_moves_eval_and_perft_json():
    assert bellrook("moves", "--json").json["moves"][:2] == ["d2d4", "e2e4"]
    assert bellrook("moves", MATED, "--json").json == {"moves": []}
    result = bellrook("eval", "--moves", "e4 d5 exd5 Qxd5 Nc3 e6 Nxd5", "--json").json
    assert result["score"] == sum(result["terms"].values()) < 0
    result = bellrook("perft", "startpos", "--depth", 2, "--divide", "--json").json
    assert (result["nodes"], result["divide"]["g1f3"], len(result["divide"])) == (400, 20, 20)
    assert result["cycles"] > 400


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["analyse", "--depth", "deep"], "--depth"),
        (["analyse", "--depth", 0], "--depth"),
        (["analyse", "--depth", 99], "from 1 to 40"),
        (["analyse", "--time", -1], "--time"),
        (["analyse", "--time", "inf"], "time"),
        (["analyse", "--deep"], "--deep"),
        (["perft"], "--depth"),
        (["moves", "--preset", "huge"], "ice40-hx8k"),
        (["eval", "--weights", "best"], "shannon"),
        (["serve", "--latency", -1], "latency"),
        (["analyze"], "analyze"),
    ],
)
def test_a_bad_option_is_named(arguments, fault):
    bellrook(*arguments).refused(fault)


@pytest.mark.parametrize("device", ["sim", "twin"])
def test_ctrl_c_ends_a_search_with_the_best_move_so_far(device):
    with started("analyse", "--depth", 40, "--json", "--device", device) as process:
        assert any(line.startswith("depth  4") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    result = json.loads(out)
    assert process.returncode == 0
    assert 4 <= result["depth"] < 40
    assert chess.Board().is_legal(chess.Move.from_uci(result["best_move"]))


def test_verilog_does_not_drop_a_network_unasked(tmp_path):
    evaluator = "verilog", "--block", "evaluator", "--output", tmp_path / "e.v"
    bellrook(*evaluator, "--weights", "network", "--preset", "ice40-hx8k").refused("no network")


def test_verilog_has_a_cell_for_each_square(tmp_path):
    path = tmp_path / "my chip.v"
    assert bellrook("verilog", "--output", path, "--preset", "ice40-hx8k").status == 0
    text = path.read_text()
    assert "module bellrook(" in text
    assert len(set(re.findall(r" bellrook_cell ([a-h][1-8]) ", text))) == 64
    assert list(tmp_path.iterdir()) == [path]
    bellrook("verilog", "--output", tmp_path / "no/such.v").refused("cannot write")
    bellrook("verilog", "--output", tmp_path).refused("is a folder")


@pytest.mark.long
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_from_another_folder(tmp_path, pytestconfig, route):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout

    source = f"git+{pytestconfig.rootpath.as_uri()}"
    run(sys.executable, "-m", "venv", "env")
    if route == "wheel":
        run("env/bin/pip", "wheel", "--quiet", "--no-deps", source)
        [source] = tmp_path.glob("*.whl")
    run("env/bin/pip", "install", "--quiet", source)
    for device in ("sim", "twin"):
        arguments = "--moves", "f3 e5 g4", "--depth", "2", "--json", "--device", device
        assert json.loads(run("env/bin/bellrook", "analyse", *arguments))["best_move"] == "d8h4"
    assert b"ulx3s-85f" in run("env/bin/bellrook", "boards")
