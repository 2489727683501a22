"""The network evaluator, in the simulator and the twin, and its weight files."""

import json
import random
from dataclasses import replace

import chess
import pytest

from bellrook.boards.catalog import all_boards
from bellrook.hdl.spec.evaluators import NETWORK
from bellrook.hdl.spec.techniques import EVERY_TECHNIQUE
from bellrook.hdl.weights.sets import NAMED_WEIGHTS
from bellrook.host import ChipError, Engine, open_device
from bellrook.host.devices.connect import connect
from bellrook.host.diagnostics.selftest import run_checks
from bellrook.host.formats.weight_files import find_weights, weights_text
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.reference.position import Position
from bellrook.sim.reference.search import Negamax
from bellrook.sim.testbench.positions import rich_boards
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from chips import assert_alike, ready, search, using
from networks import ending_boards, extreme_network, random_network
from positions import light_boards, reference_game

pytestmark = pytest.mark.xdist_group("network")

SHIPPED = NAMED_WEIGHTS["network"]
NETWORKS = {
    "shipped": SHIPPED,
    "random": random_network(1),
    "highest": extreme_network(2, 1),
    "lowest": extreme_network(3, -1),
}


@pytest.fixture(scope="module")
def network():
    with open_device("twin", evaluator="network") as engine:
        yield engine


@pytest.mark.parametrize("device", ["sim", "twin"])
@pytest.mark.parametrize("name", NETWORKS)
def test_each_term_is_the_references(device, name):
    with Engine(connect(device, None, evaluator="network"), NETWORKS[name]) as engine:
        for board in rich_boards(40, seed=3) + ending_boards(150 if name == "random" else 5, 2):
            expected, found = evaluate(reference_of(board), NETWORKS[name]), engine.evaluate(board)
            assert (found.terms, found.score) == (expected, sum(expected.values())), fen_of(board)


@pytest.mark.parametrize("name", ["shipped", "random"])
def test_sim_and_twin_search_alike(name, thorough):
    sim, twin = (ready(at, weights=NETWORKS[name]) for at in ("sim", "twin"))
    boards = rich_boards(500 if thorough else 40, seed=5) + ending_boards(20, seed=6)
    for device in (sim, twin):
        using(device, EVERY_TECHNIQUE, NETWORK.lazy_margin)
    assert_alike(sim, twin, boards, random.Random(1), budget=1500)


def test_a_plain_search_finds_the_references_score():
    sim, weights = ready("sim", weights=NETWORKS["random"]), NETWORKS["random"]
    for board in light_boards(12, seed=7) + ending_boards(6, seed=8):
        expected = Negamax(weights, True, 64).value(reference_game(board), 2)
        assert search(sim, board, 2).score == expected, fen_of(board)


def test_it_is_symmetric_under_a_colour_flip(network):
    for board in rich_boards(40, seed=4) + ending_boards(40, seed=9):
        flipped = board.copy(stack=False).mirror()
        assert network.evaluate(board).terms == network.evaluate(flipped).terms, fen_of(board)


def test_a_chip_with_the_network_passes_the_self_test():
    device = connect("sim", None, evaluator="network")
    assert [check for check in run_checks(device) if not check.ok] == []


@pytest.mark.parametrize(
    ("fen", "drawn"),
    [
        ("8/8/4k3/8/8/2NN4/8/4K3 w - - 0 1", True),
        ("8/8/4k3/8/8/2NNN3/8/4K3 w - - 0 1", False),
        ("8/8/4k3/p7/8/2NN4/8/4K3 w - - 0 1", False),
        ("7k/8/8/6KP/8/8/4B3/8 w - - 0 1", True),
        ("7k/8/8/6KP/8/8/3B4/8 w - - 0 1", False),
        ("8/8/8/k5KP/8/8/4B3/8 w - - 0 1", False),
        ("8/8/8/8/pk6/p7/8/1K6 b - - 0 1", True),
        ("8/8/4k3/8/8/2B1B3/8/4K3 w - - 0 1", True),
        ("8/8/4k3/8/8/2BB4/8/4K3 w - - 0 1", False),
    ],
)
def test_known_draws_score_nothing(network, fen, drawn):
    assert (network.evaluate(fen).score == 0) == drawn


def test_bishop_and_knight_want_the_king_in_a_corner_of_the_bishops_colour(network):
    light, dark = "k7/8/8/8/3K4/3BN3/8/8 w - - 0 1", "k7/8/8/8/3K4/3NB3/8/8 w - - 0 1"
    assert network.evaluate(light).terms["ending"] == 400 + 8 * 7 + 64 * 7
    assert network.evaluate(dark).terms["ending"] == 400 + 8 * 7


def test_a_piece_s_value_is_what_the_score_would_lose_without_it(network):
    board = chess.Board("r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2P2N2/PP1P1PPP/RNBQK2R b - - 0 5")
    whole = network.evaluate(board)
    assert len(whole.men) == 30
    for name, sign in ("f6", 1), ("c4", -1):
        without = board.copy()
        without.remove_piece_at(chess.parse_square(name))
        assert whole.men[name] == sign * (whole.score - network.evaluate(without).score) > 200


def test_a_networks_file_is_read_back_and_chooses_the_evaluator(tmp_path):
    (path := tmp_path / "mine.json").write_text(weights_text(NETWORKS["random"]))
    assert find_weights(path) == NETWORKS["random"]
    with open_device("twin", weights=path) as engine:
        expected = evaluate(Position.from_fen(chess.STARTING_FEN), NETWORKS["random"])
        assert engine.evaluate().terms == expected


def test_a_chip_keeps_the_piece_values_from_the_other_evaluators_weights(caplog):
    fen = "4k3/p7/8/8/8/P7/P7/N3K3 w - - 0 1"
    with open_device("twin", weights="shannon", evaluator="network") as engine:
        assert engine.evaluate(fen).score == 400
    with open_device("twin", weights="network", evaluator="classic") as engine:
        pieces = evaluate(Position.from_fen(fen), replace(SHIPPED, network=None))["pieces"]
        assert engine.evaluate(fen).score == pieces
    cures = [message.split("`")[1] for message in caplog.messages]
    assert cures == ["--evaluator classic", "--evaluator network"]


@pytest.mark.parametrize(
    ("choice", "fault"),
    [
        ({"evaluator": "neural"}, "no evaluator 'neural'; use network or classic"),
        ({"evaluator": "network", "preset": "ice40-hx8k"}, "no room for the network"),
    ],
)
def test_an_evaluator_that_cannot_be_had_is_refused(choice, fault):
    with pytest.raises(ChipError, match=fault):
        open_device("twin", **choice)


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        (["format"], 1, "unknown key 'network'"),
        (["network", "inputs", "own_pawn", 9, 0], 64, "input weights must lie from -63 to 63"),
        (["network", "inputs", "own_pawn", 9], [1, 2], "own_pawn.*32"),
        (["network", "inputs", "foe_king"], [], "foe_king.*64"),
        (["network", "outputs", 0, "mover", 0], -32, "output weights must lie from -31 to 31"),
        (["network", "outputs", 7, "bias"], "1", "bias"),
        (["network", "outputs"], [], "outputs.*8"),
        (["network"], None, "network"),
    ],
)
def test_a_bad_network_is_refused_by_name(tmp_path, path, value, fault):
    document = part = json.loads(weights_text(SHIPPED))
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    (tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(ChipError, match=fault):
        find_weights(tmp_path / "bad.json")


def test_it_is_the_default(twin):
    assert twin.info.evaluator == all_boards()["ulx3s-85f"].preset.evaluator == NETWORK


def test_an_added_board_whose_shared_table_needs_the_block_ram_stays_classic():
    added = replace(all_boards()["ulx3s-85f"], sdram=False)
    assert (added.preset.evaluator.kind, added.preset.shared_bits) == ("classic", 13)


def test_a_deep_search_sees_a_zugzwang(twin):
    """Qd7+ wins too, as two checks come back to this position. Which is found first is chance."""
    fen = "8/p7/1p6/p7/kq1Q4/8/K7/8 w - -"
    score = twin.analyse(fen, nodes=3_000_000).score
    assert score.mate or score.cp > 300
    assert twin.analyse(fen, depth=16).best_move.uci() == "d4d3"
