"""Reads the lines that a GUI sends. As the protocol asks, unknown words are passed over."""

import logging
import re
from dataclasses import dataclass, field

import chess

from bellrook.hdl.errors import ChipError
from bellrook.hdl.protocol.identity import DeviceInfo
from bellrook.host.control.limits import Clock, Limits, deepest_search, longest_mate
from bellrook.host.formats.notation import read_fen, read_move
from bellrook.host.formats.text import quoted

log = logging.getLogger("bellrook")

COMMANDS = (
    *("uci", "debug", "isready", "setoption", "register", "ucinewgame"),
    *("position", "go", "stop", "ponderhit", "quit"),
)
REPORTS = "d", "eval", "bench"
"""Not of the protocol, so they count only as a line's first word."""

NUMBERS = "wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime"
FLAGS = "ponder", "infinite", "searchmoves"

LARGEST_NUMBER = 10**15


def split_command(line: str) -> tuple[str, str]:
    """The line's first command and what follows it, or two empty strings."""
    known: tuple[str, ...] = *COMMANDS, *REPORTS
    for word in re.finditer(r"[^\s\0\ufeff]+", line):
        if word[0].lower() in known:
            return word[0].lower(), line[word.end() :].strip()
        known = COMMANDS
    return "", ""


def read_number(text: str) -> int | None:
    """A fraction is dropped, and a number too large to mean anything is cut down."""
    if not re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", text):
        return None
    return int(max(-LARGEST_NUMBER, min(float(text), LARGEST_NUMBER)))


def read_depth(command: str, text: str) -> int:
    if (depth := read_number(text)) is None or depth < 1:
        raise ChipError(f"{command} takes one number, a depth from 1 up, and not {quoted(text)}")
    return depth


def read_option(text: str) -> tuple[str, str]:
    """The name and the value. Spaces inside a value, which may be a path, are kept."""
    found = re.search(r"(?is)(?<!\S)name\s(.*?)(?:\svalue(?!\S)(.*))?$", text)
    if not found:
        raise ChipError(f"bad setoption {quoted(text)}; write `setoption name NAME value VALUE`")
    return " ".join(found[1].split()), (found[2] or "").strip()


class PositionReader:
    """A GUI sends the whole game before each move, so only the part that is new is played."""

    def __init__(self) -> None:
        self._start, self._board = ("startpos", False), chess.Board()
        self._played: list[str] = []

    def read(self, text: str, chess960: bool) -> chess.Board:
        words = text.split()
        keys = [word.lower() for word in words]
        end = keys.index("moves") if "moves" in keys else len(words)
        if "fen" in keys[:end]:
            start = _fen_among(words[keys.index("fen") + 1 : end])
        elif "startpos" in keys[:end]:
            start = "startpos"
            if stray := [word for word in keys[:end] if re.match(r"([a-h][1-8]){2}", word)]:
                raise ChipError(f"the move {quoted(stray[0])} needs the word `moves` before it")
        else:
            raise ChipError(f"bad position {quoted(text)}; give `startpos`, or `fen` and a FEN")
        if (start, chess960) != self._start:
            self._board = read_fen(start, chess960)
            self._start, self._played = (start, chess960), []
        moves = words[end + 1 :]
        while self._played != moves[: len(self._played)]:
            self._played.pop()
            self._board.pop()
        for word in moves[len(self._played) :]:
            self._board.push(read_move(self._board, word))
            self._played.append(word)
        return self._board.copy()


def _fen_among(words: list[str]) -> str:
    """Words of letters alone after the four fields are unknown ones, and no counters."""
    return " ".join([*words[:4], *(word for word in words[4:] if not word.isalpha())])


@dataclass
class Go:
    """``numbers`` has each number that was given, by its word, and times are in milliseconds."""

    numbers: dict[str, int] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    moves: list[str] = field(default_factory=list)
    perft: str | None = None

    def root_moves(self, board: chess.Board) -> list[chess.Move] | None:
        if "searchmoves" not in self.flags:
            return None
        chosen = []
        for word in self.moves:
            try:
                chosen.append(read_move(board, word))
            except ChipError:
                log.warning(f"searchmoves: {quoted(word)} is no legal move, and is left out")
        if not chosen:
            log.warning("searchmoves names no legal move, so all are searched")
        return list(dict.fromkeys(chosen)) or None

    def clock(self, turn: chess.Color, overhead_s: float, spent_s: float = 0.0) -> Clock | None:
        """If only the opponent's time is given, the mover is taken to have none."""
        if "infinite" in self.flags or not self.numbers.keys() & {"wtime", "btime"}:
            return None
        side = "w" if turn == chess.WHITE else "b"
        return Clock(
            remaining_s=self.numbers.get(f"{side}time", 0) / 1000 - spent_s,
            increment_s=max(0, self.numbers.get(f"{side}inc", 0)) / 1000,
            moves_to_go=max(0, self.numbers.get("movestogo", 0)) or None,
            overhead_s=overhead_s,
        )

    def move_time_s(self, waited_s: float = 0.0) -> float | None:
        if "infinite" in self.flags or "movetime" not in self.numbers:
            return None
        return max(0.0, self.numbers["movetime"] / 1000 - waited_s)

    def limits(self, info: DeviceInfo, clock: Clock | None, waited_s: float = 0.0) -> Limits:
        """A GUI must get a move, so each number is brought within what the device can do.

        A ``movetime`` includes the time that was ``waited_s`` for the device to open.
        """

        def within(word: str, most: int) -> int | None:
            return max(1, min(self.numbers[word], most)) if word in self.numbers else None

        return Limits(
            depth=within("depth", deepest_search(info)),
            time_s=self.move_time_s(waited_s),
            nodes=within("nodes", LARGEST_NUMBER),
            mate=within("mate", longest_mate(info)),
            clock=clock,
        )


def read_go(text: str) -> Go:
    go, key = Go(), ""
    words = text.split()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.lower() == "perft":
            go.perft = following
        elif word.lower() in (*NUMBERS, *FLAGS):
            key = word.lower()
            if key in FLAGS:
                go.flags.add(key)
            elif (number := read_number(following)) is not None:
                go.numbers[key] = number
            else:
                log.warning(f"go {key} needs a number, not {quoted(following)}, and is left out")
        elif key == "searchmoves":
            go.moves.append(word)
    return go
