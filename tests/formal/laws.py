"""The laws of chess, square by square, which the move generator is proved to obey.

It shares nothing with the gateware. Squares and pieces are numbered as in python-chess. Read ``&``
as "and", ``|`` as "or", ``~`` as "not", and ``choose(a, b, c)`` as "if a then b, else c".
"""

from itertools import permutations, product
from typing import NamedTuple

import chess
from chess import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, SQUARES, square_file, square_rank

from logic import Bit, Word, choose, every, exactly_one, some

EMPTY, BLACK = 0, 8
"""A square holds the first, or a piece's number, with the second added if it is Black's."""


class Position(NamedTuple):
    """``rights`` to castle and their ``rook_files`` are in the order KQkq."""

    board: list[Word]
    black_to_move: Bit
    rights: Word
    double_step: Bit
    double_step_file: Word
    chess960: Bit
    rook_files: list[Word]


class Move(NamedTuple):
    """A king castles by going to its new square, or in Chess960 to its rook's."""

    origin: Word
    target: Word
    promotion: Word


def piece(kind, black):
    return Word([*Word.of(kind, 3), black])


def is_a(held, *kinds):
    return some(held[:3] == kind for kind in kinds)


def belongs(held, black):
    return (held != EMPTY) & (held[3] == black)


def clear_between(board, origin, target):
    return every(board[at] == EMPTY for at in chess.SquareSet.between(origin, target))


def attacks(board, origin, target):
    """The piece on ``origin`` could capture on ``target``."""
    files = abs(square_file(target) - square_file(origin))
    ranks = abs(square_rank(target) - square_rank(origin))
    held, straight = board[origin], files * ranks == 0
    if files * ranks == 2:
        return is_a(held, KNIGHT)
    if origin == target or not (straight or files == ranks):
        return False
    slides = is_a(held, QUEEN, ROOK if straight else BISHOP) & clear_between(board, origin, target)
    steps = is_a(held, KING) & (max(files, ranks) == 1)
    pawn_takes = (held == PAWN + BLACK * (target < origin)) & (files == ranks == 1)
    return slides | steps | pawn_takes


def attacked(board, square, by_black):
    return some(belongs(board[at], by_black) & attacks(board, at, square) for at in SQUARES)


def in_check(board, black):
    return some((board[at] == piece(KING, black)) & attacked(board, at, ~black) for at in SQUARES)


def is_passed(position, square):
    """A pawn has just passed over the square, by a double step."""
    rank = choose(position.black_to_move, square_rank(square) == 2, square_rank(square) == 5)
    return position.double_step & (position.double_step_file == square_file(square)) & rank


def may_go(position, origin, target):
    """The mover has a piece that moves so. Castling and the king's safety are left aside."""
    board, black = position.board, position.black_to_move
    attacking = attacks(board, origin, target)
    step = choose(black, target == origin - 8, target == origin + 8)
    from_home = choose(black, square_rank(origin) == 6, square_rank(origin) == 1)
    double_step = from_home & choose(black, target == origin - 16, target == origin + 16)
    pawn_goes = (step | double_step) & clear_between(board, origin, target) & (board[target] == 0)
    pawn_takes = attacking & (belongs(board[target], ~black) | is_passed(position, target))
    piece_goes = attacking & ~belongs(board[target], black)
    goes = choose(is_a(board[origin], PAWN), pawn_goes | pawn_takes, piece_goes)
    return belongs(board[origin], black) & goes


class Castling(NamedTuple):
    """One of the four ``right``s, from one of the ways that king and rook may start."""

    right: int
    black: bool
    king: int
    rook: int
    king_to: int
    rook_to: int

    def is_held(self, position):
        standard = square_file(self.king) == 4 and square_file(self.rook) in (0, 7)
        named = position.rook_files[self.right] == square_file(self.rook)
        pieces = position.board[self.king], position.board[self.rook]
        home = (pieces[0] == KING + BLACK * self.black) & (pieces[1] == ROOK + BLACK * self.black)
        return position.rights[self.right] & choose(position.chess960, named, standard) & home

    def is_open(self, position):
        """No other piece is in either's way, and no square of the king's way is attacked."""
        board, black = position.board, position.black_to_move
        walk, run = _span(self.king, self.king_to), _span(self.rook, self.rook_to)
        clear = every(board[at] == EMPTY for at in (walk | run) - {self.king, self.rook})
        safe = ~some(attacked(board, at, ~black) for at in walk)
        return self.is_held(position) & (black == self.black) & clear & safe

    def is_meant(self, position, move):
        goal = choose(position.chess960, move.target == self.rook, move.target == self.king_to)
        ours = self.is_held(position) & (position.black_to_move == self.black)
        return ours & (move.origin == self.king) & goal


def _span(one, other):
    return set(range(min(one, other), max(one, other) + 1))


CASTLINGS = [
    Castling(
        2 * black + (rook < king),
        black,
        *(56 * black + file for file in (king, rook, *((2, 3) if rook < king else (6, 5)))),
    )
    for black, (king, rook) in product((False, True), permutations(range(8), 2))
]


def moves_a(position, move, kind):
    return is_a(move.origin.pick(position.board), kind)


def promotes(position, move):
    return moves_a(position, move, PAWN) & ((move.target[3:] == 0) | (move.target[3:] == 7))


def is_en_passant(position, move):
    return moves_a(position, move, PAWN) & move.target.pick(is_passed(position, s) for s in SQUARES)


def is_pseudo_legal(position, move):
    """It is legal, unless it leaves the mover in check."""
    ways = (move.target.pick(may_go(position, at, to) for to in SQUARES) for at in SQUARES)
    castles = some(way.is_meant(position, move) & way.is_open(position) for way in CASTLINGS)
    new_piece = is_a(move.promotion, KNIGHT, BISHOP, ROOK, QUEEN)
    promotion_fits = choose(promotes(position, move), new_piece, move.promotion == EMPTY)
    return (move.origin.pick(ways) | castles) & promotion_fits


def after(position, move):
    board, black = list(position.board), position.black_to_move
    mover = move.origin.pick(board)
    placed = choose(promotes(position, move), Word([*move.promotion, black]), mover)
    beside, passant = Word([*move.target[:3], *move.origin[3:]]), is_en_passant(position, move)
    for at in SQUARES:
        stays = (move.origin != at) & ~(passant & (beside == at))
        board[at] = choose(move.target == at, placed, choose(stays, board[at], EMPTY))

    rights = list(position.rights)
    for way in CASTLINGS:
        castles = way.is_meant(position, move)
        board[way.rook] = choose(~castles, board[way.rook], EMPTY)
        board[way.king_to] = choose(castles, piece(KING, black), board[way.king_to])
        board[way.rook_to] = choose(castles, piece(ROOK, black), board[way.rook_to])
        touched = (move.origin == way.king) | (move.origin == way.rook) | (move.target == way.rook)
        rights[way.right] &= ~(way.is_held(position) & touched)

    far = (move.target == move.origin + 16) | (move.origin == move.target + 16)
    return position._replace(
        board=board,
        black_to_move=~black,
        rights=Word(rights),
        double_step=is_a(mover, PAWN) & far,
        double_step_file=move.target[:3],
    )


def is_legal(position, move):
    leaves_check = in_check(after(position, move).board, position.black_to_move)
    return is_pseudo_legal(position, move) & ~leaves_check


def is_sound(position):
    """All that the proofs assume of a position. Every position of a game is such, and many more."""
    board, black = position.board, position.black_to_move
    pieces = every((held == EMPTY) | is_a(held, *chess.PIECE_TYPES) for held in board)
    kings = every(exactly_one(held == KING + side for held in board) for side in (0, BLACK))
    pawns = ~some(is_a(board[at], PAWN) for at in chess.SquareSet(chess.BB_BACKRANKS))
    rights = every(
        claimed.implies(some(way.is_held(position) for way in CASTLINGS if way.right == right))
        for right, claimed in enumerate(position.rights)
    )
    double_step = every(
        is_passed(position, at).implies(
            (board[at + ahead] == piece(PAWN, ~black)) & (board[at] == 0) & (board[at - ahead] == 0)
        )
        for rank, ahead in ((2, 8), (5, -8))
        for at in range(8 * rank, 8 * rank + 8)
    )
    return pieces & kings & pawns & rights & double_step & ~in_check(board, ~black)
