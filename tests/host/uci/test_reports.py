"""``d``, ``eval``, ``go perft`` and ``bench``, through the real process."""

import re
import subprocess

import chess
import pytest

from bellrook.host.diagnostics.bench_cycles import SIGNATURE_DEPTH
from bellrook.host.diagnostics.bench_positions import POSITIONS
from bellrook.host.uci.reports import BENCH_DEPTH
from bellrook.sim.testbench.positions import KIWIPETE
from commands import bellrook
from gui import ENGINE, WAIT_S

pytestmark = pytest.mark.xdist_group("uci")


def as_openbench_reads(text):
    """It goes up from the last line, for a number beside each of these words."""
    last = text.encode().decode("ascii").splitlines()[-1]
    return [int(re.search(rf"(\d+)\s+{word}", last)[1]) for word in ("nodes", "nps")]


def test_d_shows_the_position(gui):
    lines = gui.report("position startpos moves e2e4 f7f6 d1h5", "d")
    assert lines[3] == "5  . . . . . . . Q"
    assert lines[-3] == "Fen: rnbqkbnr/ppppp1pp/5p2/7Q/4P3/8/PPPP1PPP/RNB1KBNR b KQkq - 1 2"
    assert lines[-1] == "Checkers: h5"
    assert "Key: 463B96181691FC9C" in gui.report("position startpos", "d")  # Polyglot's example.


def test_d_leaves_a_search_running(gui):
    gui.send("go infinite", "d")
    gui.until("Checkers:", plain=True)
    gui.until("info depth 5 ")
    assert gui.ask("stop").is_legal()


def test_eval_gives_the_terms_and_their_total(gui, twin):
    heading, *rows = gui.report("position startpos moves e2e4", "eval")
    expected = twin.evaluate(moves="e4")
    assert "for Black" in heading
    shown = {term: int(score) for term, score in (row.split(": ") for row in rows)}
    assert shown == expected.terms | {"Total": expected.score}


@pytest.mark.parametrize(
    ("fen", "depth", "leaves"),
    [
        (KIWIPETE, 1, 48),
        (KIWIPETE, 3, 97_862),
        ("K1k5/8/P7/8/8/8/8/8 w - - 0 1", 6, 2217),
        ("8/k1P5/8/1K6/8/8/8/8 w - - 0 1", 7, 567_584),
        ("R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", 2, 0),
    ],
)
def test_perft_counts_under_each_move(gui, fen, depth, leaves):
    *rows, blank, total = gui.report(f"position fen {fen}", f"go perft {depth}")
    shares = dict(row.split(": ") for row in rows)
    assert (blank, total) == ("", f"Nodes searched: {leaves}")
    assert sorted(shares) == sorted(move.uci() for move in chess.Board(fen).legal_moves)
    assert sum(map(int, shares.values())) == leaves


@pytest.mark.parametrize("command", ["go perft 12", "bench 20"])
def test_stop_ends_a_report_with_no_total(gui, command):
    [line] = gui.report(command, "stop")
    assert line.endswith("was stopped before its end")


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (["go perft"], "takes one number"),
        (["go perft -1"], "from 1 up"),
        (["go perft 999"], "depth from 1 to"),
        (["bench 16 1 13"], "takes one number"),
        (["bench 999"], "from 1 to"),
        *((["position fen 8", at], "position was refused") for at in ("d", "eval", "go perft 1")),
    ],
)
def test_a_report_that_cannot_be_made_says_why(gui, lines, fault):
    assert fault in gui.ready(*lines)
    assert gui.ask("position startpos", "go depth 1").is_legal()


def test_bench_counts_the_same_whatever_the_options_and_however_it_is_run(gui, twin):
    assert BENCH_DEPTH == SIGNATURE_DEPTH
    expected = sum(twin.analyse(fen, depth=3).nodes for fen in POSITIONS)
    options = "Threads value 2", "MultiPV value 3", "Hash value 1"
    gui.ask(*(f"setoption name {option}" for option in options), "go depth 3")
    for text in (
        "\n".join(gui.report("bench 3")),
        bellrook("uci", "bench", 3, "--device", "twin").out,
    ):
        nodes, speed = as_openbench_reads(text)
        assert (nodes, speed > 0) == (expected, True)


def test_bad_arguments_are_refused():
    bellrook("uci", "benhc").refused("`bench`")
    bellrook("uci", "bench", "deep").refused("one number")
    bellrook("uci", "bench", "--device", "no-such-port").refused("there is no device")


def test_a_script_that_quits_at_once_gets_its_answers_in_order():
    lines = "eval\ngo perft 2\nd\nbench 1\ngo perft 12\nquit\n"
    command = [ENGINE, "--device", "twin"]
    said = subprocess.check_output(command, input=lines, text=True, timeout=WAIT_S)
    assert re.search(r"(?s)Total: .*Nodes searched: 400\n.*Fen: .* nps\n", said)
