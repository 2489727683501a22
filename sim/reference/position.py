"""The rules of chess in plain Python. It shares no logic with the chip or the twin."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

EMPTY = "."
STRAIGHT = ((0, 1), (0, -1), (1, 0), (-1, 0))
DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
STEPS = {
    "N": ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)),
    "B": DIAGONAL,
    "R": STRAIGHT,
    "Q": STRAIGHT + DIAGONAL,
    "K": STRAIGHT + DIAGONAL,
}


def square_name(square: int) -> str:
    return "abcdefgh"[square % 8] + str(square // 8 + 1)


def _between(one: int, other: int) -> set[int]:
    """With both ends."""
    return set(range(min(one, other), max(one, other) + 1))


def _castled(king: int, rook: int) -> tuple[int, int]:
    """Where the two end: on the files g and f, or c and d."""
    home = king - king % 8
    return (home + 6, home + 5) if rook > king else (home + 2, home + 3)


def _rook_of(letter: str, squares: str) -> int:
    """A FEN names the rook of a right by its file, or by its wing if it is the outermost there."""
    home, rook = (0, "R") if letter.isupper() else (56, "r")
    rank = squares[home : home + 8]
    wings = {"k": rank.rfind(rook), "q": rank.find(rook)}
    return home + wings.get(letter.lower(), "abcdefgh".find(letter.lower()))


@lru_cache(256)
def _pieces_of(squares: str, white: bool) -> tuple[int, ...]:
    """Every move that is tried in a position asks again."""
    letters = "PNBRQK" if white else "pnbrqk"
    return tuple(at for at, letter in enumerate(squares) if letter in letters)


class Move(NamedTuple):
    """Castling goes to the king's target, or in Chess960 to the rook's square."""

    origin: int
    target: int
    promotion: str = ""

    def uci(self) -> str:
        return square_name(self.origin) + square_name(self.target) + self.promotion.lower()


@dataclass(frozen=True)
class Position:
    """``squares`` has a FEN letter or ``EMPTY`` for each of a1, b1 and so on to h8.

    ``rights`` are the squares of the rooks that may still castle.
    """

    squares: str
    white: bool
    rights: frozenset[int]
    passant: int | None
    clock: int
    chess960: bool = False

    @classmethod
    def from_fen(cls, fen: str, chess960: bool = False) -> "Position":
        placement, side, rights, passant, *counters = fen.split()
        ranks = "".join(reversed(placement.split("/")))
        squares = "".join(EMPTY * int(letter) if letter.isdigit() else letter for letter in ranks)
        return cls(
            squares,
            side == "w",
            frozenset(_rook_of(letter, squares) for letter in rights.strip("-")),
            None if passant == "-" else "abcdefgh".index(passant[0]) + 8 * (int(passant[1]) - 1),
            int(counters[0]) if counters else 0,
            chess960,
        )

    def pieces_of(self, white: bool) -> tuple[int, ...]:
        return _pieces_of(self.squares, white)

    def attacks_from(self, square: int) -> Iterator[int]:
        """The squares that the piece on ``square`` attacks or defends."""
        letter = self.squares[square]
        kind, forward = letter.upper(), 1 if letter.isupper() else -1
        for files, ranks in ((-1, forward), (1, forward)) if kind == "P" else STEPS[kind]:
            file, rank = square % 8 + files, square // 8 + ranks
            while 0 <= file < 8 and 0 <= rank < 8:
                yield 8 * rank + file
                if kind in "PNK" or self.squares[8 * rank + file] != EMPTY:
                    break
                file, rank = file + files, rank + ranks

    def attacked_by(self, white: bool) -> set[int]:
        return {target for square in self.pieces_of(white) for target in self.attacks_from(square)}

    def king(self, white: bool) -> int:
        return self.squares.index("K" if white else "k")

    def in_check(self, white: bool) -> bool:
        return self.king(white) in self.attacked_by(not white)

    def _pawn_targets(self, origin: int) -> Iterator[int]:
        opponents = self.pieces_of(not self.white)
        yield from (at for at in self.attacks_from(origin) if at in opponents or at == self.passant)
        forward, home_rank = (8, 1) if self.white else (-8, 6)
        if self.squares[origin + forward] == EMPTY:
            yield origin + forward
            if origin // 8 == home_rank and self.squares[origin + 2 * forward] == EMPTY:
                yield origin + 2 * forward

    def candidate_moves(self) -> Iterator[Move]:
        """The moves that are legal unless they leave the king in check."""
        friends = self.pieces_of(self.white)
        for origin in friends:
            if self.squares[origin].upper() != "P":
                yield from (
                    Move(origin, at) for at in self.attacks_from(origin) if at not in friends
                )
                continue
            for target in self._pawn_targets(origin):
                for promotion in "QRBN" if target // 8 in (0, 7) else [""]:
                    yield Move(origin, target, promotion)
        king = self.king(self.white)
        for rook in sorted(self.rights.intersection(friends)):
            king_to, rook_to = _castled(king, rook)
            crossed = (_between(king, king_to) | _between(rook, rook_to)) - {king, rook}
            if all(self.squares[at] == EMPTY for at in crossed):
                if not _between(king, king_to) & self.attacked_by(not self.white):
                    yield Move(king, rook if self.chess960 else king_to)

    def legal_moves(self) -> list[Move]:
        return [
            move for move in self.candidate_moves() if not self.after(move).in_check(self.white)
        ]

    def is_en_passant(self, move: Move) -> bool:
        return self.squares[move.origin].upper() == "P" and move.target == self.passant

    def castling_rook(self, move: Move) -> int | None:
        """Its square, if the move is castling."""
        king = self.king(self.white)
        for rook in self.rights.intersection(self.pieces_of(self.white)):
            if move == Move(king, rook if self.chess960 else _castled(king, rook)[0]):
                return rook
        return None

    def after(self, move: Move) -> "Position":
        origin, target, promotion = move
        squares, rook = list(self.squares), self.castling_rook(move)
        letter, kind = squares[origin], squares[origin].upper()
        zeroing = kind == "P" or target in self.pieces_of(not self.white)
        if promotion:
            letter = promotion if self.white else promotion.lower()
        if rook is None:
            squares[origin], squares[target] = EMPTY, letter
        else:
            king_to, rook_to = _castled(origin, rook)
            squares[origin] = squares[rook] = EMPTY
            squares[king_to], squares[rook_to] = letter, self.squares[rook]
        if self.is_en_passant(move):
            squares[origin // 8 * 8 + target % 8] = EMPTY
        rights = self.rights - {
            origin,
            target,
            *(self.pieces_of(self.white) if kind == "K" else ()),
        }
        passant = (origin + target) // 2 if kind == "P" and abs(target - origin) == 16 else None
        clock = 0 if zeroing else self.clock + 1
        return Position("".join(squares), not self.white, rights, passant, clock, self.chess960)

    def identity(self) -> tuple[str, bool, frozenset[int], int | None]:
        """Equal for positions that are the same under the repetition rule."""
        usable = self.passant is not None and any(map(self.is_en_passant, self.legal_moves()))
        return self.squares, self.white, self.rights, self.passant if usable else None


def perft(position: Position, depth: int) -> int:
    if depth == 0:
        return 1
    return sum(perft(position.after(move), depth - 1) for move in position.legal_moves())
