"""What a search reports: whole lines, several of them, and proofs of mate."""

from dataclasses import replace

import chess
import pytest

from bellrook.hdl.spec.techniques import PLAIN
from bellrook.host import ChipError, Engine, Score, open_device
from bellrook.host.control.limits import Control, Limits
from bellrook.host.control.options import NAMES
from bellrook.host.devices.connect import connect
from bellrook.host.drivers.search import DeviceLostError
from bellrook.host.formats.notation import read_position
from bellrook.host.scheduling import split
from bellrook.sim.testbench.positions import KIWIPETE, rich_boards
from bellrook.sim.testbench.scoreboard import fen_of
from commands import bellrook
from positions import light_boards

RETI = read_position(moves="e4 c6 d4 d5 Nc3 dxe4 Nxe4 Nf6 Qd3 e5 dxe5 Qa5+ Bd2 Qxe5 O-O-O Nxe4")
QUIET_MATE_IN_2 = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"  # Morphy's problem: Ra6, and zugzwang.
ROOK_ENDINGS = [
    "7k/8/5K2/8/8/8/8/6R1 w - - 0 1",
    "6k1/8/5K2/8/8/8/8/1R6 w - - 0 1",
    "5k2/8/4K3/8/8/8/8/7R w - - 0 1",
    "4k3/8/4K3/8/8/8/8/4R3 w - - 0 1",
    "k7/8/8/1K6/8/8/8/3R4 w - - 0 1",
    "8/8/8/3k4/8/8/8/K6R w - - 0 1",
]


def played(board, pv):
    board = board.copy()
    for move in pv:
        assert board.is_legal(move), (fen_of(board), pv)
        board.push(move)
    return board


def check_lines(board, analysis):
    assert (analysis.lines[0].score, analysis.lines[0].pv) == (analysis.score, analysis.pv)
    for line in analysis.lines:
        end, mate = played(board, line.pv), line.score.mate
        if mate is not None:
            assert end.is_checkmate(), (fen_of(board), line)
            assert len(line.pv) == (2 * mate - 1 if mate > 0 else -2 * mate), (fen_of(board), line)


def mates_in(board, moves):
    """By python-chess alone."""

    def wins(move):
        after = played(board, [move])
        replies = list(after.legal_moves)
        if not replies or moves == 1:
            return after.is_checkmate()
        return all(mates_in(played(after, [reply]), moves - 1) for reply in replies)

    return any(wins(move) for move in board.legal_moves)


def test_every_line_is_legal_and_a_mates_line_ends_in_mate(twin):
    mates = 0
    attacks = [*map(chess.Board, ROOK_ENDINGS), RETI, read_position(RETI, "Qd8+")]
    for number, board in enumerate([*rich_boards(30, 21), *light_boards(30, 22), *attacks]):
        if not board.is_game_over():
            steps = []
            limit = {"nodes": 300 * (number + 1), "multipv": 1 + number % 2}
            steps.append(twin.analyse(board, on_depth=steps.append, **limit))
            for step in steps:
                check_lines(board, step)
            mates += steps[-1].score.mate is not None
    assert mates >= 5


@pytest.mark.parametrize("without", [(), "all"])
def test_a_line_goes_on_through_the_chips_plies(twin, without):
    steps = []
    twin.analyse(depth=6, without=without, on_depth=steps.append)
    assert [step.depth for step in steps if len(step.pv) >= step.depth] == [1, 2, 3, 4, 5, 6]


def test_a_mate_keeps_its_score_where_its_line_is_longer_than_any_job_s_path():
    device = connect("twin", None)
    device.info = replace(device.info, records=2)
    with Engine(device, None) as engine:
        analysis = engine.analyse(RETI, depth=5, without="reductions")
    assert (analysis.score, len(analysis.pv)) == (Score(mate=3), 3)


def test_a_listener_changes_nothing(twin):
    alone, heard = twin.analyse(depth=7), twin.analyse(depth=7, on_depth=lambda step: step.pv)
    assert replace(alone, seconds=0) == replace(heard, seconds=0)


def test_each_of_several_lines_has_its_own_moves_score(twin):
    for board in light_boards(12, seed=23)[4:]:
        analysis = twin.analyse(board, depth=3, multipv=500, full_width=True)
        assert sorted(line.pv[0].uci() for line in analysis.lines) == sorted(
            move.uci() for move in board.legal_moves
        )
        scores = [line.score.cp for line in analysis.lines if line.score.cp is not None]
        assert scores == sorted(scores, reverse=True)
        for line in analysis.lines[::4]:
            reply = twin.analyse(board, moves=line.pv[:1], depth=2, full_width=True).score
            assert line.score.cp == (None if reply.cp is None else -reply.cp), fen_of(board)


@pytest.mark.parametrize("limits", [Limits(depth=4), Limits(time_s=0.05), Limits(nodes=1)])
def test_only_the_given_root_moves_are_played(twin, limits):
    allowed = [chess.Move.from_uci(move) for move in ("a2a3", "h2h3", "a1a8")]
    analysis = twin.search(RETI, limits, root_moves=allowed, multipv=5)
    assert {line.pv[0] for line in analysis.lines} <= set(allowed[:2])
    assert analysis.best_move in allowed


def test_a_search_that_is_stopped_at_once_has_a_move(engine):
    control = Control()
    control.stop.set()
    for board in (RETI, chess.Board("7k/8/8/8/8/8/8/KN6 w - - 120 90")):
        assert board.is_legal(engine.search(board, Limits(), control=control).best_move)


@pytest.mark.parametrize("last_depth", [0, 3])
def test_a_lost_device_leaves_the_best_move_so_far(last_depth):
    device, steps = connect("twin", None), []
    engine, submit = Engine(device, None), device.submit

    def fail_in_the_end(job):
        if len(steps) == last_depth:
            raise ChipError("unplugged")
        return submit(job)

    device.submit = fail_in_the_end
    with pytest.raises(DeviceLostError, match="unplugged") as lost:
        engine.search(RETI, Limits(depth=9), on_depth=steps.append)
    assert RETI.is_legal(lost.value.analysis.best_move)
    assert lost.value.analysis.depth == last_depth
    assert [step.pv for step in steps[2:]] == [lost.value.analysis.pv] * bool(last_depth)


def test_the_mate_that_is_proved_is_the_shortest(twin):
    found = set()
    for board in map(chess.Board, [QUIET_MATE_IN_2, *ROOK_ENDINGS]):
        shortest = next((moves for moves in (1, 2, 3) if mates_in(board, moves)), None)
        analysis = twin.analyse(board, mate=3)
        assert analysis.score.mate == shortest, board.fen()
        assert analysis.no_mate_within == (shortest or 4) - 1
        check_lines(board, analysis)
        found.add(shortest)
    assert found >= {2, 3, None}


def test_a_proof_of_mate_is_the_same_on_the_chip(sim, twin):
    ours, theirs = (each.analyse(QUIET_MATE_IN_2, mate=4) for each in (sim, twin))
    assert (ours.best_move.uci(), ours.score, ours.depth) == ("a1a6", Score(mate=2), 3)
    assert replace(ours, cycles=None, seconds=0) == replace(theirs, seconds=0)


def test_the_command_says_whether_there_is_a_mate():
    def run(*options):
        return bellrook("analyse", RETI.fen(), "--device", "twin", *options)

    assert "there is no mate in 2 or fewer moves" in run("--mate", 2).out
    assert "ended before it could settle a mate in 3" in run("--mate", 3, "--nodes", 99).out
    out = run("--mate", 3).out
    assert ("Qd8+ (mate in 3)" in out, "no mate" in out, "settle" in out) == (True, False, False)
    assert run("--mate", 2, "--json").json["no_mate_within"] == 2
    result = run("--depth", 6, "--multipv", 3, "--json").json
    assert (result["lines"][0]["score"], result["lines"][0]["pv"]) == ({"mate": 3}, result["pv"])
    assert len({line["pv"][0] for line in result["lines"]}) == 3
    run("--mate", 50).refused("1 to 20 moves")
    run("--without", "luck").refused("no technique 'luck'", "singular-extension")


def test_each_technique_can_be_switched_off(monkeypatch):
    """Jobs that cost so little, on a chip that gets none early, leave the host many plies."""
    monkeypatch.setattr(split, "REPEATABLE_OVERHEAD", 3)
    device = connect("twin", None)
    device.info = replace(device.info, techniques=PLAIN)
    board = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"
    with Engine(device, None) as engine:
        usual = engine.analyse(board, depth=8).nodes
        for name in set(NAMES) - {"insufficient-material"}:
            # The limit only saves time: a search that reaches it differs from the usual one.
            assert engine.analyse(board, depth=8, nodes=usual + 1, without=name).nodes != usual, (
                name
            )


def test_a_lone_minor_piece_is_a_draw_unless_that_is_switched_off(twin):
    fen = "7k/8/8/8/8/8/8/KN6 w - - 0 1"
    assert twin.analyse(fen, depth=4).score == Score(cp=0)
    assert twin.analyse(fen, time_s=60).score == Score(cp=0)
    with open_device("twin", evaluator="classic") as classic:  # A network gives it no lead.
        assert classic.analyse(fen, depth=4).score == Score(cp=0)
        assert classic.analyse(fen, depth=4, without="insufficient-material").score.cp > 0


def test_a_suite_takes_the_switches(tmp_path):
    path = tmp_path / "suite.epd"
    path.write_text(f"{KIWIPETE} bm Bxa6;")

    def run(*options):
        return bellrook("suite", path, "--depth", 5, "--device", "twin", "--json", *options)

    assert run().json["chip_nodes"] < run("--without", "all").json["chip_nodes"]
    run("--without", "luck").refused("no technique")
