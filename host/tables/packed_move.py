"""A move as a number, which is quicker to compare, sort and store than a ``chess.Move``."""

from functools import cache

import chess

PackedMove = int
"""From the lowest bit: origin, target and promotion."""

NO_MOVE: PackedMove = 0

Variation = tuple[PackedMove, ...]


def packed(move: chess.Move) -> PackedMove:
    return move.from_square | move.to_square << 6 | (move.promotion or 0) << 12


@cache
def unpacked(code: PackedMove) -> chess.Move:
    return chess.Move(code & 63, code >> 6 & 63, code >> 12 or None)
