"""Books of openings, in EPD and PGN."""

from itertools import islice

import chess
import pytest

from bellrook.hdl.errors import ChipError
from bellrook.host.batch import openings
from bellrook.host.batch.openings import different_starts, read_openings
from bellrook.host.formats.epd import MOST_SKIPPED, read_suite

ENDING = "8/8/8/4k3/8/8/8/KR6 w - -"
SHUFFLED = chess.Board.from_chess960_pos(0)


@pytest.fixture
def book(tmp_path):
    def write(text, name="book"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def fens(path, **options):
    return [board.fen() for board in read_openings(path, **options)]


@pytest.mark.parametrize("counters", ["96 70", "hmvc 96; fmvn 70;", "0 1 fmvn 70 HMVC 96;"])
def test_a_match_and_a_suite_read_the_same_counters(book, counters):
    path = book(f"{ENDING} {counters} bm Rb5;")
    [case] = read_suite(path)
    assert [case.board.fen()] == fens(path) == [f"{ENDING} 96 70"]


@pytest.mark.parametrize(("name", "tags"), [("book.PGN", ""), ("book", '[Event "?"]\n')])
def test_a_pgn_book_is_played_from_each_game_s_end(book, name, tags, caplog):
    games = "1. e4 (1. d4) e5 2. Nf3 *", "1. Nf3 e5 2. e4 *", "1. f3 e5 2. g4 Qh4# 0-1", "1. e5 *"
    text = "".join(f"{tags}{game}\n" for game in games) + f'[FEN "{ENDING} 3 9"]\n9. Rb2 *'
    assert fens(book(text, name)) == [
        "rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2",
        "8/8/8/4k3/8/8/1R6/K7 b - - 4 9",
    ]
    over, illegal = caplog.messages
    assert "over already" in over
    assert "'e5' is illegal" in illegal


@pytest.mark.parametrize(
    "text",
    [
        f"{ENDING}\n{SHUFFLED.fen()}",
        SHUFFLED.shredder_fen(),
        f'[FEN "{SHUFFLED.fen()}"]\n1. e4 *',
        f'[Variant "Chess960"]\n[FEN "{SHUFFLED.fen()}"]\n1. e4 *',
    ],
)
def test_a_book_of_chess960_needs_the_flag(book, text, caplog):
    with pytest.raises(ChipError, match="give --chess960"):
        read_openings(book(text))
    assert read_openings(book(text), chess960=True)[-1].castling_xfen() == "KQkq"
    assert caplog.messages == []


def test_castling_rights_that_hold_in_no_game_are_dropped(book):
    assert fens(book("4k3/8/8/8/8/8/8/R3K3 w KQkq -")) == ["4k3/8/8/8/8/8/8/R3K3 w Q - 0 1"]


def test_only_the_start_of_a_huge_book_is_read(book, monkeypatch, caplog):
    monkeypatch.setattr(openings, "MOST_OPENINGS", 1)
    assert fens(book(f"{ENDING}\n{chess.STARTING_FEN}\n")) == [f"{ENDING} 0 1"]
    assert "only the first 1 " in caplog.text


@pytest.mark.parametrize("read", [read_openings, read_suite])
def test_a_long_file_of_another_kind_is_refused(book, read):
    with pytest.raises(ChipError, match="has over 10,000"):
        list(read(book("a;b\n" * (MOST_SKIPPED + 1))))


def test_with_no_book_the_start_position_comes_first_and_none_comes_twice():
    def first(count, seed):
        return [board.epd() for board in islice(different_starts(seed), count)]

    assert first(1, seed=0) == [chess.Board().epd()]
    assert len(set(first(300, seed=0))) == 300
    assert first(5, seed=1) == first(5, seed=1) != first(5, seed=2)
