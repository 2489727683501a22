"""The client of other engines, with the real Stockfish and with the tests' stand-in for it."""

import sys
from contextlib import closing

import chess
import pytest

import mock_engine
from bellrook.host.uci.blocking import BlockingPlayer
from bellrook.host.uci.client import Program, installed
from bellrook.host.uci.output import STILL_OPENING
from commands import script
from gui import PROTOCOL, Gui

COMPILING = f"""asked=0
while read -r line; do case $line in
    uci) echo uciok;;
    isready) asked=$((asked + 1)); [ $asked -lt 3 ] && echo 'info string {STILL_OPENING}'
        echo readyok;;
    go*) echo "info depth $asked score cp 0"; echo bestmove e2e4;;
    quit) exit;;
esac; done"""


def test_no_game_starts_before_bellrook_has_opened_its_device(tmp_path):
    program = Program([str(script(tmp_path / "engine", COMPILING))])
    with closing(BlockingPlayer(program)) as player:
        assert player.move(chess.Board(), "depth 1", 60).figures["depth"] == 3


@pytest.fixture(params=["stockfish", "stand-in"])
def command(request):
    if request.param == "stand-in":
        return [sys.executable, mock_engine.__file__]
    if not (path := installed("stockfish")):
        pytest.skip("there is no Stockfish; run `apt install stockfish`")
    return [path]


def test_the_stand_in_says_the_same_kinds_of_line_as_stockfish(command):
    with Gui(program=command) as gui:
        gui.send("uci")
        banner, *greeting = gui.until("uciok", plain=True)
        assert not PROTOCOL.fullmatch(f"{banner}\n")
        assert {line.partition(" ")[0] for line in greeting} == {"id", "", "option", "uciok"}
        assert gui.ready("setoption name Threads value 1", "ucinewgame") == ""
        assert gui.ask("position startpos", "go depth 1").is_legal()


def test_a_move_comes_with_its_figures(command):
    board = chess.Board("4k3/8/8/8/8/8/PP6/4K2R w K - 0 1")
    board.push_uci("e1g1")
    with closing(BlockingPlayer(Program(command))) as player:
        reply = player.move(board, "depth 1", 60)
    assert board.is_legal(reply.move)
    assert reply.figures.keys() == {"depth", "time", "nodes", "cp"}
