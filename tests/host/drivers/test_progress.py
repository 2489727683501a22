"""What a search tells of its progress: ``seldepth``, ``hashfull`` and the current move."""

import chess
import numpy as np
import pytest

from bellrook.host import Engine
from bellrook.host.control.limits import Limits
from bellrook.host.devices.connect import connect
from bellrook.host.diagnostics.bench_positions import POSITIONS
from bellrook.host.tables.table import NOTHING, Entry, Table

MATE_IN_1 = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
NO_CAPTURES = "7k/8/8/p7/P7/8/7P/K7 w - - 0 1"
BEST_IS_A_CHECK = "r3k3/7p/8/1N6/8/8/7P/4K3 w - - 0 1"


@pytest.mark.parametrize("limits", [Limits(depth=5), Limits(depth=9), Limits(time_s=1e6)])
@pytest.mark.parametrize("fen", [NO_CAPTURES, BEST_IS_A_CHECK, chess.STARTING_FEN])
def test_the_core_s_stack_has_been_as_deep_as_seldepth(fen, limits):
    class Enough(Exception):
        pass

    def check(analysis):
        deepest = np.flatnonzero(device._twin._stack["own"]).max()
        assert max(analysis.depth, len(analysis.pv)) <= analysis.seldepth <= deepest
        if analysis.depth == (limits.depth or 6):
            raise Enough

    device = connect("twin", None)
    with Engine(device, None) as engine, pytest.raises(Enough):
        engine.search(chess.Board(fen), limits, on_depth=check)


def test_seldepth_counts_an_extension_and_stops_at_the_end_of_the_game(twin):
    assert twin.analyse(depth=2).seldepth == 2
    assert twin.analyse(BEST_IS_A_CHECK, depth=2).seldepth == 3
    mate = twin.analyse(MATE_IN_1, depth=6)
    assert (mate.depth, len(mate.pv)) == (6, 1)
    assert mate.seldepth < 3


def test_each_root_move_is_announced_with_its_place_among_the_lines(twin):
    heard, board = [], chess.Board()
    twin.search(board, Limits(depth=2), multipv=2, on_move=lambda *at: heard.append(at))
    for depth in 1, 2:
        moves, numbers = zip(*(at[1:] for at in heard if at[0] == depth), strict=True)
        assert numbers == (*range(1, 21), *range(2, 21))
        assert set(moves[:20]) == set(board.legal_moves)


def test_hashfull_is_the_share_of_slots_that_hold_a_position():
    table, keys = Table(1), np.random.default_rng(1).integers(1, 1 << 63, 30_000).tolist()
    assert table.permille_used == 0
    for key in keys + keys:
        table.store(key, 0, Entry(depth=1))
    kept = sum(table.probe(key, 0) != NOTHING for key in keys)
    assert table.permille_used == 1000 * kept // ((1 << 20) // 19) > 400


def test_hashfull_grows_over_a_game_and_a_new_game_empties_it():
    with Engine(connect("twin", None), None) as engine:
        engine.set_hash(1)
        *_, early, _, _, _, late = (
            engine.search(chess.Board(fen), Limits(depth=7), multipv=2).hashfull
            for fen in POSITIONS[:8]
        )
        engine.new_game()
        assert engine.search(chess.Board(), Limits(depth=1)).hashfull == 0 < early < late
