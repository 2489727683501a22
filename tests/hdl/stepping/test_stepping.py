"""The stepping core, in the simulator, and the search that the host makes of it."""

import threading
from contextlib import closing

import chess
import pytest

from bellrook.hdl.protocol import jobs
from bellrook.hdl.weights.sets import NAMED_WEIGHTS
from bellrook.host import ChipError, Engine, Score, open_device
from bellrook.host.devices.connect import connect
from bellrook.host.devices.translate import set_root
from bellrook.host.diagnostics.selftest import A_QUEEN_DOWN, PERFTS
from bellrook.sim.reference.position import Position
from bellrook.sim.reference.search import Negamax
from bellrook.sim.testbench.positions import rich_boards
from commands import bellrook

pytestmark = pytest.mark.xdist_group("stepping")

BOARD, WEIGHTS = "icebreaker", NAMED_WEIGHTS["pieces"]

SPECIAL = (
    "r3k2r/8/8/8/8/8/8/RN2K2R w KQkq -",  # A knight on b1 bars the long castling.
    "rn2k2r/8/8/8/8/8/8/R3K2R b KQkq -",
    "4k3/8/8/8/8/8/4r3/R3K2R w KQ -",  # Out of check,
    "3rkr2/8/8/8/8/8/8/R3K2R w KQ -",  # through it,
    "1r2k1r1/8/8/8/8/8/8/R3K2R w KQ -",  # and into it.
    "8/8/8/K1pP3r/8/8/8/4k3 w - c6",  # En passant would bare the king.
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - -",
    "8/8/8/3k4/8/3K4/8/8 w - -",
)


@pytest.fixture(scope="module")
def stepping():
    with open_device("sim", preset=BOARD) as engine:
        yield engine


def test_it_lists_each_legal_move_once(stepping):
    for board in *map(chess.Board, SPECIAL), *rich_boards(25):
        found = sorted(map(str, stepping.legal_moves(board)))
        assert found == sorted(map(str, board.legal_moves)), board.fen()


def test_it_counts_what_the_array_counts(stepping, twin, thorough):
    for board in *map(chess.Board, SPECIAL), *rich_boards(300 if thorough else 15):
        counts = (engine.perft(board, depth=2).nodes for engine in (stepping, twin))
        assert len(set(counts)) == 1, board.fen()
    fen, depth, leaves = PERFTS[2]
    assert stepping.perft(fen, depth=depth).nodes == leaves


def test_the_chip_refuses_to_search():
    with closing(connect("sim", BOARD)) as chip:
        set_root(chip, chess.Board())
        with pytest.raises(ChipError, match="refused"):
            chip.run(jobs.search([], 1))


def test_the_host_s_search_gives_the_score_of_negamax():
    negamax = Negamax(WEIGHTS, slow=False)
    with Engine(connect("sim", BOARD), WEIGHTS) as engine:
        for fen in SPECIAL[4], SPECIAL[5], PERFTS[1][0], "6k1/5ppp/8/8/8/8/8/R3K3 w Q -":
            expected = negamax.value([Position.from_fen(chess.Board(fen).fen())], 2)
            assert engine.analyse(fen, depth=2, full_width=True).score == Score.from_chip(expected)


def test_the_host_s_search_knows_the_game_s_history(stepping):
    scores = [
        stepping.analyse(A_QUEEN_DOWN, moves=f"{'Nf3 Nf6 Ng1 Ng8 ' * rounds}Nf3 Nf6", depth=1)
        for rounds in (0, 2)
    ]
    assert [analysis.score.cp == 0 for analysis in scores] == [False, True]


def test_a_search_can_be_stopped_and_the_engine_goes_on(stepping):
    stop = threading.Event()
    analysis = stepping.analyse(depth=20, stop=stop, on_depth=lambda _: stop.set())
    assert (analysis.depth, analysis.best_move in chess.Board().legal_moves) == (1, True)
    assert stepping.analyse(nodes=50).nodes <= 50
    assert stepping.perft(depth=2).nodes == 400


def test_analyse_says_who_searched():
    words = "analyse", "6k1/5ppp/8/8/8/8/8/R3K3 w Q -", "--preset", BOARD, "--depth", 2
    run = bellrook(*words, "--json")
    assert [run.json[key] for key in ("best_move", "hosted", "chip_nodes")] == ["a1a8", True, 0]
    assert "the host does the searching" in run.err
    assert "chip: found the moves" in bellrook(*words).out
    bellrook("trace", "--preset", BOARD, "--output", "a.html").refused("no search to show")
    assert not bellrook("analyse", "--depth", 1, "--json").json["hosted"]


def test_the_self_test_passes():
    result = bellrook("selftest", "--preset", BOARD, "--soak", 0.001, "--json").json
    assert (result["ok"], result["identity"]["searches"]) == (True, False)
    assert {"perft", "search", "soak"} <= {check["name"] for check in result["checks"]}


def test_its_model_takes_the_gateware_s_time():
    perft = bellrook("perft", "--depth", 3, "--device", f"model:{BOARD}", "--json").json
    [row] = (row for row in bellrook("boards", "--json").json["boards"] if row["name"] == BOARD)
    assert (perft["nodes"], perft["cycles"] > 50 * 8902) == (8902, True)
    assert 1 < perft["seconds"] / (perft["cycles"] / row["clock_hz"]) < 1.5
