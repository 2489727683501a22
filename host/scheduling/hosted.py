"""Searches on the host, for a chip that only finds moves and scores positions."""

from typing import Any

import chess

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.host.tables.ordering import is_noisy, mvv_lva
from bellrook.host.tables.packed_move import packed

from .counting import list_moves
from .worker import Result, Worker

HOSTED = "only finds moves and scores positions, so the host does the searching, and slowly"

MOST_REMEMBERED = 100_000
"""Positions whose moves or score are kept, as asking again would take a round trip."""

OVERTIME_PLIES = 2
"""Past its limits, a search looks only at a move and the captures in reply."""


class HostedWorker(Worker):
    """Plain alpha-beta with quiescence, which scores as a core does with every technique off."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._moves: dict[int, list[chess.Move]] = {}
        self._scores: dict[int, int] = {}

    def static(self) -> int:
        if self._path.key not in self._scores:
            self._scores[self._path.key] = super().static()
        return self._scores[self._path.key]

    def search(self, depth: int, alpha: int, beta: int) -> Result:
        path, board, ply = self._path, self._path.board, len(self._path.steps)
        if len(self._scores) + len(self._moves) > MOST_REMEMBERED:
            self._scores.clear()
            self._moves.clear()
        if path.is_drawn():
            return 0, ()
        if ply >= (OVERTIME_PLIES if self.scheduler.in_overtime else self.longest_path - 1):
            return self.static(), ()

        best: Result = -INFINITY, ()
        if depth <= 0 and not board.is_check():
            best = self.static(), ()
            if best[0] >= beta:
                return best
            moves = [move for move in self._legal_moves() if is_noisy(board, move)]
        elif not (moves := self._legal_moves()):
            return ply - MATE if board.is_check() else 0, ()

        for move in moves:
            self.scheduler.count_move()
            path.push(packed(move))
            score = -self.search(depth - 1, -beta, -max(alpha, best[0]))[0]
            path.pop()
            if score > best[0]:
                best = score, (packed(move),) if score > alpha else ()
                if score >= beta:
                    break
        if best[1] and depth > 0:  # The next depth tries the best move first.
            moves.sort(key=lambda move: packed(move) != best[1][0])
        return best

    def _legal_moves(self) -> list[chess.Move]:
        path = self._path
        if path.key not in self._moves:
            moves = list_moves(self.scheduler.ask_all, path.board, path.steps)
            self._moves[path.key] = sorted(moves, key=lambda move: mvv_lva(path.board, move))
        return self._moves[path.key]
