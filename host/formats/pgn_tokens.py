"""Cuts a PGN file into games, and those into tokens, without ever holding more than one game."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .spelling import FILLER, LOOSE_PROMOTION, MOVE
from .text import LONGEST_LINE, quoted

log = logging.getLogger("bellrook")

LONGEST_GAME = 2_000_000
"""In characters."""

RESULTS = {
    "1-0": r"1\s?[-\u2013]\s?0|1:0",
    "0-1": r"0\s?[-\u2013]\s?1|0:1",
    "1/2-1/2": r"(?:1/2|\u00bd|0\.5)\s?[-\u2013:]\s?(?:1/2|\u00bd|0\.5)|1/2|\u00bd",
    "*": r"\*",
}
"""Each result, and the ways in which it is written."""

# In files that were joined with no newline, the next game's "1." follows a result at once.
RESULT = rf"\*|(?:{'|'.join(RESULTS.values())})(?:(?![\w-])|(?=1[.\s]))"
NUMBER = r"(?!0000)[0-9]{1,9}(?:\s?[.\u2026]+|(?=[\sa-hKQRBNO]|$))|[.\u2026]+"

TAG = re.compile(
    rf'\[\s*([\w+#=:-]+)\s*["\u201c](.*?)["\u201d]\s*\](?=\s*(?:$|[\[0-9*{{;]|{MOVE}))'
)
FIRST_TAG = re.compile(r'\[Event\s+"')
TOKEN = re.compile(
    rf"""\s*(?:
        (?P<tag>\[) | (?P<brace>\{{) | ;(?P<comment>.*) | (?P<filler>{FILLER})
        | (?P<open>\() | (?P<close>\)) | (?P<result>{RESULT}) | (?P<number>{NUMBER})
        | (?P<nag>\$[0-9]{{1,9}}(?![0-9]))
        | (?P<word>[!?]{{1,2}} | (?:{LOOSE_PROMOTION} | (?!{RESULT})[^\s\[{{;()$!?,])++ | \S)
    )""",
    re.VERBOSE,
)
FIRST_MOVE = re.compile(r"1\s?\.?\s*(?=[^\s.\u2026\d])\S{0,4}[a-h][34]")
"""The number 1 and a move that White could open with, which Black's first moves are not."""

GAME_TEXT = re.compile(
    rf"^\s*(?:[\[{{]|1\s?\.|{RESULT}|(?:{NUMBER}|[\s(])*+{MOVE}(?!\d))|\d\.?\s?{MOVE}\S{{0,9}}\s+{MOVE}"
)
"""Between games, any other line is a title."""


class Token(NamedTuple):
    """``kind`` is ``comment``, ``open``, ``close``, ``number``, ``nag`` or ``word``."""

    kind: str
    text: str
    line: int


@dataclass
class RawGame:
    """``fault`` is the first line that could not be read, and why."""

    line: int
    last_line: int
    tags: dict[str, str] = field(default_factory=dict)
    tokens: list[Token] = field(default_factory=list)
    result: str | None = None
    fault: tuple[int, str] | None = None
    size: int = 0
    past_tags: bool = False
    has_moves: bool = False
    open_variations: int = 0

    def spoil(self, line: int, reason: str) -> None:
        self.fault = self.fault or (line, reason)


class _Splitter:
    """All text ends up in a game, or else in a notice that it was passed over."""

    def __init__(self) -> None:
        self._game: RawGame | None = None
        self._finished: list[RawGame] = []
        self._comment: Token | None = None  # One whose brace is still open,
        self._comment_lines: list[str] = []  # and its text so far.
        self._title: Token | None = None  # The first of a run of lines that are passed over,
        self._title_end = 0  # and the number of the last.
        self._result_line = 0

    def split(self, lines: Iterable[str]) -> Iterator[RawGame]:
        for number, line in enumerate(lines, start=1):
            if len(line) > LONGEST_LINE:
                game, self._comment = self._current(number), None
                game.spoil(number, f"it is longer than {LONGEST_LINE:,} characters")
                game.past_tags = game.has_moves = True
            elif line.strip():
                self._read(number, line.strip())
                self._count(number, len(line) + 1)
            yield from self._finished
            self._finished.clear()
        self._finish()
        self._report_title()
        yield from self._finished

    def _finish(self) -> None:
        if self._game and self._comment:
            self._game.spoil(self._comment.line, "a comment has no closing brace")
        if self._game:
            self._finished.append(self._game)
        self._game = self._comment = None

    def _latest(self, number: int) -> RawGame:
        """The game that a comment belongs to, even after its result."""
        self._report_title()
        self._game = self._game or RawGame(number, number)
        self._game.last_line = number
        return self._game

    def _current(self, number: int) -> RawGame:
        """The game that more moves or tags belong to, which is none that has its result."""
        if self._game and self._game.result:
            self._finish()
        return self._latest(number)

    def _count(self, number: int, size: int) -> None:
        if (game := self._game) and game.last_line == number:
            game.size += size
            if game.size > LONGEST_GAME:
                game.spoil(number, f"the game is longer than {LONGEST_GAME:,} characters")
                game.tags, game.tokens, game.past_tags = {}, [], True
                self._comment_lines.clear()

    def _read(self, number: int, line: str) -> None:
        if self._comment and FIRST_TAG.match(line):  # Or one lost brace would eat the whole file.
            self._finish()
        at = self._end_comment(number, line, 0) if self._comment else self._pass_over(number, line)
        while match := TOKEN.match(line, at):
            kind, at = str(match.lastgroup), match.end()
            if kind == "tag":
                at = self._read_tag(number, line, at - 1)
            elif kind == "brace":
                self._comment, self._comment_lines = Token("comment", "", number), []
                at = self._end_comment(number, line, at)
            elif kind == "comment":
                self._latest(number).tokens.append(Token(kind, match[kind], number))
            elif kind != "filler":
                opens = kind == "number" and FIRST_MOVE.match(line, match.start(kind))
                self._add(Token(kind, match[kind], number), bool(opens))

    def _pass_over(self, number: int, line: str) -> int:
        """Returns the length of the remark or the title that starts the line, if one does."""
        game, end = self._game, len(line)
        if not line.startswith(("%", "#", "//")):
            in_game = game and not game.result and (game.tags or game.past_tags)
            if in_game or (GAME_TEXT.search(line) and not line.startswith(";")):
                return 0
            if (joined := FIRST_TAG.search(line)) and not line.startswith(";"):
                end = joined.start()
        self._title, self._title_end = self._title or Token("title", line[:end], number), number
        return end

    def _report_title(self) -> None:
        if title := self._title:
            last = self._title_end
            lines = f"line {last}" if title.line == last else f"lines {title.line} to {last}"
            log.warning(f"{lines}: passed over, as no part of a game: {quoted(title.text)}")
        self._title = None

    def _read_tag(self, number: int, line: str, start: int) -> int:
        """Returns where the rest of the line starts."""
        tag = TAG.match(line, start)
        is_first = tag[1] == "Event" if tag else FIRST_TAG.match(line, start)
        if (game := self._game) and (tag or is_first):
            if game.past_tags or (is_first and "Event" in game.tags):
                self._finish()
        game = self._current(number)
        if not tag:
            game.spoil(number, 'a tag must look like [Name "value"]')
            game.tags.setdefault("Event", "?")
            return len(line)
        name, value = tag.groups()
        if (old := game.tags.get(name)) is not None:
            log.warning(f"line {number}: a second {quoted(name)} tag replaces {quoted(old)}")
        game.tags[name] = value
        return tag.end()

    def _end_comment(self, number: int, line: str, start: int) -> int:
        """Returns where the comment ends, which is past the line if it goes on."""
        assert self._comment
        game, end = self._latest(number), line.find("}", start)
        self._comment_lines.append(line[start : end if end >= 0 else None])
        if end < 0:
            return len(line)
        game.tokens.append(self._comment._replace(text=" ".join(self._comment_lines)))
        self._comment = None
        return end + 1

    def _add(self, token: Token, opens_game: bool) -> None:
        before = self._game
        if before and opens_game and before.has_moves and before.open_variations <= 0:
            self._finish()
        game = self._current(token.line)
        if before and before.result:
            self._follow(before, game, token, opens_game)
        game.past_tags = True
        game.has_moves |= token.kind == "word" and game.open_variations <= 0
        game.open_variations += (token.kind == "open") - (token.kind == "close")
        if token.kind != "result":
            game.tokens.append(token)
        elif game.open_variations > 0:
            game.tokens.append(token._replace(kind="comment"))
        else:
            game.result = next(at for at in RESULTS if re.fullmatch(RESULTS[at], token.text))
            self._result_line = token.line

    def _follow(self, ended: RawGame, game: RawGame, first: Token, opens_game: bool) -> None:
        """Starts a game with no tags, to which any comments below the last result belong."""
        if self._result_line == first.line and not opens_game:
            reason = f"{quoted(first.text)} follows the result; move the result to the game's end"
            game.spoil(first.line, reason)
        game.tokens = [token for token in ended.tokens if token.line > self._result_line]
        del ended.tokens[len(ended.tokens) - len(game.tokens) :]
        game.line = (game.tokens or [first])[0].line


def split_games(lines: Iterable[str]) -> Iterator[RawGame]:
    return _Splitter().split(lines)
