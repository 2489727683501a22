"""The classic evaluator, and weights."""

import json
from dataclasses import replace
from itertools import product

import chess
import pytest

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.progress import silent
from bellrook.hdl.protocol.identity import identity_of, read_identity
from bellrook.hdl.rules.encoding import Piece
from bellrook.hdl.spec.evaluators import EVALUATORS, PIECES_ONLY
from bellrook.hdl.weights.sets import CLASSIC_WEIGHTS, NAMED_WEIGHTS
from bellrook.hdl.weights.weights import Weights
from bellrook.host import ChipError, Engine, open_device
from bellrook.host.devices.connect import connect
from bellrook.host.devices.twin_device import TwinDevice
from bellrook.host.engine import engine_on
from bellrook.host.formats.weight_files import find_weights
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.reference.position import Position
from bellrook.sim.testbench.positions import rich_boards
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from positions import random_weights


@pytest.fixture(scope="module", params=["sim", "twin"])
def engine(request):
    with open_device(request.param, evaluator="classic") as opened:
        yield opened


@pytest.mark.parametrize("device", ["sim", "twin"])
@pytest.mark.parametrize("preset", [None, "ice40-hx8k"])
def test_each_term_is_the_references(device, preset):
    weights = random_weights(2)
    with Engine(connect(device, preset, evaluator="classic"), weights) as engine:
        for board in rich_boards(150, seed=3):
            expected = evaluate(reference_of(board), weights, slow=preset is None)
            found = engine.evaluate(board)
            assert (found.terms, found.score) == (expected, sum(expected.values())), fen_of(board)


def test_it_is_symmetric_under_a_colour_flip(engine):
    for board in rich_boards(150, seed=4):
        flipped = board.copy(stack=False).mirror()
        assert engine.evaluate(board) == engine.evaluate(flipped), fen_of(board)


def test_the_extremes_of_each_count_do_not_wrap(engine):
    for fen in (
        "7k/PPPPPP2/8/8/8/8/8/K7 w - - 0 1",
        "8/PPPPPPPP/8/8/8/8/8/K1k5 b - - 0 1",
        "8/8/8/8/1QQQQQQ1/1QQQQQQQ/QQ6/K5k1 b - - 0 1",
        "8/1KP5/2P5/2P5/8/8/8/7k w - - 0 1",
        "7K/8/8/8/2p5/2p5/1kp5/8 w - - 0 1",
        "k7/8/nnnnnnnn/8/8/8/RRRRRRRR/K7 w - - 0 1",
        "k7/8/nnnnnnnn/8/8/8/RRRRRRRR/K7 b - - 0 1",
    ):
        expected = evaluate(Position.from_fen(fen), CLASSIC_WEIGHTS)
        assert engine.evaluate(fen).terms == expected, fen


@pytest.mark.parametrize(
    ("fen", "term", "lead"),
    [
        ("k7/8/8/8/8/8/8/K7 b - - 0 1", "tempo", 1),
        ("k7/8/8/3p1p2/8/4N3/8/K7 w - - 0 1", "threats", 2),
        ("k7/8/4p3/3p1n2/8/1P2N3/3P4/K7 w - - 0 1", "threats", 1 - 1),
        ("k7/8/4p3/3p1r2/8/4N3/8/K7 b - - 0 1", "threats", -1),
        ("k7/8/6KP/8/8/8/8/8 w - - 0 1", "passed_escort", 2 * (4 - 1)),
        ("7K/8/8/8/8/8/p1k5/8 w - - 0 1", "passed_escort", -4 * (4 - 2)),
        ("8/3k4/8/3P4/8/8/8/K7 w - - 0 1", "passed_escort", 1 - 4),
        ("k7/p7/8/8/8/8/8/KB6 w - - 0 1", "drawish", 3),
        ("kr6/8/8/8/8/8/8/K1N5 w - - 0 1", "drawish", -2),
        ("kr6/p7/8/8/8/8/8/K1N5 w - - 0 1", "drawish", 0),
        ("k7/8/8/8/8/8/8/KBN5 w - - 0 1", "drawish", 0),
    ],
)
def test_the_reference_counts_the_later_terms_as_the_manual_says(fen, term, lead):
    assert evaluate(Position.from_fen(fen), Weights({}, terms={term: (1, 1)}))[term] == lead


@pytest.mark.parametrize("device", ["sim", "twin"])
def test_every_pair_of_armies_is_as_drawish_as_in_the_reference(device):
    weights = Weights({}, terms={"drawish": (1, 1)})
    armies = list(product(*(("1", piece) for piece in "NBBR"), ("1", "P")))
    with Engine(connect(device, None, evaluator="classic"), weights) as engine:
        for ours, theirs in product(armies, repeat=2):
            board = chess.Board("7k/8/8/8/8/8/8/7K w - - 0 1")
            for rank, army in ((1, ours), (6, "".join(theirs).lower())):
                for file, piece in enumerate(army):
                    if piece != "1":
                        board.set_piece_at(chess.square(file, rank), chess.Piece.from_symbol(piece))
            if board.is_valid():
                expected = evaluate(reference_of(board), weights)["drawish"]
                assert engine.evaluate(board).score == expected, fen_of(board)


def test_weights_that_a_chip_ignores_get_a_notice(caplog):
    device = TwinDevice(replace(DEFAULT, evaluator=PIECES_ONLY), silent)
    engine_on(device, Weights({}, terms={"passed": (1, 1), "tempo": (9, 9)})).close()
    assert caplog.messages == ["default has no slow evaluation, so only the pieces' weights count"]


def test_a_chip_without_the_network_refuses_a_network_s_weights():
    with pytest.raises(ChipError, match="has the classic evaluator; leave the weights out"):
        open_device("twin", preset="ice40-hx8k", weights="network")


@pytest.mark.parametrize("evaluator", EVALUATORS)
def test_the_identity_says_which_evaluator_a_chip_has(evaluator):
    assert read_identity(identity_of(replace(DEFAULT, evaluator=evaluator))).evaluator == evaluator


def test_a_chip_without_slow_terms_gets_weights_that_need_none():
    fen = "k7/6P1/8/8/8/8/8/K7 w - - 0 1"
    with open_device("twin", preset="ice40-hx8k") as engine:
        expected = evaluate(Position.from_fen(fen), NAMED_WEIGHTS["pieces"], slow=False)
        assert engine.evaluate(fen).terms == expected


def test_named_weights_are_written_to_the_chip():
    fen = "4k3/8/8/8/8/P7/P7/N3K3 w - - 0 1"
    with open_device("sim", weights="material") as engine:
        assert engine.evaluate(fen).score == 500
    with open_device("sim", weights="shannon") as engine:  # 8 squares to 5; doubled; isolated.
        assert engine.evaluate(fen).score == 500 + 10 * (8 - 5) - 50 - 50
    for weights in NAMED_WEIGHTS.values():
        weights.check()


def test_a_format_1_file_is_read(tmp_path):
    """Files of this format are in users' hands, so this text must never change."""
    path = tmp_path / "my weights.json"
    path.write_text(
        '{"format": 1, "material": {"rook": [500, 600]}, "terms": {"open_file": [7, 9]},'
        ' "squares": {"rook": {"endgame": [[1, 2, 3, 4], [5, 6, 7, 8], [0, 0, 0, 0], [0, 0, 0, 0],'
        " [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]}}}",
        encoding="utf-16",
    )
    with open_device("sim", weights=path) as engine:
        terms = engine.evaluate("k7/8/8/8/8/8/6R1/K7 w - - 0 1").terms
    assert (terms["pieces"], terms["open_file"]) == (606 - 7, 9 - 1)  # Phase 1 of 16.


@pytest.mark.parametrize(
    ("document", "fault"),
    [
        ("{", "no JSON"),
        ("[" * 100_000, "no JSON"),
        ('{"format": 1, "terms": {}, "terms": {}}', "stands twice"),
        ({}, "no format version"),
        ({"format": 4}, "format 4.*update Bellrook"),
        ({"format": 1, "materiel": {}}, "unknown key 'materiel'"),
        ({"format": 1, "material": {"pawn": [1.5, 2]}}, "material.pawn must be a list of 2 whole"),
        ({"format": 1, "squares": {"pawn": {"endgame": [[1]]}}}, "8 ranks"),
        ({"format": 1, "terms": {"passed": [128, 0]}}, "from -128 to 127"),
        ({"format": 1, "material": {"queen": [2000, 2000]}}, "scale them down"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_by_name(tmp_path, document, fault):
    path = tmp_path / "weights.json"
    path.write_text(document if isinstance(document, str) else json.dumps(document))
    with pytest.raises(ChipError, match=fault):
        find_weights(path)


def test_whole_numbers_may_have_a_point(tmp_path):
    (tmp_path / "weights.json").write_text('{"format": 1.0, "material": {"pawn": [90.0, 1e2]}}')
    assert find_weights(tmp_path / "weights.json").material == {Piece.PAWN: (90, 100)}


def test_the_largest_weights_allowed_do_not_wrap():
    weights = Weights({Piece.QUEEN: (1999, 0)})
    fen = "8/8/8/8/1QQQQQQ1/1QQQQQQQ/QQ6/K5k1 b - - 0 1"
    with Engine(connect("sim", None, evaluator="classic"), weights) as engine:
        assert engine.evaluate(fen).score == -15 * 1999 * 15 // 16
