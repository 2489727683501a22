"""``bellrook trace``: the recording, the command and the waveform."""

import re
from dataclasses import replace

import chess
import pytest
from vcd.reader import TokenKind, tokenize

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.progress import silent
from bellrook.host.control.options import FULL_STRENGTH
from bellrook.host.trace.recording import MOST_CYCLES, record, state_of
from bellrook.sim.simulator.probes import PROBES
from bellrook.sim.testbench.positions import KIWIPETE
from commands import bellrook

HANGING_QUEEN = "4k3/p7/8/3q4/4P3/8/8/3RK3 w - - 0 1"

CLASSIC = DEFAULT.with_evaluator("classic")


def recorded(board, depth, most_cycles=20_000):
    return record(board, depth, most_cycles, CLASSIC, None, FULL_STRENGTH, silent)


def test_no_two_probes_have_one_name():
    assert len({probe.name for probe in PROBES}) == len(PROBES)


def test_the_recorded_board_follows_the_recorded_moves():
    board, made = chess.Board(KIWIPETE), 0
    for signals in recorded(board.copy(), 3).cycles:
        if state_of(signals) == "make":
            promotion = None if signals["placed"] == signals["piece"] else signals["placed"]
            move = chess.Move(signals["origin"], signals["target"], promotion)
            board.push(move if signals["placed"] else chess.Move.null())
            made += 1
        elif state_of(signals) == "unmake":
            board.pop()
        elif state_of(signals) == "find_captures":
            attacked = (board.is_attacked_by(not board.turn, square) for square in chess.SQUARES)
            assert signals["danger"] == sum(hit << at for at, hit in enumerate(attacked))
            assert (signals["pawns"], signals["own"]) == (
                board.pawns,
                board.occupied_co[board.turn],
            )
    assert made > 300


def test_a_long_trace_is_cut_with_a_notice_and_a_whole_one_is_not(tmp_path):
    path = tmp_path / "trace.html"
    whole = bellrook("trace", HANGING_QUEEN, "--output", path, "--json")
    cycles = whole.json["cycles"]
    assert (whole.json["cut"], whole.err) == (False, "")
    for most, cut in (cycles, False), (cycles - 1, True), (1, True):
        flags = "--max-cycles", most, "--force", "--json"
        result = bellrook("trace", HANGING_QUEEN, "--output", path, *flags)
        assert (result.json["cycles"], result.json["cut"]) == (most, cut)
        assert ("was cut at" in result.err, "was cut at" in path.read_text()) == (cut, cut)


def test_a_cut_trace_says_how_to_get_the_rest():
    cut = recorded(chess.Board(), 2, most_cycles=10)
    assert "a larger --max-cycles (up to 50,000) or a smaller --depth" in cut.summary
    longest = replace(cut, cycles=cut.cycles[:1] * (MOST_CYCLES + 1))
    assert longest.summary.endswith("trace again with a smaller --depth.")


def test_bad_requests_are_refused_and_leave_the_output_alone(tmp_path):
    path = tmp_path / "trace.html"
    path.write_text("mine")
    bellrook("trace", "--output", tmp_path / "trace.txt").refused(".html or .vcd")
    bellrook("trace", "--output", path, "--device", "twin").refused("only the simulator")
    bellrook("trace", "--output", path, "--force", "--depth", 64).refused("from 1 to 63")
    bellrook("trace", "8/8 w", "--output", path, "--force").refused("bad FEN")
    bellrook("trace", "--output", tmp_path / "none" / "a.vcd").refused("cannot write")
    assert path.read_text() == "mine"


@pytest.mark.parametrize("arguments", [["--preset", "ice40-hx8k"], ["7k/5Q2/6K1/8/8/8/8/8 b - -"]])
def test_a_small_preset_and_a_finished_game_can_be_traced(arguments, tmp_path):
    assert not bellrook("trace", *arguments, "--output", tmp_path / "a.html", "--json").json["cut"]


def test_the_waveform_names_states_and_its_layout_names_its_signals(tmp_path):
    result = bellrook("trace", HANGING_QUEEN, "--output", tmp_path / "a b.vcd", "--json").json
    scope, codes, values = [], {}, {}
    with open(result["output"], "rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.SCOPE:
                scope.append(token.scope.ident)
            elif token.kind is TokenKind.UPSCOPE:
                scope.pop()
            elif token.kind is TokenKind.VAR:
                codes[".".join([*scope, token.var.reference])] = token.var.id_code
            elif token.kind is TokenKind.CHANGE_STRING:
                values.setdefault(token.data.id_code, []).append(token.data.value)
    assert values[codes["bellrook.controller.state"]][:3] == [
        "find_attacks",
        "find_captures",
        "decide",
    ]
    assert {"d5", "e4"} <= set(values[codes["bellrook.arbiter.choice"]])
    layout = (tmp_path / "a b.gtkw").read_text()
    assert set(re.findall(r"^bellrook[\w.]+", layout, re.M)) == set(codes)
    assert '[dumpfile] "a b.vcd"' in layout
