"""Position keys, for spotting repetitions and for the transposition table.

A key is the exclusive-or of a word for each piece on its square. The table mixes in the side to
move, the castling rights and en passant.
"""

from functools import cache
from hashlib import blake2s

from .castling import LONG, SHORT
from .encoding import Piece

KEY_BITS = 53
SHORT_KEY_BITS = 31
"""Enough for repetitions alone. With its mark, such a key fills a 32-bit word."""

EXTRA = 7
"""In place of a piece: what en passant to that square does to the pawn taken, or what long castling
does to a rook on that square. Short castling has the square in front of the rook's."""


def _rotated(word: int, places: int, bits: int) -> int:
    places %= bits
    return (word << places | word >> bits - places) % (1 << bits)


def _word(piece: int, square: int, bits: int) -> int:
    if piece == Piece.NONE.value:
        return 0
    if piece != EXTRA:
        return int.from_bytes(blake2s(bytes([piece, square])).digest(), "little") % (1 << bits)
    rank, file = divmod(square, 8)
    if rank in (0, 1, 6, 7):
        home, wing = 56 * (rank > 3), SHORT if rank in (1, 6) else LONG
        corner, post = home + file, home + wing.rook_to
        return _word(Piece.ROOK.value, corner, bits) ^ _word(Piece.ROOK.value, post, bits)
    # The word is coloured as the mover's, so that of the pawn taken is turned to make up for it.
    ahead = 1 if rank > 3 else -1
    return _rotated(_word(Piece.PAWN.value, square - 8 * ahead, bits), ahead, bits)


@cache
def white_words(bits: int) -> list[int]:
    """Indexed by ``64 * piece + square``."""
    return [_word(piece, square, bits) for piece in range(8) for square in range(64)]


@cache
def black_words(bits: int) -> list[int]:
    """White's, rotated by one bit, which halves the chip's ROM."""
    return [_rotated(word, 1, bits) for word in white_words(bits)]
