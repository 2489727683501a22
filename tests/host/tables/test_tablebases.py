"""Syzygy tables: at the root, in the tree, and missing or damaged."""

import os
import random
import shutil
from contextlib import closing
from itertools import islice

import chess
import chess.syzygy
import pytest

from bellrook.host import Score, open_device
from bellrook.host.control.limits import Clock, Limits
from bellrook.host.tables import tablebase_rounding
from bellrook.host.tables.tablebases import WIN, Tablebases, Verdict
from commands import bellrook

BISHOP_AND_KNIGHT = "8/2K5/4B3/3N4/8/8/4k3/8 w - - 0 1"
QUEEN_AND_ROOK = "8/8/8/3k4/3r4/8/8/KQ6 w - - 0 1"
ROOK = "8/8/8/3k4/8/8/8/K6R w - - 0 1"


@pytest.fixture
def tables(public_data):
    return public_data / "syzygy"


@pytest.fixture
def player():
    with open_device("twin") as engine:
        yield engine


def copy_of(tables, folder, pattern="*"):
    folder.mkdir()
    for path in tables.glob(pattern):
        shutil.copyfile(path, folder / path.name)
    return folder


@pytest.mark.parametrize(
    "fen", [BISHOP_AND_KNIGHT, QUEEN_AND_ROOK, "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"]
)
def test_a_won_ending_is_converted_against_the_longest_defence(player, tables, fen):
    player.set_tablebases(tables)
    board = chess.Board(fen)
    while not board.is_game_over(claim_draw=True):
        board.push(player.search(board, Limits(depth=1)).best_move)
    assert board.result() == "1-0"


def test_the_root_keeps_the_tables_verdict(player, tables):
    player.set_tablebases(tables)
    rng, seen = random.Random(7), set()
    with chess.syzygy.open_tablebase(tables) as judge:
        for pieces in ["KPk", "KRkp", "KRkn", "KQkq"] * 12:
            board = chess.Board.empty()
            board.turn = rng.random() < 0.5
            for piece, square in zip(pieces, rng.sample(range(8, 56), 4), strict=False):
                board.set_piece_at(square, chess.Piece.from_symbol(piece))
            if board.is_valid() and not board.is_game_over():
                wdl, analysis = judge.probe_wdl(board), player.analyse(board, depth=2)
                shown = analysis.score.mate or analysis.score.cp
                assert (shown > 0) - (shown < 0) == wdl // 2, board.fen()
                board.push(analysis.best_move)
                assert -judge.probe_wdl(board) == wdl, board.fen()
                assert analysis.tablebase_hits > 0
                seen.add(wdl)
    assert seen == {-2, 0, 2}


def test_a_win_that_comes_too_late_for_the_fifty_move_rule_is_a_draw(player, tables):
    player.set_tablebases(tables)
    assert player.analyse(BISHOP_AND_KNIGHT, depth=2).score == Score(cp=WIN)
    assert player.analyse(BISHOP_AND_KNIGHT.replace(" 0 ", " 80 "), depth=2).score == Score(cp=0)


def rounded_endings(tables, pieces):
    """Seeded wins for White, each with its true distance.

    Against a bare king these end in White's mate, so with White to move the distance is odd, and
    with Black to move it is even, whatever the table says.
    """
    rng = random.Random(3)
    with chess.syzygy.open_tablebase(tables) as judge:
        while True:
            board = chess.Board.empty()
            board.turn = rng.random() < 0.5
            for piece, square in zip(pieces, rng.sample(range(64), len(pieces)), strict=True):
                board.set_piece_at(square, chess.Piece.from_symbol(piece))
            if board.is_valid() and (dtz := abs(judge.probe_dtz(board))) > 2:
                yield board, dtz + (dtz % 2 != board.turn)


def best_verdict(tables, board, clock):
    board.halfmove_clock = clock
    with closing(Tablebases(str(tables))) as tablebases:
        return max(tablebases.judge(board, board.legal_moves, lambda: False)[0].values())


def check_the_edge(tables, board, plies):
    won = WIN if board.turn == chess.WHITE else -WIN
    assert best_verdict(tables, board, 100 - plies).score == won, board.fen()
    assert best_verdict(tables, board, 101 - plies).score == 0, board.fen()


@pytest.mark.parametrize("pieces", ["KRk", "KQk", "KBNk"])
def test_the_last_ply_before_the_fifty_move_rule_is_counted_exactly(tables, pieces):
    for board, plies in islice(rounded_endings(tables, pieces), 4):
        check_the_edge(tables, board, plies)


def test_without_a_rule_of_parity_the_last_ply_is_found_by_search(tables, monkeypatch):
    monkeypatch.setattr(tablebase_rounding, "ENDED_BY_THE_WINNER", ())
    for fen, plies in [
        ("7k/8/5K2/8/8/8/8/R7 w - -", 3),
        ("7k/8/6K1/8/8/8/8/R7 b - -", 2),
        ("7k/8/6K1/2B5/6N1/8/8/8 b - -", 4),  # The table says 3.
        ("7k/8/6K1/5N2/8/6B1/8/8 w - -", 5),  # The table says 4.
    ]:
        check_the_edge(tables, chess.Board(fen), plies)


def test_a_win_at_the_edge_that_cannot_be_shown_is_tried_but_not_claimed(tables, monkeypatch):
    monkeypatch.setattr(tablebase_rounding, "MOST_PROBES", 20)
    board = chess.Board(QUEEN_AND_ROOK)
    sure, doubtful, late = (best_verdict(tables, board, clock) for clock in (42, 43, 44))
    assert (sure.score, doubtful.score, late.score) == (WIN, 0, 0)
    spoilt_by_the_rule = Verdict(1, -1)  # At its best: a capture or a pawn's move.
    assert sure > doubtful > spoilt_by_the_rule > late


def test_the_tree_sees_what_a_capture_leads_to(player, tables):
    two_knights = "7k/8/8/8/8/8/r7/KNN5 w - - 0 1"
    bishop_and_knight = two_knights.replace("KNN", "KBN")
    assert player.analyse(bishop_and_knight, depth=3).score.cp < WIN - 1000
    player.set_tablebases(tables)
    assert player.analyse(two_knights, depth=3).score == Score(cp=0)
    assert player.analyse(bishop_and_knight, depth=3).score.cp > WIN - 10
    assert player.analyse(bishop_and_knight, depth=3, full_width=True).tablebase_hits == 0


def test_with_no_time_the_tables_still_keep_the_win(player, tables):
    player.set_tablebases(tables)
    board = chess.Board("8/8/8/8/8/2k5/1R6/7K w - - 0 1")
    board.push(player.search(board, Limits(clock=Clock(0))).best_move)
    with chess.syzygy.open_tablebase(tables) as judge:
        assert judge.probe_wdl(board) == -2


def test_folders_may_have_spaces_and_be_several(player, tables, tmp_path):
    wdl = copy_of(tables, tmp_path / "win draw loss", "*.rtbw")
    dtz = copy_of(tables, tmp_path / "to zero", "*.rtbz")
    player.set_tablebases(tables)
    expected = player.analyse(QUEEN_AND_ROOK, depth=2, multipv=3).lines
    player.set_tablebases(f'{wdl}{os.pathsep} "{dtz}"{os.pathsep}')
    assert player.analyse(QUEEN_AND_ROOK, depth=2, multipv=3).lines == expected


@pytest.mark.parametrize("path", ["", "<empty>", " "])
def test_an_empty_path_switches_the_tables_off(player, tables, caplog, path):
    player.set_tablebases(tables)
    caplog.clear()
    player.set_tablebases(path)
    assert (player.analyse(ROOK, depth=2).tablebase_hits, caplog.text) == (0, "")


def test_a_folder_without_tables_gets_a_notice_and_a_normal_search(player, tmp_path, caplog):
    expected = player.analyse(ROOK, depth=3).lines
    (tmp_path / "notes.txt").touch()
    for path, notice in [
        (tmp_path, "has no Syzygy tables"),
        (tmp_path / "gone", "cannot read"),
        (tmp_path / "notes.txt", "cannot read"),
        ("nul\0byte", "cannot read"),
    ]:
        caplog.clear()
        player.set_tablebases(path)
        assert notice in caplog.text
        assert player.analyse(ROOK, depth=3).lines == expected


def test_missing_tables_get_a_notice_and_a_normal_search(player, tables, tmp_path, caplog):
    expected = player.analyse(ROOK, depth=3).lines
    player.set_tablebases(copy_of(tables, tmp_path / "some", "KQvK.*"))
    assert "missing: 8 of the 10 files" in caplog.text
    assert player.analyse(ROOK, depth=3).lines == expected


def test_without_distances_the_win_is_still_kept(player, tables, tmp_path):
    player.set_tablebases(copy_of(tables, tmp_path / "wdl", "*.rtbw"))
    assert player.analyse(QUEEN_AND_ROOK, depth=3).score == Score(cp=WIN)


@pytest.mark.parametrize("suffix", [".rtbw", ".rtbz"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:100],
        lambda data: data[:80],  # A size that python-chess takes for whole.
        lambda data: bytes(len(data)),
        lambda data: data[:4] + b"\xff" * (len(data) - 4),
        lambda data: data[:7] + b"\x55" + data[8:],  # A queen among the pieces.
    ],
)
def test_a_damaged_table_gets_one_notice(player, tables, tmp_path, caplog, suffix, damage):
    path = copy_of(tables, tmp_path / "tables", "KRvK.*") / f"KRvK{suffix}"
    path.write_bytes(damage(path.read_bytes()))
    player.set_tablebases(path.parent)
    for _ in range(2):
        assert player.analyse(ROOK, depth=3).score.cp > 300
    assert caplog.text.count(" is damaged or unreadable") == 1


def test_only_a_table_under_anothers_name_is_set_aside(player, tables, tmp_path, caplog):
    folder = copy_of(tables, tmp_path / "tables")
    shutil.copyfile(folder / "KQvK.rtbw", folder / "KRvK.rtbw")
    player.set_tablebases(folder)
    assert caplog.text.count("damaged") == 1
    assert "KRvK.rtbw' is damaged or unreadable (its pieces are not those" in caplog.text
    assert player.analyse(ROOK, depth=3).score.cp > 300


def test_the_command_takes_a_folder(tables):
    run = bellrook("analyse", ROOK, "--depth", 2, "--syzygy", tables, "--device", "twin", "--json")
    assert (run.json["score"], run.json["tablebase_hits"] > 0) == ({"cp": WIN}, True)
