"""Pieces, moves and scores, as the chip, its models and the host all hold them."""

from amaranth import Cat, Value, signed
from amaranth.lib import data

from .castling import CASTLINGS, LONG, SHORT
from .enums import Enum

Score = signed(16)
"""Centipawns for the side to move."""

MATE = 32_000
"""Being mated ``n`` plies from the root scores ``n - MATE``."""

INFINITY = MATE + 1

MAX_STATIC = 30_000
"""No static score reaches this, so none is mistaken for a mate."""

FIFTY_MOVES = 100
"""Plies without a capture or pawn move that draw. The chip's clock stops here."""

RANK_ORDER = (3, 4, 2, 5, 1, 6, 0, 7)
FILE_ORDER = (3, 4, 2, 5, 1, 6, 0, 7)
"""Between pieces of one kind the arbiter prefers central ranks, and then central files."""


class Piece(Enum, shape=3):
    """Ordered by value. The codes are python-chess's too."""

    NONE = 0
    PAWN = 1
    KNIGHT = 2
    BISHOP = 3
    ROOK = 4
    QUEEN = 5
    KING = 6


PIECES = tuple(Piece)[1:]

PROMOTIONS = (Piece.QUEEN, Piece.KNIGHT, Piece.ROOK, Piece.BISHOP)
"""In the order tried."""


class Square(data.Struct):
    """As a number: a1 is 0, b1 is 1 and h8 is 63."""

    file: 3
    rank: 3


class Move(data.Struct):
    """All that is needed to make a move and to take it back.

    ``piece`` leaves ``origin``, and ``placed`` replaces ``captured`` on ``target``. Castling is
    the king's move. En passant has no ``captured``, as its target is empty. With no ``piece``
    the move drops ``placed`` on the board, which is how a position is set up. With
    nothing ``placed`` either, it is the null move.
    """

    origin: Square
    target: Square
    piece: Piece
    captured: Piece
    placed: Piece

    def is_castling(self) -> Value:
        """In standard chess. In Chess960 the squares cannot tell, so a flag goes with the move."""
        two_files = (self.target.file == LONG.king_to) | (self.target.file == SHORT.king_to)
        return (self.piece == Piece.KING) & (self.origin.file == SHORT.king) & two_files

    def is_en_passant(self) -> Value:
        sideways = self.origin.file[0] != self.target.file[0]
        return (self.piece == Piece.PAWN) & (self.captured == Piece.NONE) & sideways

    def is_null(self) -> Value:
        return self.placed == Piece.NONE

    def is_double_push(self) -> Value:
        return (self.piece == Piece.PAWN) & (self.origin.rank[0] == self.target.rank[0])


class FromTo(data.Struct):
    """A move's two squares: all that is kept of a table move or a killer. None is all zero.

    A Chess960 castling has its rook's square, and that of the opposing king.
    """

    origin: Square
    target: Square


class Rights(data.Struct):
    """Castling rights, in the order of a FEN's ``KQkq``."""

    white_short: 1
    white_long: 1
    black_short: 1
    black_long: 1


class Rules(data.Struct):
    """What the rules need to know beyond the pieces and the side to move."""

    rights: Rights
    passant_file: 3
    passant: 1
    clock: 7


class Variant(data.Struct):
    """What stays the same throughout a game.

    In ``chess960``, ``rook_files`` has the file of the rook of each of the ``Rights``.
    """

    chess960: 1
    rook_files: data.ArrayLayout(3, len(CASTLINGS))

    def rook_file(self, black: Value, short: Value) -> Value:
        return self.rook_files[Cat(~short, black)]


STANDARD = Variant.const({"rook_files": [castling.rook % 8 for castling in CASTLINGS]})
