"""What the chip's search must compute: the order of its moves, and a plain negamax."""

from collections.abc import Sequence
from dataclasses import dataclass

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.hdl.weights.weights import Weights

from .evaluation import evaluate
from .position import Move, Position


def is_noisy(position: Position, move: Move) -> bool:
    takes = move.target in position.pieces_of(not position.white) or position.is_en_passant(move)
    return takes or bool(move.promotion)


def ordered_moves(position: Position) -> list[Move]:
    """The legal moves, in the order that docs/architecture.md gives."""
    evading = position.in_check(position.white)

    def centrality(square: int) -> tuple[int, int]:
        return "45362718".index(str(square // 8 + 1)), "decfbgah".index("abcdefgh"[square % 8])

    def key(move: Move) -> tuple[object, ...]:
        if move.target in position.pieces_of(position.white):  # Chess960 castling
            return (
                True,
                5,
                centrality(position.king(not position.white)),
                0,
                move.target < move.origin,
            )
        return (
            not (evading or is_noisy(position, move)),
            "QRBNP.".index(position.squares[move.target].upper()),
            centrality(move.target),
            "PNBRQK".index(position.squares[move.origin].upper()),
            centrality(move.origin),
            "QNRB".find(move.promotion),
        )

    return sorted(position.legal_moves(), key=key)


@dataclass(frozen=True)
class Negamax:
    """Negamax with quiescence. ``cut`` adds textbook alpha-beta, which changes no value."""

    weights: Weights
    slow: bool = True
    stack_plies: int = 64
    cut: bool = True

    def value(self, game: Sequence[Position], depth: int, ply: int = 0) -> int:
        """The score of the last position of ``game``, which is ``ply`` moves after the root."""
        earlier = [position.identity() for position in game[:-1]]
        return self._search(game[-1], earlier, depth, ply, -INFINITY, INFINITY)

    def _static(self, position: Position) -> int:
        return sum(evaluate(position, self.weights, slow=self.slow).values())

    def _search(
        self,
        position: Position,
        earlier: Sequence[object],
        depth: int,
        ply: int,
        alpha: int,
        beta: int,
    ) -> int:
        identity, in_check = position.identity(), position.in_check(position.white)
        since_root = earlier[len(earlier) - ply + 1 :]
        if identity in since_root or earlier.count(identity) >= 2:
            return 0
        if position.clock >= 100 and not in_check:
            return 0
        if ply == self.stack_plies - 1:
            return self._static(position)

        best = -INFINITY
        if depth <= 0 and not in_check:
            best = self._static(position)
            if self.cut and best >= beta:
                return best
            moves = [
                move
                for move in ordered_moves(position)
                if is_noisy(position, move) and move.promotion in ("", "Q")
            ]
        elif not (moves := ordered_moves(position)):
            return ply - MATE if in_check else 0
        elif position.clock >= 100:
            return 0

        for move in moves:
            alpha = max(alpha, best)
            child = position.after(move), [*earlier, identity], depth - 1, ply + 1, -beta, -alpha
            best = max(best, -self._search(*child))
            if self.cut and best >= beta:
                break
        return best
