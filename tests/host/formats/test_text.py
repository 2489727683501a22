"""Files in each of the documented encodings."""

import os
import threading

import pytest

from bellrook.hdl.errors import ChipError
from bellrook.host.formats.files import Output
from bellrook.host.formats.games import PgnFile
from bellrook.host.formats.text import BLOCK_BYTES, read_lines
from commands import bellrook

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
            assert list(read_lines(path)) == text.splitlines(), name


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_padding_and_the_end_mark_of_dos_are_no_text(path, encoding):
    for end in "\0" * 500, "\x1a":
        path.write_text(f'[White "Réti"]\n{end}', encoding)
        assert list(read_lines(path)) == ['[White "Réti"]']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_character_or_a_line_end_may_lie_across_two_blocks(path, encoding):
    for end in BLOCK_BYTES // 2, BLOCK_BYTES, 2 * BLOCK_BYTES:
        for length in range(end - 5, end + 2):
            path.write_text(f"é{'x' * length}é\né\n", encoding, newline="\r\n")
            assert list(read_lines(path)) == [f"é{'x' * length}é", "é"]


@pytest.mark.parametrize("encoding", UNICODE)
def test_unicode_gets_no_notice(path, encoding, caplog):
    path.write_text("[Карпов]", encoding)
    assert (list(read_lines(path)), caplog.messages) == (["[Карпов]"], [])


def test_stray_bytes_spoil_no_utf_8_and_the_first_is_named(path, caplog):
    path.write_bytes("Grün\n\nschön ".encode() + b"caf\xe9\n\xfc \x81 " + "Åse".encode())
    assert list(read_lines(path)) == ["Grün", "", "schön café", "ü \\x81 Åse"]
    [notice] = caplog.messages
    assert all(part in notice for part in ("line 3", "Windows-1252", "--encoding")), notice


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Белые"), ("cp1252", "CAFÉ\u2019s"), ("cp437", "Réti"), ("shift_jis", "表")],
)
def test_a_named_encoding_settles_it(path, encoding, text, caplog):
    path.write_text(text, encoding)
    assert (list(read_lines(path, encoding)), caplog.messages) == ([text], [])


def test_a_byte_that_the_named_encoding_lacks_is_kept_as_an_escape(path, caplog):
    path.write_bytes("Réti\n".encode() + b"\xff \xc3")
    assert list(read_lines(path, "utf-8")) == ["Réti", "\\xff \\xc3"]
    assert "line 2 is not utf-8" in caplog.text


def test_utf_16_that_is_cut_short_is_refused(path):
    path.write_bytes("Réti".encode("utf-16")[:-1])
    with pytest.raises(ChipError, match="damaged, or not in utf-16"):
        list(read_lines(path))


def test_commands_take_an_encoding(path, twin):
    path.write_text('[White "Белые"]\n\n*', "cp1251")
    assert "Белые" in bellrook("annotate", path, "--encoding", "cp1251", "--device", "twin").out
    path.write_text('k7/8/8/8/8/8/8/K7 w - - bm Kb1; am Kb1; id "Этюд";', "cp1251")
    suite = "suite", path, "--depth", 1, "--device", "twin", "--encoding"
    assert "Этюд" in bellrook(*suite, "windows-1251").out
    for name in "klingon", "hex":
        bellrook(*suite, name).refused("no encoding", name)


@pytest.mark.parametrize(("command", "size"), [("suite", 65), ("eval --weights", 9)])
def test_a_file_past_its_limit_is_refused_unread(path, command, size):
    path.touch()
    os.truncate(path, size << 20)
    bellrook(*command.split(), path).refused(f"over {size - 1} MB")
    bellrook(*command.split(), "/dev/zero").refused(f"over {size - 1} MB")


def test_a_pipe_is_read_as_it_arrives(path):
    os.mkfifo(path)
    first_is_read = threading.Event()

    def send():
        with path.open("wb", buffering=0) as pipe:
            pipe.write(PLAIN_GAMES.encode())
            pipe.write("Réti".encode("cp1252") * first_is_read.wait(60))

    threading.Thread(target=send, daemon=True).start()
    lines = read_lines(path)
    assert next(lines) == '[Event "?"]'
    first_is_read.set()
    assert list(lines)[-1] == "Réti"


def test_what_is_added_to_a_file_while_it_is_read_is_left_out(path):
    path.write_text(PLAIN_GAMES)
    lines = read_lines(path)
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
