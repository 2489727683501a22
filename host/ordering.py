"""The order in which the host tries moves."""

from collections import defaultdict
from collections.abc import Iterator

import chess

from bellrook.hdl.techniques import Technique

from .walk import CODE_BITS, NO_MOVE, Code, code_of, decoded

LOSING, QUIET, KILLER, GAINING, FIRST = range(5)
"""The groups of moves. The highest is tried first."""

WORTH = 0, 1, 3, 3, 5, 9, 0
"""By piece type. A king counts nothing, as it only takes what is undefended."""

MOST_HISTORY = 1 << 13
"""A move's history tends to this, or to its negative, and never passes it."""

_CENTRALITY = [7 - max(abs(2 * (at & 7) - 7), abs(2 * (at >> 3) - 7)) for at in chess.SQUARES]
_GROUP_SHIFT = CODE_BITS + 16
_CODE_MASK = (1 << CODE_BITS) - 1


class Ordering:
    """The table's move, captures and promotions, killers, quiet moves by history, bad captures."""

    def __init__(self) -> None:
        self._history = [[0] * (1 << CODE_BITS) for _ in chess.COLORS]
        self.start(Technique(0))

    def start(self, techniques: Technique) -> None:
        """Begins a search. History carries over; killers do not, as they belong to a ply."""
        self._killers: defaultdict[int, tuple[Code, ...]] = defaultdict(tuple)
        self._keeps_killers = Technique.KILLERS in techniques
        self._keeps_history = Technique.QUIET_ORDER in techniques
        self._defers_losses = Technique.LOSING_CAPTURES in techniques

    def moves(self, board: chess.Board, ply: int, first: Code) -> Iterator[tuple[Code, int]]:
        """Each legal move and its group. If ``first`` cuts off, no other is even generated."""
        if first != NO_MOVE and board.is_legal(decoded(first)):
            yield first, FIRST
        killers, history = self._killers[ply], self._history[board.turn]
        foes, passant = board.occupied_co[not board.turn], board.ep_square
        ranks = []
        for move in board.generate_legal_moves():
            code, target = code_of(move), move.to_square
            if code == first:
                continue
            takes = foes >> target & 1 or (target == passant and board.is_en_passant(move))
            if takes or move.promotion == chess.QUEEN:
                group, merit = self._exchange(board, move)
            elif code in killers:
                group, merit = KILLER, code == killers[0]
            else:
                group, merit = QUIET, MOST_HISTORY + history[code] + _CENTRALITY[target]
            # Ties fall to the code: python-chess's order could change with a new release.
            ranks.append(group << _GROUP_SHIFT | merit << CODE_BITS | code)
        for rank in sorted(ranks, reverse=True):
            yield rank & _CODE_MASK, rank >> _GROUP_SHIFT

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
        self, board: chess.Board, ply: int, depth: int, move: Code, failed: list[Code]
    ) -> None:
        """``move`` has refuted the one before it, which the quiet moves that ``failed`` did not."""
        if board.is_capture(decoded(move)) or decoded(move).promotion == chess.QUEEN:
            return
        killers = self._killers[ply]
        if self._keeps_killers and killers[:1] != (move,):
            self._killers[ply] = move, *killers[:1]
        if self._keeps_history:
            history, bonus = self._history[board.turn], min(16 * depth * depth, MOST_HISTORY // 4)
            history[move] += bonus - history[move] * bonus // MOST_HISTORY
            for other in failed:
                history[other] -= bonus + history[other] * bonus // MOST_HISTORY
