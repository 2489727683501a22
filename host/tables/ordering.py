"""The order in which the host tries moves."""

from collections import defaultdict
from collections.abc import Iterator

import chess

from bellrook.hdl.spec.techniques import Technique

from .packed_move import MOVE_BITS, NO_MOVE, PackedMove, packed, unpacked

RISKY, LOSING, QUIET, KILLER, GAINING, FIRST = range(6)
"""The groups of moves. The highest is tried first. A risky move is a quiet one that loses a man."""

WORTH = 0, 1, 3, 3, 5, 9, 0
"""By piece type. A king counts nothing, as it only takes what is undefended."""

MOST_HISTORY = 1 << 13
"""A move's history tends to this, or to its negative, and never passes it."""

_CENTRALITY = [7 - max(abs(2 * (at & 7) - 7), abs(2 * (at >> 3) - 7)) for at in chess.SQUARES]
_GROUP_SHIFT = MOVE_BITS + 16
_MOVE_MASK = (1 << MOVE_BITS) - 1


class Threats:
    """The squares on which the mover's men could be taken at a profit."""

    def __init__(self, board: chess.Board) -> None:
        self._board, self._attacked = board, 0
        self._by_cheaper = [0] * len(WORTH)  # By piece type.
        for kinds in (chess.PAWN,), (chess.KNIGHT, chess.BISHOP), (chess.ROOK,), (chess.QUEEN,):
            cheaper = self._attacked
            for kind in kinds:
                self._by_cheaper[kind] = cheaper
                self._add(kind)
        self._add(chess.KING)

    def _add(self, kind: chess.PieceType) -> None:
        for square in chess.scan_forward(self._board.pieces_mask(kind, not self._board.turn)):
            self._attacked |= self._board.attacks_mask(square)

    def group_and_bonus(self, move: chess.Move) -> tuple[int, int]:
        """For a quiet move. One that flees a cheaper aggressor comes before the others."""
        board, origin, target = self._board, move.from_square, move.to_square
        unsafe = self._by_cheaper[board.piece_type_at(origin) or 0]
        if unsafe >> target & 1:
            return RISKY, 0
        if self._attacked >> target & 1:
            others = board.occupied & ~chess.BB_SQUARES[origin]
            if not board.attackers_mask(board.turn, target, others) & others:
                return RISKY, 0
        return QUIET, 2 * MOST_HISTORY * (unsafe >> origin & 1)


class Ordering:
    """The table's move, captures and promotions, killers, quiet moves by history, and bad moves."""

    def __init__(self) -> None:
        self._history = [[0] * (1 << MOVE_BITS) for _ in chess.COLORS]
        self.start(Technique(0))

    def start(self, techniques: Technique) -> None:
        """Begins a search. History carries over; killers do not, as they belong to a ply."""
        self._killers: defaultdict[int, tuple[PackedMove, ...]] = defaultdict(tuple)
        self._efforts: defaultdict[PackedMove, float] = defaultdict(float)
        self._keeps_killers = Technique.KILLERS in techniques
        self._heeds_threats = Technique.QUIET_ORDER in techniques
        self._keeps_history = Technique.HISTORY in techniques
        self._defers_losses = Technique.LOSING_CAPTURES in techniques

    def moves(
        self, board: chess.Board, ply: int, first: PackedMove
    ) -> Iterator[tuple[PackedMove, int]]:
        """Each legal move and its group. If ``first`` cuts off, no other is even generated."""
        if first != NO_MOVE and board.is_legal(unpacked(first)):
            yield first, FIRST
        killers, history = self._killers[ply], self._history[board.turn]
        foes, passant = board.occupied_co[not board.turn], board.ep_square
        ranks, threats = [], Threats(board) if self._heeds_threats else None
        for move in board.generate_legal_moves():
            code, target = packed(move), move.to_square
            if code == first:
                continue
            takes = foes >> target & 1 or (target == passant and board.is_en_passant(move))
            if takes or move.promotion == chess.QUEEN:
                group, merit = self._exchange(board, move)
            elif code in killers:
                group, merit = KILLER, code == killers[0]
            else:
                group, merit = threats.group_and_bonus(move) if threats else (QUIET, 0)
                merit += MOST_HISTORY + history[code] + _CENTRALITY[target]
            # Ties fall to the code: python-chess's order could change with a new release.
            ranks.append(group << _GROUP_SHIFT | merit << MOVE_BITS | code)
        for rank in sorted(ranks, reverse=True):
            yield rank & _MOVE_MASK, rank >> _GROUP_SHIFT

    def root_moves(self, board: chess.Board) -> list[tuple[PackedMove, int]]:
        """A move that was hard to refute is the likeliest to become the best."""
        return sorted(self.moves(board, 0, NO_MOVE), key=lambda at: -self._efforts[at[0]])

    def note_effort(self, move: PackedMove, work: float) -> None:
        """A move at the root has taken so many positions. Its earlier searches count less."""
        self._efforts[move] = self._efforts[move] / 2 + work

    def _exchange(self, board: chess.Board, move: chess.Move) -> tuple[int, int]:
        """The richest victim first, and for each the cheapest aggressor."""
        victim = board.piece_type_at(move.to_square) or chess.PAWN
        aggressor = board.piece_type_at(move.from_square) or 0
        loses = (
            self._defers_losses
            and WORTH[aggressor] > WORTH[victim]
            and board.is_attacked_by(not board.turn, move.to_square)
        )
        return LOSING if loses else GAINING, 8 * (victim + (move.promotion or 0)) - aggressor

    def reward(
        self, board: chess.Board, ply: int, depth: int, move: PackedMove, failed: list[PackedMove]
    ) -> None:
        """``move`` has refuted the one before it, which the quiet moves that ``failed`` did not."""
        if board.is_capture(unpacked(move)) or unpacked(move).promotion == chess.QUEEN:
            return
        killers = self._killers[ply]
        if self._keeps_killers and killers[:1] != (move,):
            self._killers[ply] = move, *killers[:1]
        if self._keeps_history:
            history, bonus = self._history[board.turn], min(16 * depth * depth, MOST_HISTORY // 4)
            history[move] += bonus - history[move] * bonus // MOST_HISTORY
            for other in failed:
                history[other] -= bonus + history[other] * bonus // MOST_HISTORY
