"""The driver of the early machines, whose tree has a fixed shape."""

from collections.abc import Iterator

import chess

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.host.history.machine import Plan
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.packed_move import PackedMove, packed, unpacked

from .best_first import publish
from .context import Context
from .deepening import Deepening


class Planned(Deepening):
    """Alpha-beta over the plan's moves. The shallower depths are only there to fall back on."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def steps(self, context: Context) -> Iterator[None]:
        plan, moves = self._plan, self._root_moves(context)
        for depth in range(1, plan.depth + 1):
            walk, left, lines = _Walk(context, plan, depth), [*moves], list[Result]()
            while left and len(lines) < context.root.wanted:
                lines.append(walk.best_of(left, -INFINITY, INFINITY, (-INFINITY, ())))
                left = [move for move in left if packed(move) != lines[-1][1][0]]
            publish(context, lines, depth, walk.chip_depth)
            yield

    def _root_moves(self, context: Context) -> list[chess.Move]:
        """The plan's, but it may not overlook a mate, or leave nothing but stalemate."""
        plan, root, board = self._plan, context.root, context.path.board
        allowed = [at.move for at in root.candidates(0)]
        ranked = map(packed, (plan.at_root or plan.plausible)(board))
        moves = [move for move in ranked if move in allowed][: plan.widths[0]]
        if set(moves) <= set(root.stalemates):
            moves = allowed
        return [unpacked(move) for move in dict.fromkeys(root.mates[:1] + moves)]


class _Walk:
    def __init__(self, context: Context, plan: Plan, depth: int) -> None:
        self._context, self._plan, self._path = context, plan, context.path
        self._widths, self.chip_depth = plan.widths[:depth], max(depth - len(plan.widths), 0)
        self._killers: dict[int, PackedMove] = {}

    def best_of(self, moves: list[chess.Move], alpha: int, beta: int, best: Result) -> Result:
        for move in map(packed, moves):
            self._context.scheduler.count_move()
            self._path.push(move)
            score, line = self._search(-beta, -max(alpha, best[0]))
            self._path.pop()
            if -score > best[0]:
                best = -score, (move, *line)
            if best[0] >= beta:
                self._killers[len(self._path.steps)] = move
                break
        return best

    def _search(self, alpha: int, beta: int) -> Result:
        path, plan, worker = self._path, self._plan, self._context.worker
        board, ply = path.board, len(path.steps)
        if not any(board.generate_legal_moves()):
            return ply - MATE if board.is_check() else 0, ()
        if path.is_drawn():
            return 0, ()
        if ply < len(self._widths):
            moves = plan.plausible(board)[: self._widths[ply]]
            # The ply's killer comes first, which saves time and changes no score.
            moves.sort(key=lambda move: packed(move) != self._killers.get(ply))
            return self.best_of(moves, alpha, beta, (-INFINITY, ()))
        if plan.chip_plies is not None:
            return worker.search(self.chip_depth, alpha, beta)
        standing: Result = worker.static(), ()
        if plan.beyond and standing[0] < beta and ply < worker.longest_path:
            return self.best_of(plan.beyond(board), alpha, beta, standing)
        return standing
