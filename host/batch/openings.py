"""The positions that a match's games start from."""

import itertools
import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import chess

from bellrook.hdl.errors import ChipError
from bellrook.host.formats.epd import MOST_SKIPPED, NeedsChess960, Record, Skipped, records_in
from bellrook.host.formats.games import ending_by_rule
from bellrook.host.formats.pgn import Game, games_in
from bellrook.host.formats.pgn_tokens import TAG
from bellrook.host.formats.text import read_lines

log = logging.getLogger("bellrook")

MOST_NOTICES = 10
CURE = "give one FEN or EPD a line, or games in a .pgn file"

MOST_OPENINGS = 100_000
"""A book may have millions, which would take minutes to read and gigabytes to hold."""

HEAD_LINES = 20
"""A tag within so many lines shows a book to be PGN, whatever its name."""


def _game_end(game: Game | Skipped, chess960: bool) -> Record | Skipped:
    if isinstance(game, Skipped):
        return game
    if game.start.chess960 and not chess960:
        return NeedsChess960(game.line, "the game is of Chess960; give --chess960")
    board = game.start.copy()
    for ply in game.moves.plies:
        board.push(ply.move)
    return Record(game.line, board.copy(stack=False), [])


def _entries(path: Path, chess960: bool, encoding: str | None) -> Iterator[Record | Skipped]:
    rest = read_lines(path, encoding)
    head = list(itertools.islice(rest, HEAD_LINES))
    lines = itertools.chain(head, rest)
    if path.suffix.lower() == ".pgn" or any(TAG.match(line.strip()) for line in head):
        return (_game_end(game, chess960) for game in games_in(lines, chess960))
    return records_in(lines, chess960)


def read_openings(
    path: Path, chess960: bool = False, encoding: str | None = None
) -> list[chess.Board]:
    """The different positions of an EPD file, or those at the ends of a PGN file's games.

    One that cannot be played from gets a notice.
    """
    boards: dict[str, chess.Board] = {}
    faults = []
    for count, entry in enumerate(_entries(path, chess960, encoding)):
        if count == MOST_OPENINGS:
            log.warning(f"{path}: only the first {MOST_OPENINGS:,} openings are used")
            break
        if isinstance(entry, NeedsChess960):
            raise ChipError(f"{path}, line {entry.line}: {entry.reason}")
        if isinstance(entry, Skipped):
            faults.append(f"line {entry.line}: {entry.reason}")
        elif ending := ending_by_rule(entry.board):
            faults.append(f"line {entry.line}: the game is over already ({ending.reason})")
        else:
            boards.setdefault(entry.board.epd(), entry.board)
        if len(faults) > MOST_SKIPPED:
            raise ChipError(f"{path} has over {MOST_SKIPPED:,} faults ({faults[0]}); {CURE}")
    if not boards:
        cause = f" ({faults[0]})" if faults else ""
        raise ChipError(f"{path} has no position to play from{cause}; {CURE}")
    for fault in faults[:MOST_NOTICES]:
        log.warning(f"{path}: skipped {fault}")
    if len(faults) > MOST_NOTICES:
        log.warning(f"{path}: skipped {len(faults) - MOST_NOTICES} more")
    return list(boards.values())


def chess960_starts() -> list[chess.Board]:
    return [chess.Board.from_chess960_pos(number) for number in range(960)]


def different_starts(seed: int) -> Iterator[chess.Board]:
    """The start position, and then without end others: each the first new one in a random game."""
    chance, seen = random.Random(seed), set[str]()
    while True:
        board = chess.Board()
        while board.epd() in seen:
            board.push(chance.choice(sorted(board.legal_moves, key=chess.Move.uci)))
        if not ending_by_rule(board):
            seen.add(board.epd())
            yield board.copy(stack=False)


def shuffled(openings: Sequence[chess.Board], seed: int) -> Iterator[chess.Board]:
    """Without end, and none a second time before all have come once."""
    return itertools.cycle(random.Random(seed).sample(openings, len(openings)))
