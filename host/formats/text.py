"""Users' text: reading it from files however they were saved, and showing it safely."""

import codecs
import io
import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from bellrook.hdl.errors import ChipError

log = logging.getLogger("bellrook")

LONGEST_QUOTE = 100
LONGEST_LINE = 1_000_000
"""In characters. Some programs write all of a game's moves and comments on one line."""

BLOCK_BYTES = 1 << 16

ASSUMED = "cp1252"
"""For bytes that are not UTF-8: Latin-1, which the PGN standard names, as Windows extends it."""

_STRAY = re.compile("[\udc80-\udcff]")
"""How Python's ``surrogateescape`` keeps the bytes that it cannot decode."""

_NO_TEXT = dict.fromkeys(map(ord, "\0\x1a\ufeff"))
"""Padding, the end mark of DOS, and byte order marks, which stay behind in joined files."""

_TYPOGRAPHY = str.maketrans("\u2010\u2011\u2013\u2014\u2212\u2018\u2019\u201c\u201d", "-----''\"\"")


def plain(text: str) -> str:
    """Undoes the dashes and quotes that a word processor puts into pasted notation."""
    return text.translate(_TYPOGRAPHY)


def quoted(text: str) -> str:
    """For a message: on one line, of bounded length, and with no control character left raw."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")


def printable(text: str) -> str:
    """``text`` with escapes for whatever a terminal would obey instead of showing."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def read_blocks(path: Path, most_bytes: int = sys.maxsize) -> Iterator[bytes]:
    """What a file gains meanwhile is left out, as it may be our own output."""
    try:
        with path.open("rb") as file:
            size, done = os.fstat(file.fileno()).st_size, 0  # A pipe's size is 0.
            while block := file.read(min(BLOCK_BYTES, size - done)) if size else file.read1():
                done += len(block)
                if max(size, done) > most_bytes:
                    raise ChipError(
                        f"{path} is over {most_bytes >> 20} MB, the limit for such a file; "
                        "check that it is the right one, or make it smaller"
                    )
                yield block
    except OSError as error:
        raise ChipError(f"cannot read {path} ({error.strerror}); check the path") from None


def check_encoding(name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise ChipError(
            f"there is no encoding {quoted(str(name))}; give one such as utf-8, cp1252 or cp1251"
        ) from None
    return name


def _decoded(path: Path, encoding: str | None, most_bytes: int) -> Iterator[str]:
    """With plain newlines. A byte that is no character stays, as one of the ``_STRAY``."""
    blocks = read_blocks(path, most_bytes)
    first = next(blocks, b"")
    encoding = encoding or json.detect_encoding(first)  # Which form of Unicode, by the first bytes.
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for text in codecs.iterdecode(chain([first], blocks), encoding, "surrogateescape"):
            yield newlines.decode(text).translate(_NO_TEXT)
    except UnicodeError:
        raise ChipError(f"{path} is damaged, or not in {encoding}; save it as UTF-8") from None
    yield newlines.decode("", final=True)


def read_text(path: Path, most_bytes: int) -> str:
    """The whole of a small file in UTF-8 or UTF-16."""
    return "".join(_decoded(path, None, most_bytes))


def _split(texts: Iterator[str]) -> Iterator[str]:
    rest = ""
    for text in texts:
        *lines, rest = (rest[: LONGEST_LINE + 1] + text).split("\n")
        yield from lines
    if rest:
        yield rest


def read_lines(
    path: Path, encoding: str | None = None, most_bytes: int = sys.maxsize
) -> Iterator[str]:
    """A line longer than ``LONGEST_LINE`` may lose some characters, but stays longer than that.

    With no ``encoding``, the file is UTF-8 or UTF-16, and any other byte is taken for Windows-1252.
    """
    strays = _strays_as("ascii" if encoding else ASSUMED)
    outcome = "its stray bytes are kept as escapes" if encoding else "Windows-1252 is assumed"
    reported = False
    for number, line in enumerate(_split(_decoded(path, encoding, most_bytes)), start=1):
        has_strays = _STRAY.search(line)
        if has_strays and not reported:
            log.warning(
                f"{path}: line {number} is not {encoding or 'UTF-8'}, so {outcome}, there and in "
                "any such line; if that is wrong, give the file's encoding with --encoding"
            )
            reported = True
        yield line.translate(strays) if has_strays else line


def _strays_as(encoding: str) -> dict[int, str]:
    return {
        0xDC00 + byte: bytes([byte]).decode(encoding, "backslashreplace") for byte in range(256)
    }


def is_utf8(path: Path) -> bool:
    return not any(map(_STRAY.search, _decoded(path, "utf-8", sys.maxsize)))
