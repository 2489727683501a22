"""Reads EPD test suites and openings, in the many dialects in which they are passed around."""

import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import chess

from bellrook.hdl.errors import ChipError

from .notation import (
    COUNTER_DIGITS,
    Chess960Error,
    read_fen,
    read_move,
    refuse_chess960,
    spaced_fen,
)
from .spelling import MOVE, split_moves
from .text import quoted, read_lines

log = logging.getLogger("bellrook")

LONGEST_LINE = 10_000
LARGEST_SUITE_BYTES = 64 << 20

MOST_SKIPPED = 10_000
"""A suite or a book with more lines that cannot be used is some other kind of file."""

FEN = re.compile(r"""["']?([^\s;]+(?:\s+[^\s;"']+){3}(?:\s+-?[0-9]+(?![^\s;"'])){0,2})["']?""")
POSITION = re.compile(r"(?:[pnbrqkPNBRQK1-8]{1,8}/){7}[pnbrqkPNBRQK1-8]{1,8}\s+[wb]\s")
STRING = r"""["\u201c][^"\u201c\u201d]*["\u201d](?![^\s;,])"""
OPCODE = rf"""(?i:[abps]m|pv)\s+(?:{MOVE}|\#) | (?:id|c0|c9)\s | c[1-8]\s+["\u201c]
    | (?i:dm|hmvc|fmvn|ac[dns]|ce|d[0-9][0-9]?)\s+[-+]?[0-9]"""
"""What starts an operation beyond doubt, and so shows that a semicolon is missing before it."""

OPERATION = re.compile(
    rf"""c[0-9]\s+[^\s;"\u201c][^;]*
    | (?:{STRING}|[^\s;]) (?:{STRING} | (?!\s(?:{OPCODE}))[^;])*""",
    re.VERBOSE,
)
IDLE_OPCODE = re.compile(
    r"ac[dns]|[cv][0-9]|ce|draw_\w+|eco|nic|noop|pm|pv|rc|resign|sm|tc(gs|ri|si)"
)
"""These are in common use or in the standard, and ask nothing of an engine."""


@dataclass(frozen=True)
class Record:
    """One line's position, with the operations that are still to be read."""

    line: int
    board: chess.Board
    operations: list[str]


@dataclass
class Case:
    """One line's position, and what is expected of it. ``unknown`` operations are not tested."""

    line: int
    board: chess.Board
    id: str = ""
    best: list[chess.Move] = field(default_factory=list)
    avoid: list[chess.Move] = field(default_factory=list)
    mate: int | None = None
    points: dict[chess.Move, int] = field(default_factory=dict)
    leaves: dict[int, int] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)

    @property
    def needs_search(self) -> bool:
        return bool(self.best or self.avoid or self.mate is not None)


@dataclass(frozen=True)
class Skipped:
    line: int
    reason: str


class NeedsChess960(Skipped):
    """It could have been read as Chess960."""


def _number(text: str, what: str, digits: int, earlier: int | None = None, sign: str = "") -> int:
    if not re.fullmatch(f"{sign}[0-9]{{1,{digits}}}", text):
        raise ChipError(
            f"{what} must be a whole number of up to {digits} digits, not {quoted(text)}"
        )
    if earlier not in (None, int(text)):
        raise ChipError(f"{what} is given as both {earlier} and {text}; keep one")
    return int(text)


def _moves(board: chess.Board, operands: str) -> list[chess.Move]:
    words = [word for word in split_moves(operands) if word != "or"]
    if not words:
        raise ChipError("bm or am has no move after it")
    return [read_move(board, word) for word in words]


def _add_points(case: Case, comment: str) -> None:
    """The Strategic Test Suite's ``c0 "f5=10, Be5+=2"``. Any other comment gives nothing."""
    for part in comment.split(","):
        if entry := re.fullmatch(rf"((?={MOVE})\S+)=([0-9]{{1,4}})", part.strip()):
            try:
                case.points[read_move(case.board, entry[1])] = int(entry[2])
            except ChipError:
                case.unknown.append(f"c0 {entry[0]}")


def _opcode_and_operands(operation: str) -> tuple[str, str]:
    opcode, operands = [*operation.split(None, 1), ""][:2]
    return opcode.lower(), operands.strip().strip('"\u201c\u201d')


def _apply(case: Case, operation: str) -> None:
    opcode, operands = _opcode_and_operands(operation)
    if re.fullmatch(r"d[0-9]{1,2}", opcode):
        depth = int(opcode[1:])
        earlier = case.leaves.get(depth)
        case.leaves[depth] = _number(operands, f"the count after D{depth}", 30, earlier)
    elif opcode == "dm" or (opcode == "bm" and operands.startswith("#")):
        case.mate = _number(operands.removeprefix("#"), "the mate", 4, case.mate, sign="-?")
    elif opcode == "bm":
        case.best += _moves(case.board, operands)
    elif opcode == "am":
        case.avoid += _moves(case.board, operands)
    elif opcode == "id":
        case.id = f"{case.id} {operands}" if case.id else operands
    elif opcode == "c0":
        _add_points(case, operands)
    elif not IDLE_OPCODE.fullmatch(opcode):
        case.unknown.append(operation)


def _split_line(line: str, chess960: bool) -> tuple[chess.Board, list[str]]:
    """The position with its counters, and the other operations."""
    if len(line) > LONGEST_LINE:
        raise ChipError(f"it is longer than {LONGEST_LINE} characters")
    quote = line[: line.startswith(("'", '"'))]
    line = quote + spaced_fen(line.removeprefix(quote))
    found = FEN.match(line)
    fen, rest = (found[1], line[found.end() :]) if found else (line, "")
    if not chess960:
        refuse_chess960(fen)
    board, others = read_fen(fen, chess960), []
    for operation in map(str.strip, OPERATION.findall(rest)):
        if POSITION.search(re.sub(STRING, "", operation)) and not re.match(r"c\d ", operation):
            raise ChipError("it runs into a second position; give each a line of its own")
        opcode, operands = _opcode_and_operands(operation)
        if opcode == "hmvc":
            board.halfmove_clock = _number(operands, opcode, COUNTER_DIGITS)
        elif opcode == "fmvn":
            board.fullmove_number = max(1, _number(operands, opcode, COUNTER_DIGITS))
        else:
            others.append(operation)
    return board, others


def _case(record: Record) -> Case:
    case = Case(record.line, record.board)
    for operation in record.operations:
        _apply(case, operation)
    if not case.needs_search and not case.leaves:
        raise ChipError("it has nothing to test: no bm, am, dm or perft count")
    return case


def read_case(number: int, line: str, chess960: bool = False) -> Case:
    return _case(Record(number, *_split_line(line, chess960)))


def _unjoined(line: str) -> list[str]:
    """Where files were joined with no newline, a position follows a semicolon."""
    if len(line) > LONGEST_LINE or line.count("/") < 14:
        return [line]
    starts = [at.start() for at in OPERATION.finditer(line) if POSITION.match(line, at.start())]
    cuts = [0, *filter(None, starts), len(line)]
    return [line[start:end] for start, end in itertools.pairwise(cuts)]


def _position_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number, but for blank lines, comments and a title."""
    in_title = True
    for number, raw in enumerate(lines, start=1):
        line = raw.strip()
        if re.match(rf";\s*(?:{OPCODE})", line, re.VERBOSE):
            log.warning(f"line {number} is taken for a comment, as it starts with a semicolon")
        if not line or line.startswith(("#", "//", "%", ";")):
            continue
        in_title &= line.count("/") < 3 and not re.search(r";|\s[wb]\s+[-KQkq]+\s", line)
        if not in_title:
            yield from ((number, part) for part in _unjoined(line))


def records_in(lines: Iterable[str], chess960: bool = False) -> Iterator[Record | Skipped]:
    for number, line in _position_lines(lines):
        try:
            yield Record(number, *_split_line(line, chess960))
        except Chess960Error as error:
            yield NeedsChess960(number, str(error))
        except ChipError as error:
            yield Skipped(number, str(error))


def _case_or_skipped(record: Record) -> Case | Skipped:
    try:
        case = _case(record)
    except ChipError as error:
        return Skipped(record.line, str(error))
    for operation in case.unknown:
        log.warning(f"line {case.line}: {quoted(operation)} is not understood, and not tested")
    return case


def read_suite(
    path: Path, chess960: bool = False, encoding: str | None = None
) -> Iterator[Case | Skipped]:
    skipped = 0
    for record in records_in(read_lines(path, encoding, LARGEST_SUITE_BYTES), chess960):
        entry = _case_or_skipped(record) if isinstance(record, Record) else record
        if isinstance(entry, Skipped) and (skipped := skipped + 1) > MOST_SKIPPED:
            raise ChipError(
                f"{path} has over {MOST_SKIPPED:,} lines that cannot be used, such as "
                f"line {entry.line} ({entry.reason}); give a suite in EPD"
            )
        yield entry
