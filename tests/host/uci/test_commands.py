"""The UCI parser, on any input."""

import random

import chess
from hypothesis import given
from hypothesis import strategies as st

from bellrook.host import ChipError
from bellrook.host.uci.commands import (
    COMMANDS,
    FLAGS,
    NUMBERS,
    REPORTS,
    PositionReader,
    read_go,
    read_option,
    split_command,
)
from bellrook.host.uci.options import Options

WORDS = [
    *COMMANDS,
    *REPORTS,
    *NUMBERS,
    *FLAGS,
    *("name", "value", "Hash", "OwnBook", "true", "fen", "startpos", "moves", "e2e4", "0000"),
    *(chess.STARTING_FEN, "9" * 5000, "perft", "nan", "1e999", "\u0663"),
]
soup = st.lists(st.sampled_from(WORDS) | st.integers().map(str) | st.text(max_size=4)).map(" ".join)
gaps = st.text(" \t", min_size=1, max_size=3)


@given(soup, st.booleans())
def test_any_words_make_limits_that_the_device_takes(twin, text, turn):
    go = read_go(text)
    go.limits(twin.info, go.clock(turn, 0.03)).check(twin.info)
    assert all(map(chess.Board().is_legal, go.root_moves(chess.Board()) or []))


@given(st.sampled_from(["", "startpos moves ", "fen ", "name Hash value "]), soup)
def test_any_words_are_read_or_refused(start, text):
    command, rest = split_command(text)
    assert command in (*COMMANDS, *REPORTS, "")
    assert rest in text
    try:
        if start.startswith("name"):
            assert 1 <= Options().changed(*read_option(start + text)).hash_mb <= 65536
        else:
            assert PositionReader().read(start + text, chess960=False).is_valid()
    except ChipError as error:
        assert str(error).isprintable()


@given(
    st.dictionaries(st.sampled_from(NUMBERS), st.integers(-(10**12), 10**12)), gaps, st.booleans()
)
def test_go_is_read_in_any_order_spacing_and_case(numbers, gap, shout):
    words = [word for key, number in numbers.items() for word in (key, str(number), "joho")]
    line = gap.join(["", "hello", "go", *words, "\r\n"])
    command, rest = split_command(line.upper() if shout else line)
    assert (command, read_go(rest).numbers) == ("go", numbers)


def test_a_report_counts_only_as_the_first_word():
    assert split_command(" BENCH 5") == ("bench", "5")
    assert split_command("vitamin d go depth 1") == ("go", "depth 1")


def test_each_side_gets_its_own_clock():
    go = read_go("wtime 1000 btime 2000 winc 30 binc 40 movestogo 5")
    clocks = [tuple(vars(go.clock(turn, 0.1, 0.5)).values()) for turn in (chess.WHITE, chess.BLACK)]
    assert clocks == [(0.5, 0.03, 5, 0.1, None), (1.5, 0.04, 5, 0.1, None)]


def test_a_position_never_depends_on_the_ones_before():
    """Games grow, shrink, branch and go wrong, as they do under pondering and take-backs."""
    chance, reader, board = random.Random(4), PositionReader(), chess.Board()
    for _ in range(400):
        if chance.random() < 0.05:
            board = chess.Board(chance.choice([chess.STARTING_FEN, board.fen()]))
        for _ in range(min(chance.choice([0, 0, 1, 3]), len(board.move_stack))):
            board.pop()
        for _ in range(chance.randrange(4)):
            if moves := list(board.legal_moves):
                board.push(chance.choice(moves))
        text = f"fen {board.root().fen()} moves {' '.join(map(str, board.move_stack))}"
        spoilt = chance.choice([None, None, None, f"{text} a1a1", f"fen 8 {text}"])
        try:
            read = reader.read(spoilt or text, chess960=False)
        except ChipError:
            assert spoilt
        else:
            assert (read.fen(), read.move_stack, spoilt) == (board.fen(), board.move_stack, None)
            read.clear()
