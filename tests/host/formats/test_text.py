"""Files in each of the documented encodings."""

import os
import threading

import pytest

from bellrook.host.formats.files import Output
from bellrook.host.formats.games import PgnFile
from bellrook.host.formats.text import BLOCK_BYTES, read_lines, read_text

UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"
WESTERN = "Réti", "Hübner", "Åström Øst", "Muñoz", "É.", "Žiga", "½", "\u201cx\u201d \u2013 y", "€"
PLAIN_GAMES = '[Event "?"]\n\n1. e4 e5 *\n\n' * (BLOCK_BYTES // 10)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved"


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_one_accent_is_read_in_a_short_file_and_anywhere_in_a_long_one(path, encoding):
    for name in (*WESTERN, *["Карпов", "丁立人", "♘f3"] * (encoding in UNICODE)):
        game = f'[White "{name}"]\n\n1. e4 *\n'
        for text in f"1. e4 {{{name}}}", game, game + PLAIN_GAMES, PLAIN_GAMES + game:
            path.write_text(text, encoding, newline="\r\n")
            assert read_text(path) == text, name


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_padding_and_the_end_mark_of_dos_are_no_text(path, encoding):
    for end in "\0" * 500, "\x1a":
        path.write_text(f'[White "Réti"]\n{end}', encoding)
        assert read_text(path) == '[White "Réti"]\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_character_or_a_line_end_may_lie_across_two_blocks(path, encoding):
    for end in BLOCK_BYTES // 2, BLOCK_BYTES, 2 * BLOCK_BYTES:
        for length in range(end - 5, end + 2):
            path.write_text(f"é{'x' * length}é\né\n", encoding, newline="\r\n")
            assert list(read_lines(path, 10**6)) == [f"é{'x' * length}é", "é"]


def test_a_byte_that_is_no_character_is_kept_as_an_escape(path):
    path.write_bytes(f"Réti\n{PLAIN_GAMES}".encode() + b"\xff \xc3")
    assert read_text(path) == f"Réti\n{PLAIN_GAMES}\\xff \\xc3"


def test_a_pipe_is_read_as_it_arrives(path):
    os.mkfifo(path)
    first_is_read = threading.Event()

    def send():
        with path.open("wb", buffering=0) as pipe:
            pipe.write(PLAIN_GAMES.encode())
            pipe.write("Réti".encode("cp1252") * first_is_read.wait(60))

    threading.Thread(target=send, daemon=True).start()
    lines = read_lines(path, 100)
    assert next(lines) == '[Event "?"]'
    first_is_read.set()
    assert list(lines)[-1] == "Réti"


def test_what_is_added_to_a_file_while_it_is_read_is_left_out(path):
    path.write_text(PLAIN_GAMES)
    lines = read_lines(path, 100)
    first = next(lines)
    path.write_text(PLAIN_GAMES * 2)
    assert [first, *lines] == PLAIN_GAMES.splitlines()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("before", ["", PLAIN_GAMES], ids=["short", "long"])
def test_a_game_is_added_in_the_encoding_of_its_file(path, encoding, before):
    old, new = f'{before}[Event "Hübner"]\n\n*\n\n', '[Event "Réti"]\n\n*\n\n'
    path.write_text(old, encoding)
    PgnFile(Output(path)).add(new)
    assert path.read_bytes() == (old + new).encode(encoding)
