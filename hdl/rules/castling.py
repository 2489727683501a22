"""The four castlings. Gateware, twin and host take every square of theirs from here."""

from dataclasses import dataclass


def span(one: int, other: int) -> int:
    """The bitboard of two squares of a rank, and of those between them."""
    return (2 << max(one, other)) - (1 << min(one, other))


@dataclass(frozen=True)
class Castling:
    """The ``king`` goes from its square to ``king_to``, and the ``rook`` to ``rook_to``.

    ``letter`` stands for the right in a FEN. In Chess960 the two start elsewhere on their rank, and
    end on the same squares.
    """

    letter: str
    king: int
    king_to: int
    rook: int
    rook_to: int

    @property
    def black(self) -> bool:
        return self.letter.islower()

    def mirrored(self) -> "Castling":
        squares = self.king, self.king_to, self.rook, self.rook_to
        return Castling(self.letter.swapcase(), *(square ^ 56 for square in squares))


SHORT = Castling("K", king=4, king_to=6, rook=7, rook_to=5)
LONG = Castling("Q", king=4, king_to=2, rook=0, rook_to=3)
"""White's. Their squares are on the first rank, and so are also the files of either side's."""

CASTLINGS = SHORT, LONG, SHORT.mirrored(), LONG.mirrored()
"""In the order of ``Rights``."""
