"""The order in which the host tries moves: the chip's stages, with the chip's history."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

import chess

from bellrook.hdl.spec.constants import DEFAULTS, Constants
from bellrook.hdl.spec.pruning import MOST_HISTORY, history_reduction, updated_history
from bellrook.hdl.spec.techniques import PLAIN, Technique

from .packed_move import NO_MOVE, PackedMove, packed, unpacked


class Stage(IntEnum):
    """Moves are tried in this order."""

    TABLE_MOVE = auto()
    GOOD_CAPTURE = auto()  # Or a promotion to a queen.
    KILLER = auto()
    SAFE = auto()  # A quiet move to a square that the opponent does not attack.
    UNSAFE = auto()  # Any other quiet move, or a capture that loses material.


class StagedMove(NamedTuple):
    move: PackedMove
    stage: Stage


VALUE = 0, 1, 3, 3, 5, 9, 0
"""By piece type. A king counts nothing, as it only takes what is undefended."""

_CENTRALITY = [7 - max(abs(2 * (at & 7) - 7), abs(2 * (at >> 3) - 7)) for at in chess.SQUARES]

PieceTo = tuple[chess.Color, chess.PieceType | None, chess.Square]


def _piece_to(board: chess.Board, move: chess.Move) -> PieceTo:
    return board.turn, board.piece_type_at(move.from_square), move.to_square


def is_noisy(board: chess.Board, move: chess.Move) -> bool:
    """Whether quiescence tries it: a capture, or a promotion to a queen, but to no other piece."""
    return move.promotion == chess.QUEEN if move.promotion else board.is_capture(move)


def mvv_lva(board: chess.Board, move: chess.Move) -> tuple[int, int]:
    """Lowest for the most valuable victim, and then for the least valuable aggressor."""
    victim = chess.PAWN if board.is_en_passant(move) else board.piece_type_at(move.to_square) or 0
    return -victim - (move.promotion or 0), board.piece_type_at(move.from_square) or 0


def _attacked_squares(board: chess.Board) -> chess.Bitboard:
    attacked = 0
    for square in chess.scan_forward(board.occupied_co[not board.turn]):
        attacked |= board.attacks_mask(square)
    return attacked


def _loses_material(board: chess.Board, capture: chess.Move) -> bool:
    """Of a defended victim. A second aggressor makes up for that, unless a pawn defends."""
    target = capture.to_square
    victim, aggressor = (board.piece_type_at(at) or 1 for at in (target, capture.from_square))
    has_support = (board.attackers_mask(board.turn, target) & ~board.kings).bit_count() > 1
    pawn_defends = board.attackers_mask(not board.turn, target) & board.pawns
    return VALUE[aggressor] > VALUE[victim] and (bool(pawn_defends) or not has_support)


class Ordering:
    """Keeps two killers for each ply, and a history for each piece and target."""

    def __init__(self) -> None:
        self._history: dict[PieceTo, int] = {}
        self.start(PLAIN)

    def start(self, techniques: Technique, constants: Constants = DEFAULTS) -> None:
        """Begins a search. History carries over; killers do not, as they belong to a ply."""
        self._constants = constants
        self._killers: defaultdict[int, tuple[PackedMove, ...]] = defaultdict(tuple)
        self._efforts: defaultdict[PackedMove, float] = defaultdict(float)
        self._keeps_killers = Technique.KILLERS in techniques
        self._defers_unsafe = Technique.QUIET_ORDER in techniques
        self._keeps_history = Technique.HISTORY in techniques

    def moves(self, board: chess.Board, ply: int, table_move: PackedMove) -> Iterator[StagedMove]:
        """Each legal move. If the ``table_move`` cuts off, no other is even generated."""
        if table_move != NO_MOVE and board.is_legal(unpacked(table_move)):
            yield StagedMove(table_move, Stage.TABLE_MOVE)
        unsafe = _attacked_squares(board) if self._defers_unsafe else 0
        # Ties fall to the packed move, as python-chess's order could change with a new release.
        ranks = [
            (*self._rank(board, ply, move, unsafe), packed(move)) for move in board.legal_moves
        ]
        for stage, _, _, move in sorted(ranks):
            if move != table_move:
                yield StagedMove(move, stage)

    def _rank(
        self, board: chess.Board, ply: int, move: chess.Move, unsafe: chess.Bitboard
    ) -> tuple[Stage, int, int]:
        """The lowest comes first."""
        is_attacked = unsafe >> move.to_square & 1
        if is_noisy(board, move):
            loses = is_attacked and _loses_material(board, move)
            return Stage.UNSAFE if loses else Stage.GOOD_CAPTURE, *mvv_lva(board, move)
        if packed(move) in self._killers[ply]:
            return Stage.KILLER, self._killers[ply].index(packed(move)), 0
        stage = Stage.UNSAFE if is_attacked else Stage.SAFE
        return stage, MOST_HISTORY - self._history_of(board, move), -_CENTRALITY[move.to_square]

    def root_moves(self, board: chess.Board) -> list[StagedMove]:
        """A move that was hard to refute is the likeliest to become the best."""
        return sorted(self.moves(board, 0, NO_MOVE), key=lambda at: -self._efforts[at.move])

    def note_effort(self, move: PackedMove, nodes: int) -> None:
        """A move at the root has taken so many nodes. Its earlier searches count less."""
        self._efforts[move] = self._efforts[move] / 2 + nodes

    def history_reduction(self, board: chess.Board, move: PackedMove) -> int:
        """The plies by which a late move is reduced more for its history."""
        if not self._keeps_history or is_noisy(board, unpacked(move)):
            return 0
        return history_reduction(self._history_of(board, unpacked(move)), self._constants)

    def learn(
        self, board: chess.Board, ply: int, searched: list[PackedMove], *, has_cutoff: bool
    ) -> None:
        """From the quiet moves of a position. Only the last can have caused a cutoff."""
        for move in searched:
            made, is_cutoff = unpacked(move), has_cutoff and move == searched[-1]
            if is_noisy(board, made):
                continue
            if is_cutoff and self._keeps_killers and self._killers[ply][:1] != (move,):
                self._killers[ply] = move, *self._killers[ply][:1]
            if self._keeps_history:
                history = updated_history(self._history_of(board, made), is_cutoff, self._constants)
                self._history[_piece_to(board, made)] = history

    def _history_of(self, board: chess.Board, move: chess.Move) -> int:
        return self._history.get(_piece_to(board, move), self._constants.history_start)
