"""The positions that a match's games start from."""

import itertools
import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import chess

from bellrook.hdl.errors import ChipError
from bellrook.host.formats.epd import position_lines, split_line
from bellrook.host.formats.games import ending_by_rule

log = logging.getLogger("bellrook")

MOST_NOTICES = 10


def read_openings(path: Path, chess960: bool = False) -> list[chess.Board]:
    """The different positions of an EPD file. A line that cannot be played from gets a notice."""
    boards: dict[str, chess.Board] = {}
    faults = []
    for number, line in position_lines(path):
        try:
            board, _ = split_line(line, chess960)
            if ending := ending_by_rule(board):
                raise ChipError(f"the game is over already ({ending.reason})")
            boards.setdefault(board.epd(), board)
        except ChipError as error:
            faults.append(f"line {number}: {error}")
    if not boards:
        cause = f" ({faults[0]})" if faults else ""
        raise ChipError(f"{path} has no position to play from{cause}; give one FEN or EPD a line")
    for fault in faults[:MOST_NOTICES]:
        log.warning(f"{path}: skipped {fault}")
    if len(faults) > MOST_NOTICES:
        log.warning(f"{path}: skipped {len(faults) - MOST_NOTICES} more lines")
    return list(boards.values())


def chess960_starts() -> list[chess.Board]:
    return [chess.Board.from_chess960_pos(number) for number in range(960)]


def shuffled(openings: Sequence[chess.Board], seed: int) -> Iterator[chess.Board]:
    """Without end, and none a second time before all have come once."""
    return itertools.cycle(random.Random(seed).sample(openings, len(openings)))
