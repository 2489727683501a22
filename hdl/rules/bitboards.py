"""Bitboards: one bit for each square, a1 lowest. Wires between cells are shifts of bitboards."""

from collections.abc import Iterable, Sequence

from amaranth import Cat, Const, Mux, Value

from .encoding import Square

FULL = (1 << 64) - 1
FILES = tuple(0x0101_0101_0101_0101 << file for file in range(8))
RANKS = tuple(0xFF << 8 * rank for rank in range(8))
PAWN_RANKS = sum(RANKS[1:7])
LIGHT_SQUARES = 0x55AA_55AA_55AA_55AA
CENTRE = 0x0000_3C3C_3C3C_0000
SQUARE_NAMES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")

DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (-1, 1), (1, -1))
"""As (files, ranks): four straight, then four diagonal, with opposites side by side."""

KNIGHT_JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def union(values: Iterable[Value]) -> Value:
    """As a balanced tree, since synthesis would leave much of a chain as it is."""
    first, *rest = values = list(values)
    half = len(values) // 2
    return union(values[:half]) | union(values[half:]) if rest else first


def two_or_more(bitboards: Sequence[Value]) -> Value:
    """The squares that are set in at least two of them."""
    half = len(bitboards) // 2
    halves = bitboards[:half], bitboards[half:]
    within = (two_or_more(each) for each in halves if len(each) > 1)
    return union([union(halves[0]) & union(halves[1]), *within])


def when(condition: Value | int, bitboard: Value | int) -> Value:
    """``bitboard`` if ``condition`` holds, and nothing otherwise."""
    return Mux(condition, bitboard, 0)


def shift(bitboard: Value, files: int, ranks: int) -> Value:
    """Moves every bit east and north. What leaves the board is lost."""
    distance = 8 * ranks + files
    if distance > 0:
        moved = Cat(Const(0, distance), bitboard[: 64 - distance])
    else:
        moved = Cat(bitboard[-distance:], Const(0, -distance))
    if files == 0:
        return moved
    return moved & sum(FILES[file] for file in range(8) if 0 <= file - files < 8)


def beside(bitboard: Value) -> Value:
    return shift(bitboard, 1, 0) | shift(bitboard, -1, 0)


def around(bitboard: Value) -> Value:
    """The squares a king's step away."""
    sides = beside(bitboard)
    row = sides | bitboard
    return sides | shift(row, 0, 1) | shift(row, 0, -1)


def beyond(bitboard: Value, ranks: int) -> Value:
    """The squares north (``ranks`` = 1) or south (-1) of a set square, on its file."""
    span = shift(bitboard, 0, ranks)
    for reach in (1, 2, 4):
        span |= shift(span, 0, ranks * reach)
    return span


def rank_of(bitboard: Value, rank: int) -> Value:
    return bitboard[8 * rank : 8 * rank + 8]


def files_of(bitboard: Value) -> Value:
    """Eight bits: which files have a set square."""
    half = bitboard[:32] | bitboard[32:]
    quarter = half[:16] | half[16:]
    return quarter[:8] | quarter[8:]


def flip(bitboard: Value) -> Value:
    """The board as Black sees it: ranks reversed, files kept."""
    return Cat(rank_of(bitboard, rank) for rank in reversed(range(8)))


def select(square: Square, enable: Value, everywhere: Value | int = 0) -> Value:
    """The bitboard of ``square`` alone: a cell is selected where its rank and file lines cross."""
    files = (Const(1, 1) << square.file)[:8] | when(everywhere, 0xFF)
    ranks = (when(enable, Const(0xFF, 8)) << Cat(Const(0, 3), square.rank))[:64]
    return files.replicate(8) & (ranks | when(everywhere, FULL))


def count(bits: Value) -> Value:
    if len(bits) == 1:
        return bits
    half = len(bits) // 2
    return (count(bits[:half]) + count(bits[half:]))[: len(bits).bit_length()]


def several(bitboard: Value) -> Value:
    """Whether two or more squares are set: if so, they differ in their file or in their rank."""

    def two_of(flags: Value) -> Value:
        return Cat(flags[at] & flags[:at].any() for at in range(1, 8)).any()

    return two_of(files_of(bitboard)) | two_of(
        Cat(rank_of(bitboard, rank).any() for rank in range(8))
    )
