"""The twin's attack tables. A bitboard is a signed 64-bit number, so right shifts are masked."""

from collections.abc import Iterable

import numpy as np

from bellrook.hdl.rules import bitboards
from bellrook.hdl.rules.encoding import FILE_ORDER, RANK_ORDER
from bellrook.sim.jit import flip_ranks, jit


def as_signed(bitboard: int) -> int:
    bitboard &= bitboards.FULL
    return bitboard - (1 << 64) if bitboard >> 63 else bitboard


FILE_A, FILE_H = (as_signed(bitboards.FILES[file]) for file in (0, 7))
LAST_RANKS = as_signed(bitboards.RANKS[0] | bitboards.RANKS[7])
LOW_RANKS = (1 << 56) - 1


def _reach(square: int, steps: Iterable[tuple[int, int]], blockers: int) -> int:
    reached = 0
    for files, ranks in steps:
        file, rank = square % 8 + files, square // 8 + ranks
        while 0 <= file < 8 and 0 <= rank < 8:
            reached |= 1 << 8 * rank + file
            if blockers >> 8 * rank + file & 1:
                break
            file, rank = file + files, rank + ranks
    return as_signed(reached)


def _table(steps: Iterable[tuple[int, int]], blockers: int) -> list[int]:
    return [_reach(square, steps, blockers) for square in range(64)]


KNIGHT_REACH = np.array(_table(bitboards.KNIGHT_JUMPS, -1))
KING_REACH = np.array(_table(bitboards.DIRECTIONS, -1))

# The tables are small, as looking a line up by its blockers would keep missing the cache.
UPRIGHT_LINES = np.array([_table(bitboards.DIRECTIONS[at : at + 2], 0) for at in (0, 4, 6)])
"""The file, diagonal and antidiagonal through each square, without the square itself."""

RANK_REACH = np.array(
    [[_reach(at, bitboards.DIRECTIONS[2:4], inner << 1) for at in range(8)] for inner in range(64)],
    np.uint8,
)
"""By the six inner squares of the rank, and the file."""

GATHER_RANKS = 0x0002_0408_1020_4081
"""Multiplies the h-file's squares into the top byte."""

FIRST_FILE, FIRST_RANK = (
    np.array([next((at for at in order if row >> at & 1), 0) for row in range(256)], np.int8)
    for order in (FILE_ORDER, RANK_ORDER)
)


@jit
def _along(line: int, square: int, occupied: int) -> int:
    """A subtraction borrows up to the first blocker. Flipping the board does so downwards too."""
    squares = UPRIGHT_LINES[line, square]
    blockers = occupied & squares
    down = flip_ranks(flip_ranks(blockers) - (1 << (square ^ 56)))
    return (blockers - (1 << square) ^ down) & squares


@jit
def straight_reach(square: int, occupied: int) -> int:
    first = square & 56
    row: int = RANK_REACH[occupied >> first + 1 & 63, square & 7]
    return row << first | _along(0, square, occupied)


@jit
def diagonal_reach(square: int, occupied: int) -> int:
    return _along(1, square, occupied) | _along(2, square, occupied)


@jit
def north(bitboard: int) -> int:
    return bitboard << 8


@jit
def south(bitboard: int) -> int:
    return bitboard >> 8 & LOW_RANKS


@jit
def forward(bitboard: int, black: int) -> int:
    return south(bitboard) if black else north(bitboard)


@jit
def beside(bitboard: int) -> int:
    return bitboard << 1 & ~FILE_A | bitboard >> 1 & ~FILE_H


@jit
def pawn_attacks(pawns: int, black: int) -> int:
    return beside(forward(pawns, black))


@jit
def most_central(bitboard: int) -> int:
    """The square that the arbiter prefers."""
    filled = (
        (bitboard & ~FILE_H) + ~FILE_H | bitboard
    ) & FILE_H  # Any square carries to its rank's end.
    rank = FIRST_RANK[filled * GATHER_RANKS >> 56 & 0xFF]
    return 8 * rank + FIRST_FILE[bitboard >> 8 * rank & 0xFF]
