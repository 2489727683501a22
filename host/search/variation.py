"""Carries a line on through the chip's part of the tree.

A job reports only its first move. The others are read from the chip's shared table, one to a job.
Where that has none, or the chip has no such table, a search one ply shallower finds the next.
"""

import contextlib

from bellrook.hdl.rules.encoding import INFINITY, MATE, MAX_STATIC
from bellrook.host.scheduling.path import SearchPath
from bellrook.host.scheduling.scheduler import LimitReachedError
from bellrook.host.scheduling.worker import Result, Worker
from bellrook.host.tables.packed_move import Variation
from bellrook.host.tables.tablebases import DECISIVE

from .tree import Tree

UNSHOWN_MATE = MAX_STATIC - 1
"""Stands for a mate whose line could not be followed to its end."""

SPARE_DEPTH = 8
"""Plies beyond its length that a selective search may need to see a mate again."""

HURRIED_DEPTH, HURRIED_MARGIN = 3, 30
"""On a clock, a search for a line's next move has this depth, and this slack in centipawns."""


class PvExtender:
    """``exact`` says that the search sees every mate within its depth."""

    def __init__(
        self, path: SearchPath, worker: Worker, tree: Tree, *, exact: bool, hurried: bool
    ) -> None:
        self._path, self._worker, self._tree = path, worker, tree
        self._exact, self._hurried = exact, hurried
        # A later search may have replaced a stored move, so an exact line is searched for.
        self._stored = worker.may_look_up and not exact

    def follow(self, result: Result, depth: int, most_jobs: int) -> Result:
        """``depth`` is what was left after the line's last move. A limit only cuts the line short.

        A mate is followed as far as a job can reach, or else is not called one.
        """
        path, (score, start) = self._path, result
        line, mates = list(start), abs(score) >= MAX_STATIC
        for move in line:
            path.push(move)
        with contextlib.suppress(LimitReachedError):
            while len(line) <= self._worker.longest_path and not self._is_over():
                expected = -score if len(line) % 2 else score
                if mates:
                    step = self._towards_mate(max(depth, 0), expected)
                elif depth > 0 and len(line) - len(start) < most_jobs and abs(score) < DECISIVE:
                    step = self._holding(depth, expected)
                else:
                    break
                if not step:
                    break
                line += step
                path.push(*step)
                depth -= not (self._stored and path.board.is_check())  # Its search was extended.
        path.rewind(len(line))  # A limit leaves the path where the search was.
        if mates and not path.board.is_checkmate() and len(line) <= self._worker.longest_path:
            score = UNSHOWN_MATE if score > 0 else -UNSHOWN_MATE
        path.rewind()
        return score, tuple(line)

    def _is_over(self) -> bool:
        return self._tree.is_drawn() or not any(self._path.board.generate_legal_moves())

    def _holding(self, depth: int, expected: int) -> Variation:
        """The first move that holds the score; failing that, the best."""
        if self._stored and (move := self._worker.table_move()):
            return (move,)
        if self._hurried and depth > HURRIED_DEPTH:
            depth, expected = HURRIED_DEPTH, expected - HURRIED_MARGIN
        return self._worker.search(depth, -INFINITY, expected)[1]

    def _towards_mate(self, depth: int, expected: int) -> Variation:
        """The quickest attack or the longest defence, from the first depth that sees the mate."""
        plies = MATE - abs(expected) - len(self._path.steps)
        window = (expected - 1, expected + 1) if self._exact else (-INFINITY, INFINITY)
        for deeper in range(min(depth, max(plies, 0)), plies + SPARE_DEPTH):
            score, line = self._worker.search(deeper, *window)
            if line and (score >= expected if expected > 0 else score <= expected):
                return line
        return ()
