"""The top of the tree: a principal variation search, whose leaves are the chip's jobs.

It prunes, reduces and extends by the chip's own rules, which are in ``hdl/spec/pruning.py``.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.hdl.spec import pruning
from bellrook.hdl.spec.techniques import STATIC_PRUNING, TRUSTED_CLOCK, Technique
from bellrook.host.control.options import SearchOptions
from bellrook.host.scheduling.path import SearchPath
from bellrook.host.scheduling.split import Split
from bellrook.host.scheduling.worker import Result, Worker
from bellrook.host.tables.ordering import Ordering, Stage, StagedMove
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove, Variation
from bellrook.host.tables.table import NOTHING, UNKNOWN, Entry, Table
from bellrook.host.tables.tablebases import DECISIVE, Tablebases

SINGULAR_DEPTH, SINGULAR_HOST_PLIES = 7, 4
"""The test for a singular move takes a job for each move, so it needs this much depth and room."""

SINGULAR_MARGIN = 3
"""Centipawns for each ply by which every other move must fall short."""

Candidate = tuple[int, StagedMove]
"""A move, and before it the number of moves that are tried earlier."""


@dataclass(slots=True)
class Node:
    """A position, and how far its search has got. ``on_best`` hears of each move that raises alpha.

    key, entry, is_trusted
        Its key in the host's table, what was there, and whether the fifty-move rule is far off.
    last_stage
        Moves of later stages are pruned, unless they give check.
    move_limit
        After so many moves, so are all but the good captures.
    is_reduced
        The move that led here was.
    is_singular
        The table's move is so much better than the others that it is extended.
    """

    ply: int
    depth: int
    alpha: int
    beta: int
    key: int = 0
    entry: Entry = NOTHING
    is_trusted: bool = False
    static: int = UNKNOWN
    last_stage: Stage = Stage.UNSAFE
    move_limit: int = INFINITY
    is_reduced: bool = False
    is_singular: bool = False
    on_best: Callable[[Result], None] = lambda result: None
    best: Result = -INFINITY, ()
    searched: list[PackedMove] = field(default_factory=list)

    @property
    def is_pv(self) -> bool:
        return self.beta - self.alpha > 1

    def take(self, score: int, line: Variation) -> None:
        """Hears a move's score, and the line that starts with that move."""
        if score > self.alpha:
            self.alpha, self.best = score, (score, line)
            self.on_best(self.best)
        elif score > self.best[0]:
            self.best = score, ()


class Tree:
    """Each method is about the position where the ``path`` stands.

    The chip gets every position with ``chip_depth`` plies left or fewer, and those that the
    ``split`` finds small. ``seldepth`` is the deepest ply that an exact score vouches for.
    """

    def __init__(
        self,
        path: SearchPath,
        worker: Worker,
        split: Split,
        table: Table,
        ordering: Ordering,
        tablebases: Tablebases | None,
        options: SearchOptions,
    ) -> None:
        self._path, self._worker, self._scheduler = path, worker, worker.scheduler
        self._split, self._table, self._ordering = split, table, ordering
        self._tablebases, self._options, self._constants = tablebases, options, options.constants
        self._on = frozenset(options.techniques)  # A set, as the test of a flag is slow.
        self.chip_depth = self.seldepth = 0

    def search_moves(self, node: Node, moves: Iterable[StagedMove]) -> Result:
        """The best of the ``moves``. It scores ``-INFINITY`` if there are none."""
        board = self._path.board
        candidates: Iterator[Candidate] = enumerate(moves)
        if self._worker.is_parallel and not self._scheduler.in_overtime:
            candidates = self._unrefuted(node, candidates)
        for candidate in candidates:
            self._search_move(node, candidate)
            if node.alpha >= node.beta:
                break
        if not board.is_check():
            self._ordering.learn(
                board, node.ply, node.depth, node.searched, node.alpha >= node.beta
            )
        return node.best

    def _search_move(self, node: Node, candidate: Candidate) -> None:
        """A late move is expected to be no better than alpha, which costs less to show."""
        tried, (move, *_) = candidate
        nodes_before, alpha = self._scheduler.nodes, node.alpha
        if not (depths := self._make(node, candidate)):
            self._path.pop()
            if not pruning.is_not_mate(node.best[0]):  # The move that is left out may be no mate.
                node.take(alpha, ())
            return
        self._scheduler.count_move()
        reduced_depth, depth = depths
        scouts = [reduced_depth] if reduced_depth < depth else []
        if tried and node.is_pv and Technique.PVS in self._on:
            scouts.append(depth)
        for scout_depth in scouts:
            score, line = self._search(scout_depth, -alpha - 1, -alpha, scout_depth < depth)
            if -score <= alpha:
                break
        else:
            score, line = self._search(depth, -node.beta, -alpha)
        self._path.pop()
        self._finish(node, move, (score, line), self._scheduler.nodes - nodes_before)

    def _make(self, node: Node, candidate: Candidate) -> tuple[int, int] | None:
        """Makes the move. Returns its reduced depth and its full one, unless it is pruned."""
        tried, (move, stage, credit) = candidate
        board, depth = self._path.board, node.depth - 1
        self._path.push(move)
        gives_check, is_late = board.is_check(), stage > Stage.GOOD_CAPTURE
        if not gives_check and (stage > node.last_stage or (is_late and tried >= node.move_limit)):
            return None
        if node.is_singular and stage is Stage.TABLE_MOVE:
            return node.depth, node.depth
        if gives_check and Technique.CHECK_EXTENSION in self._on:
            depth += pruning.extends_check(node.depth, stage is Stage.UNSAFE)
        if not is_late or Technique.REDUCTIONS not in self._on:
            return depth, depth
        plies = pruning.late_move_reduction(node.depth, tried, credit, node.is_pv, self._constants)
        return depth - max(plies - gives_check, 0), depth

    def _finish(self, node: Node, move: PackedMove, reply: Result, nodes: int) -> None:
        if node.ply == 0:
            self._ordering.note_effort(move, nodes)
        node.searched.append(move)
        node.take(-reply[0], (move, *reply[1]))

    def _search(self, depth: int, alpha: int, beta: int, is_reduced: bool = False) -> Result:
        node, nodes_before = self._enter(depth, alpha, beta), self._scheduler.nodes
        node.is_reduced = is_reduced
        if (score := self._known_score(node)) is not None:
            return score, ()
        if self._is_for_chip(node):
            result = self._worker.search(depth, alpha, beta)
        else:
            result = self._prune(node) or self._expand(node)
        if alpha < result[0] < beta:
            self.note_exact(result[0], node.ply + depth)
        self._store(node, alpha, result, self._scheduler.nodes - nodes_before)
        return result

    def _enter(self, depth: int, alpha: int, beta: int) -> Node:
        path, ply = self._path, len(self._path.steps)
        entry = self._table.probe(path.key, ply) if Technique.TABLE in self._on else NOTHING
        is_trusted = path.board.halfmove_clock < TRUSTED_CLOCK
        return Node(ply, depth, alpha, beta, path.key, entry, is_trusted, entry.static)

    def _known_score(self, node: Node) -> int | None:
        """By the distance to mate, the rules, the tablebases or a table cutoff."""
        board, ply, entry = self._path.board, node.ply, node.entry
        if ply - MATE >= node.beta:  # Even being mated here is too good,
            return ply - MATE
        if MATE - ply - 1 <= node.alpha:  # or even mating at once too slow.
            return MATE - ply - 1
        if self.is_drawn() or (ply == 1 and board.is_stalemate()):  # The chip may stand pat.
            return 0
        if self._tablebases and (score := self._tablebases.score(board, ply)) is not None:
            return score
        may_cut = Technique.TABLE_CUTS in self._on and node.is_trusted and not node.is_pv
        if may_cut and entry.depth >= node.depth:
            if entry.lower_bound >= node.beta:
                return entry.lower_bound
            if entry.upper_bound <= node.alpha:
                return entry.upper_bound
        return None

    def _is_for_chip(self, node: Node) -> bool:
        if node.depth <= self.chip_depth or node.ply >= self._worker.longest_path:
            return True
        return not node.is_pv and self._split.is_small(node.entry, node.depth)

    def _store(self, node: Node, alpha: int, result: Result, nodes: int) -> None:
        """``alpha`` is as it was at first. A much deeper entry outlasts a new bound."""
        (score, line), entry = result, node.entry
        outlasts = entry.depth > node.depth + self._constants.replacement_margin
        if Technique.TABLE in self._on and (alpha < score < node.beta or not outlasts):
            lower_bound = score if score > alpha and node.is_trusted else -INFINITY
            upper_bound = score if score < node.beta and node.is_trusted else INFINITY
            move = line[0] if line else entry.move
            entry = Entry(node.depth, lower_bound, upper_bound, move, node.static, nodes)
            self._table.store(node.key, node.ply, entry)

    def _prune(self, node: Node) -> Result | None:
        """Reverse futility and the null move may end the search. The other rules narrow it."""
        path, board, on, constants = self._path, self._path.board, self._on, self._constants
        depth, beta = node.depth, node.beta
        may_prune = pruning.may_prune(not node.is_pv, board.is_check(), beta)
        if not may_prune or on.isdisjoint(STATIC_PRUNING):
            return None
        if node.static == UNKNOWN:
            node.static = self._worker.static()
        static = node.static
        if Technique.REVERSE_FUTILITY in on:
            if pruning.is_reverse_futile(depth, static, beta, constants):
                return static, ()
        if not board.occupied_co[board.turn] & ~(board.pawns | board.kings):
            return None
        if Technique.NULL_MOVE in on and pruning.tries_null_move(depth, static, beta, constants):
            self._scheduler.count_move()
            path.push(NO_MOVE)
            score = -self._search(pruning.null_depth(depth, constants), -beta, 1 - beta)[0]
            path.pop()
            if score >= beta and not pruning.verifies_null_move(depth, constants):
                return beta, ()  # A mate that follows a null move is not proven.
            if score >= beta:
                node.depth = pruning.null_depth(depth, constants)
        if Technique.LATE_MOVE_PRUNING in on:
            node.move_limit = pruning.move_limit(node.depth, constants)
        if Technique.FUTILITY in on:
            if pruning.is_futile(depth, static, node.alpha, constants):
                node.last_stage = Stage.GOOD_CAPTURE
                node.take(static + pruning.futility_margin(depth, constants), ())
            elif pruning.skips_unsafe_moves(depth, constants):
                node.last_stage = Stage.SAFE
        return None

    def _expand(self, node: Node) -> Result:
        board = self._path.board
        node.is_singular = self._may_be_singular(node) and self._others_fall_short(node)
        table_move = node.entry.move
        if not table_move and self._worker.may_look_up:  # It may have lain within a job until now.
            table_move = self._worker.table_move()
        if not table_move and {Technique.TABLE, Technique.INTERNAL_REDUCTIONS} <= self._on:
            should_have_move = node.is_reduced or node.is_pv
            node.depth -= pruning.reduces_internally(node.depth, should_have_move, self._constants)
        result = self.search_moves(node, self._ordering.moves(board, node.ply, table_move))
        if result[0] == -INFINITY:
            return node.ply - MATE if board.is_check() else 0, ()
        return result

    def _may_be_singular(self, node: Node) -> bool:
        return (
            self._options.singular_extension
            and node.is_pv
            and node.depth >= max(SINGULAR_DEPTH, self.chip_depth + SINGULAR_HOST_PLIES)
            and node.entry.move != NO_MOVE
            and node.entry.depth >= node.depth - 3
            and abs(node.entry.lower_bound) < DECISIVE
        )

    def _others_fall_short(self, node: Node) -> bool:
        """Of the table move's score, at half the depth."""
        bar = node.entry.lower_bound - SINGULAR_MARGIN * node.depth
        moves = self._ordering.moves(self._path.board, node.ply, node.entry.move)
        others = (other for other in moves if other.stage is not Stage.TABLE_MOVE)
        test = Node(node.ply, (node.depth - 1) // 2, bar - 1, bar)
        return self.search_moves(test, others)[0] < bar

    def _unrefuted(self, node: Node, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        """For several cores: the first move, and then those that scouting does not refute."""
        yield from itertools.islice(candidates, 1)
        younger = list(candidates)
        while promising := self._scout_together(node, younger):
            younger.remove(promising)
            yield promising
        yield from younger

    def _scout_together(self, node: Node, candidates: list[Candidate]) -> Candidate | None:
        """Starts the null-window searches that are the chip's, and removes the moves that fail.

        As soon as a move beats alpha it is returned, and the other searches are cancelled.
        """
        alpha, promising = node.alpha, list[Candidate]()

        def on_result(candidate: Candidate, child: Node, reply: Result, nodes: int) -> None:
            self._store(child, child.alpha, reply, nodes)
            if -reply[0] > alpha:
                promising.append(candidate)
            else:
                candidates.remove(candidate)
                self._finish(node, candidate[1].move, reply, nodes)

        for candidate in list(candidates):
            if promising:
                break
            if depths := self._make(node, candidate):
                child = self._enter(depths[0], -alpha - 1, -alpha)
                if self._is_for_chip(child) and self._known_score(child) is None:
                    self._scheduler.count_move()
                    listener = partial(on_result, candidate, child)
                    self._worker.start_search(child.depth, child.alpha, child.beta, listener)
            self._path.pop()
        self._scheduler.wait(lambda: promising)
        return promising[0] if promising else None

    def is_drawn(self) -> bool:
        board = self._path.board
        counts_material = Technique.INSUFFICIENT_MATERIAL in self._on and not board.pawns
        return self._path.is_drawn() or (counts_material and board.is_insufficient_material())

    def note_exact(self, score: int, horizon: int) -> None:
        """The line of an exact score was never pruned or reduced, so it reached the ``horizon``.

        Only the end of the game could have stopped it short. The chip tells of no depth itself.
        """
        if 0 < abs(score) < DECISIVE:
            self.seldepth = max(self.seldepth, horizon)
