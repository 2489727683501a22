"""What labels the positions of ``bellrook train``."""

import re
import subprocess
import tempfile
from contextlib import closing

import chess
import numpy as np
import pytest

from bellrook.hdl.progress import silent
from bellrook.host.formats.weight_files import find_weights
from bellrook.host.training.games import bitboards_of
from bellrook.host.training.labellers import STATIC, open_labeller
from bellrook.host.training.position_file import SAMPLE
from bellrook.host.training.stockfish_network import StockfishNetwork
from bellrook.host.uci.client import installed
from bellrook.sim.testbench.positions import rich_boards
from commands import bellrook, script
from networks import ending_boards

pytestmark = pytest.mark.xdist_group("train")

A_QUEEN_UP = "4k3/pp6/8/8/8/8/PP6/3QK3"


def samples_of(boards):
    samples = np.zeros(len(boards), SAMPLE)
    samples["bitboards"] = [bitboards_of(board) for board in boards]
    samples["black"] = [not board.turn for board in boards]
    return samples


def opened(command, depth=STATIC):
    return closing(open_labeller(str(command), find_weights("network"), depth, silent))


def told(program, *orders, folder=None):
    said = "".join(f"{order}\n" for order in (*orders, "quit"))
    return subprocess.check_output(program, input=said, text=True, cwd=folder, timeout=120)


@pytest.fixture(scope="module")
def stockfish():
    if not (path := installed("stockfish")) or not told(path).startswith("Stockfish 15.1"):
        pytest.skip("there is no Stockfish 15.1; on Debian 12, run `apt install stockfish`")
    return path


@pytest.fixture(scope="module")
def network_file(stockfish, tmp_path_factory):
    folder = tmp_path_factory.mktemp("with a space")
    told(stockfish, "export_net its.nnue", folder=folder)
    yield folder / "its.nnue"
    (folder / "its.nnue").unlink()


def test_the_forward_pass_is_stockfish_s_own(stockfish, network_file):
    boards = [at for at in rich_boards(80, seed=1) + ending_boards(20, 1) if not at.is_check()]
    said = told(stockfish, *(f"position fen {board.fen()}\neval" for board in boards))
    printed = re.findall(r"NNUE evaluation +(\S+) \(white side\)", said)
    expected = [
        float(at) * (100 if board.turn else -100) for at, board in zip(printed, boards, strict=True)
    ]
    # Stockfish prints whole centipawns, of units that it has rounded too.
    assert StockfishNetwork(network_file).evaluations(samples_of(boards)) == pytest.approx(
        expected, abs=0.8
    )


def test_stockfish_is_asked_for_its_network(stockfish, network_file, tmp_path, monkeypatch):
    (scratch := tmp_path / "with a space").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    samples = samples_of(rich_boards(20, seed=2))
    with opened(stockfish) as by_engine, opened(network_file) as by_file:
        assert by_engine.depth == STATIC
        assert by_engine.scores(samples).tolist() == by_file.scores(samples).tolist()
    assert [*tmp_path.rglob("*")] == [scratch]


@pytest.mark.parametrize("fault", ["empty", "a byte short", "a byte long", "foreign", "missing"])
def test_a_file_that_is_no_such_network_is_refused(network_file, tmp_path, fault):
    whole, path = network_file.read_bytes(), tmp_path / "bad.nnue"
    faulty = {"empty": b"", "a byte short": whole[:-1], "a byte long": whole + b"0"}
    if fault != "missing":
        path.write_bytes(faulty.get(fault, b"?" + whole[1:]))
    run = bellrook("train", "--labeller", path, "--output", tmp_path / "network.json")
    run.refused("cannot read" if fault == "missing" else "no whole network", "bad.nnue")
    path.unlink(missing_ok=True)


def test_a_network_cannot_search(network_file, tmp_path):
    choices = "--labeller", network_file, "--output", tmp_path / "weights.json"
    bellrook("tune", *choices).refused("cannot search")
    bellrook("train", *choices, "--depth", 2).refused("cannot search")


def test_a_stockfish_that_exports_no_known_network_searches_instead(tmp_path):
    engine = script(
        tmp_path / "stockfish",
        """while read line; do case $line in
            uci) echo id name Stockfish 99; echo uciok;; isready) echo readyok;; quit) exit;;
            export_net*) echo other > ${line#* };;
            go*) echo info depth 1 score cp 42; echo bestmove e2e4;;
        esac; done""",
    )
    with opened(engine) as labeller:
        assert (labeller.depth, labeller.scores(samples_of([chess.Board()])).tolist()) == (1, [42])


def test_self_play_scores_each_position_for_its_mover_unless_the_game_is_over():
    fens = f"{A_QUEEN_UP} w - -", f"{A_QUEEN_UP} b - -", "7k/5Q2/6K1/8/8/8/8/8 b - -"
    with opened("twin", depth=2) as labeller:
        ahead, behind, stalemated = labeller.scores(samples_of([*map(chess.Board, fens)]))
    assert ahead > 500 and behind < -500 and np.isnan(stalemated)
