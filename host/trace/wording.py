"""Scores, moves and pieces in words.

The chip holds every score for the side to move, which changes with each ply. A reader gets them all
for one side, the one to move at the root.
"""

from dataclasses import dataclass

import chess

from bellrook.host.control.results import Score


def side_name(side: chess.Color) -> str:
    return chess.COLOR_NAMES[side].title()


def pawns(centipawns: int) -> str:
    return f"{centipawns / 100:+.2f}" if centipawns else "0.00"


def is_mate(value: int) -> bool:
    return Score.from_chip(value).mate is not None


@dataclass(frozen=True)
class ScoreWording:
    """Words the scores of the ``mover``, for a reader who takes the ``root`` side's part."""

    root: chess.Color
    mover: chess.Color

    @property
    def sign(self) -> int:
        return 1 if self.mover == self.root else -1

    @property
    def floor(self) -> str:
        """The end of the window that the mover wants to beat: the chip's alpha."""
        return "alpha" if self.mover == self.root else "beta"

    @property
    def past_floor(self) -> str:
        return "above alpha" if self.mover == self.root else "below beta"

    @property
    def ceiling(self) -> str:
        return "beta" if self.mover == self.root else "alpha"

    def figure(self, value: int) -> str:
        """For a table, whose heading names the side."""
        mate = Score.from_chip(value).mate
        if mate is None:
            return pawns(self.sign * value)
        return f"mate in {abs(mate)} by {side_name(self.mover == (value > 0))}"

    def score(self, value: int) -> str:
        return self.figure(value) + ("" if is_mate(value) else f" for {side_name(self.root)}")

    def scoring(self, value: int, *, estimate: bool) -> str:
        """A clause to follow the name of a move."""
        return f"{'with an estimate of' if estimate else 'which scores'} {self.score(value)}"

    def bound(self, value: int, *, upper: bool) -> str:
        """The mover gets no more than ``value`` if ``upper``, and otherwise no less."""
        if not is_mate(value):
            return f"at {'most' if upper == (self.sign > 0) else 'least'} {self.score(value)}"
        is_forced = upper == (value < 0)
        return f"{self.figure(value)} or sooner" if is_forced else f"at best {self.figure(value)}"


def piece_on(board: chess.Board, square: chess.Square) -> str:
    kind, name = board.piece_type_at(square), chess.square_name(square)
    return f"the {chess.piece_name(kind)} on {name}" if kind else f"the empty square {name}"


def counted(number: int, one: str, many: str = "") -> str:
    figure = f"{number:,}" if number else "no"
    return f"{figure} {one if number <= 1 else many or one + 's'}"


def listed(board: chess.Board, bitboard: int, noun: str) -> str:
    """Such as "1 victim, the pawn on d5". More than two are only counted."""
    names = [piece_on(board, square) for square in chess.scan_forward(bitboard)]
    count = counted(len(names), noun)
    return f"{count}, {' and '.join(names)}" if 0 < len(names) <= 2 else count


def from_to(move: chess.Move) -> str:
    return f"from {chess.square_name(move.from_square)} to {chess.square_name(move.to_square)}"


def move_label(board: chess.Board, move: chess.Move) -> str:
    """For a table. Only a legal move has a SAN."""
    if not move:
        return "pass"
    if not board.is_legal(move):
        return f"{chess.square_name(move.from_square)} to {chess.square_name(move.to_square)}"
    return f"{board.fullmove_number}{'.' if board.turn else '...'}{board.san(move)}"


def move_name(board: chess.Board, move: chess.Move) -> str:
    """For a sentence, in which stars set off a SAN."""
    if not move:
        return "the null move"
    return f"*{move_label(board, move)}*" if board.is_legal(move) else f"the move {from_to(move)}"


def table_or_killer_name(board: chess.Board, move: chess.Move) -> str:
    """It is only two squares, which need not make a move here, and it names no promotion."""
    if board.is_legal(move):
        return move_name(board, move)
    promotes = board.is_legal(chess.Move(move.from_square, move.to_square, chess.QUEEN))
    return f"{'a promotion' if promotes else 'a move'} {from_to(move)}"


def what_it_does(board: chess.Board, move: chess.Move) -> str:
    """Such as "the pawn takes the rook on a8 and is promoted to a queen"."""
    if board.is_castling(move):
        return f"the king castles {'kingside' if board.is_kingside_castling(move) else 'queenside'}"
    piece = piece_on(board, move.from_square)
    if board.is_en_passant(move):
        return f"{piece} takes en passant"
    if board.is_capture(move):
        deed = f"takes {piece_on(board, move.to_square)}"
    else:
        deed = f"goes to {chess.square_name(move.to_square)}"
    promotion = (
        f" and is promoted to a {chess.piece_name(move.promotion)}" if move.promotion else ""
    )
    return f"{piece} {deed}{promotion}"


def capital(text: str) -> str:
    return text[0].upper() + text[1:]
