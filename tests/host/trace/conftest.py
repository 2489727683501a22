"""The searches that are traced."""

from functools import cache
from typing import NamedTuple

import chess
import pytest

from bellrook.boards.catalog import find_preset
from bellrook.hdl.progress import silent
from bellrook.host.control.options import FULL_STRENGTH, SearchOptions
from bellrook.host.formats.notation import read_position
from bellrook.host.trace.recording import Recording, record
from bellrook.host.trace.scenes import stage

SHUFFLE = "Nf3 Kd8 Ng1 Ke8"
HX8K = find_preset("ice40-hx8k")
NETWORK, CLASSIC = (find_preset(None, kind) for kind in ("network", "classic"))
EXACT = FULL_STRENGTH.full_width()


class Search(NamedTuple):
    fen: str
    depth: int = 2
    moves: str = ""
    method: SearchOptions = FULL_STRENGTH
    preset: object = CLASSIC
    most_cycles: int = 5_000
    chess960: bool = False


SEARCHES = {
    "start": Search(chess.STARTING_FEN),
    "mate": Search("6k1/5ppp/8/8/8/8/8/R3K3 w Q -"),
    "promotions": Search(
        "r3k2r/pP4pp/8/2pP4/4p3/8/P2P1Pp1/R3K2R w KQkq c6 0 9", 3, most_cycles=8_000
    ),
    "black": Search("1k1r4/pp3p2/4pq1p/3p3P/2nP2Q1/P5P1/1P3P2/2R1R1K1 b - - 0 30"),
    "black mates": Search("8/8/8/8/8/1q6/2k5/K7 b - -", most_cycles=600),
    "stalemate": Search("7k/5K2/8/6P1/8/8/8/8 w - -", 4, method=EXACT),
    "stalemate at once": Search("7k/5K2/7P/6B1/8/8/8/8 w - -", 2, method=EXACT),
    "repetition": Search("4k3/8/8/8/8/8/4P3/4K1N1 w - -", 2, SHUFFLE + " Nf3 Kd8 Ng1", EXACT),
    "fifty moves": Search("6k1/8/8/8/8/8/R7/4K3 w - - 99 80", method=EXACT),
    "exact": Search("4k3/1p6/2n5/3p4/4P3/2N5/8/4K3 b - -", method=EXACT),
    "bare kings": Search("8/8/8/3k4/3P4/8/8/K7 b - -"),
    "deep": Search("4k3/4p3/2n5/8/8/2N5/4P3/4K3 w - -", 5, most_cycles=6_000),
    "no exchanges": Search(
        "3rk3/8/8/3p4/8/8/8/3RK3 w - -", method=SearchOptions.without("exchanges")
    ),
    "plain": Search("4k3/p7/8/3q4/4P3/8/8/3RK3 w - -", method=SearchOptions.without("all")),
    "small": Search("4k2r/8/8/8/1pP5/8/8/4K3 b k c3", 3, preset=HX8K, most_cycles=1_500),
    "network": Search("r3k3/1p6/2n5/3p4/4P3/2N5/8/4K2R w Kq -", preset=NETWORK, most_cycles=900),
    "network, far ahead": Search("6k1/5ppp/8/8/8/8/8/R3K3 w Q -", preset=NETWORK),
    "chess960": Search("3rk3/3p4/8/8/8/8/6PP/1R4KR w HBd -", 3, most_cycles=3_000, chess960=True),
    "mated": Search("R5k1/5ppp/8/8/8/8/8/4K3 b - -"),
    "stalemated": Search("7k/5Q2/6K1/8/8/8/8/8 b - -"),
    "expired in check": Search("R5k1/8/8/8/8/8/8/4K3 b - - 100 80"),
}


class Trace(NamedTuple):
    search: Search
    recording: Recording
    scenes: list
    moves: list

    def cycle_of(self, words="", state=None):
        """The number of the first cycle in that state whose sentence has those words."""
        for number, scene in enumerate(self.scenes, 1):
            if words in scene.sentence and state in (None, scene.state):
                return number
        raise AssertionError(f"no cycle says {words!r} in {state or 'any state'}")


@pytest.fixture(scope="session")
def traced():
    @cache
    def trace(search):
        search = SEARCHES.get(search, search)
        board = read_position(search.fen, search.moves, search.chess960)
        recording = record(
            board, search.depth, search.most_cycles, search.preset, None, search.method, silent
        )
        return Trace(search, recording, *stage(recording))

    trace.names, trace.Search = list(SEARCHES), Search
    return trace


@pytest.fixture(params=SEARCHES)
def trace(request, traced):
    return traced(request.param)
