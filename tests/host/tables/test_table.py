"""The host's transposition table, and what is kept from search to search."""

import random
import tracemalloc
from dataclasses import replace

import chess
import pytest

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.host import ChipError, open_device
from bellrook.host.control.limits import Limits
from bellrook.host.scheduling.path import SearchPath, key_of
from bellrook.host.tables.packed_move import NO_MOVE, packed
from bellrook.host.tables.table import NOTHING, Entry, Table
from bellrook.sim.testbench.positions import KIWIPETE


def test_a_mate_is_kept_relative_to_its_position():
    table = Table(1)
    table.store(99, 4, Entry(1, MATE - 7, INFINITY, 5, -30))
    assert table.probe(99, 2) == Entry(1, MATE - 5, INFINITY, 5, -30)
    table.store(99, 4, Entry(1, -INFINITY, 8 - MATE))
    assert table.probe(99, 6).upper_bound == 10 - MATE
    assert table.probe(98, 2) == NOTHING


def test_the_table_stays_within_its_megabytes():
    rng, table = random.Random(1), Table(1)
    keys = [rng.getrandbits(64) for _ in range(100_000)]
    for key in keys:
        table.store(key, 0, Entry(3, 0, 0))
    kept = sum(table.probe(key, 0) != NOTHING for key in keys)
    assert 40_000 < kept <= (1 << 20) // 17

    tracemalloc.start()
    for key in keys[:10_000]:
        table.store(key + 1 >> 1, 0, Entry(3, 0, 0))
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert grown < 20_000


@pytest.mark.parametrize(("megabytes", "fault"), [(0, "1 MB or more"), (1 << 50, "no room")])
def test_an_impossible_size_is_refused_and_the_old_table_serves(twin, megabytes, fault):
    with pytest.raises(ChipError, match=fault):
        twin.set_hash(megabytes)
    assert twin.analyse(depth=2).depth == 2


def test_a_game_builds_on_its_tables_until_a_new_one_starts():
    with open_device("twin") as engine:
        engine.set_hash(2)

        def search():
            return replace(engine.search(chess.Board(KIWIPETE), Limits(depth=7)), seconds=0)

        first, second = search(), search()
        assert second.nodes < first.nodes
        engine.new_game()
        assert search() == first
        assert replace(engine.analyse(KIWIPETE, depth=7), seconds=0) == first


def test_a_key_is_of_what_the_repetition_rule_compares():
    def key(fen):
        return key_of(chess.Board(fen))

    assert key("4k3/8/8/8/4P3/8/8/4K3 b - e3 0 1") == key("4k3/8/8/8/4P3/8/8/4K3 b - - 7 9")
    assert key("4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 1") != key("4k3/8/8/8/3pP3/8/8/4K3 b - - 0 1")
    assert key("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1") != key("4k3/8/8/8/8/8/8/R3K3 w - - 0 1")


def test_no_repetition_reaches_across_a_null_move():
    def drawn(moves):
        path = SearchPath(chess.Board())
        for move in moves.split():
            path.push(NO_MOVE if move == "pass" else packed(chess.Move.from_uci(move)))
        return path.is_drawn()

    assert drawn("e2e3 g8f6 g1f3 f6g8 f3g1")
    assert not drawn("e2e3 g8f6 pass f6g8 pass")
