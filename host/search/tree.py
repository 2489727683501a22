"""The top of the tree: a selective principal variation search, whose leaves are the chip's jobs."""

from collections.abc import Callable
from functools import cache

import chess

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.hdl.spec.techniques import (
    FUTILE_DEPTH,
    LONE_PIECE_DEPTH,
    REVERSE_FUTILE_DEPTH,
    TRUSTED_CLOCK,
    Technique,
    futility_margin,
    null_depth,
    reduction,
    reverse_futility_margin,
)
from bellrook.host.control.options import SearchOptions
from bellrook.host.scheduling.path import SearchPath
from bellrook.host.scheduling.split import HOST_PLIES, SizedSplit, expected_work
from bellrook.host.scheduling.worker import Result, Worker
from bellrook.host.tables.ordering import FIRST, KILLER, QUIET, RISKY
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove, unpacked
from bellrook.host.tables.table import NOTHING, UNKNOWN, Entry
from bellrook.host.tables.tablebases import DECISIVE, Tablebases

from .split_point import Moves, SplitPoint
from .tables import SearchTables

SINGULAR_DEPTH = 7
SINGULAR_PLIES = 4
"""The test takes a job for each move, so it needs this depth, and so many plies on the host."""

SINGULAR_MARGIN = 3
"""Centipawns for each ply by which every other move must fall short."""

PV_NODE_PLIES = 2
"""On the main line, a late move is reduced by so much less."""

NEAR_KING = 2
"""A move that ends within so many steps of the hostile king is reduced by a ply less."""

_reduction = cache(reduction)


def _nears_king(after: chess.Board, move: PackedMove) -> bool:
    king = after.king(after.turn)
    return king is not None and chess.square_distance(unpacked(move).to_square, king) <= NEAR_KING


def _announced(moves: Moves, on_move: Callable[[PackedMove, int], None]) -> Moves:
    for index, (move, group) in enumerate(moves):
        on_move(move, index)
        yield move, group


class Tree:
    """Each method is about the position where its ``path`` stands.

    ``tablebases`` are probed if they are set. The chip also gets deeper positions that are small:
    by ``sizes`` on several cores, or else under ``least_work`` with a null window.
    ``seldepth`` is the deepest ply that an exact score vouches for.
    """

    def __init__(self, worker: Worker, tables: SearchTables, options: SearchOptions) -> None:
        self._worker, self._scheduler = worker, worker.scheduler
        self._table, self._ordering = tables.table, tables.ordering
        self.tablebases: Tablebases | None = None
        self.sizes: SizedSplit | None = None
        self.least_work = 0.0
        self.seldepth = 0
        self._chip_depth = self._last_extension = self._plain_depth = 0

        # Looked up once, as a test of a flag is slow.
        on = options.techniques
        self._scouts = Technique.PVS in on
        self._remembers = Technique.TABLE in on
        self._cuts = Technique.TABLE_CUTS in on
        self._tries_null = Technique.NULL_MOVE in on
        self._reduces = Technique.REDUCTIONS in on
        self._futile_depth = FUTILE_DEPTH * (Technique.FUTILITY in on)
        self._reverse_futile_depth = REVERSE_FUTILE_DEPTH * (Technique.REVERSE_FUTILITY in on)
        self._prunes = self._tries_null or self._futile_depth or self._reverse_futile_depth
        self._extends_checks = Technique.CHECK_EXTENSION in on
        self._counts_material = Technique.INSUFFICIENT_MATERIAL in on
        self._extends_singular = options.singular_extension

    def start(self, depth: int, chip_depth: int) -> None:
        """Begins a depth. No line is extended beyond twice that.

        For several cores the host also splits plies that one core would search by itself. These
        get none of the host's extra depth, or the same depth would mean a larger tree.
        """
        self._chip_depth, self._last_extension = chip_depth, 2 * depth
        self._plain_depth = depth - HOST_PLIES if self.sizes else 0

    def search_root(
        self,
        path: SearchPath,
        moves: list[tuple[PackedMove, int]],
        depth: int,
        alpha: int,
        beta: int,
        on_best: Callable[[Result], None],
        on_move: Callable[[PackedMove, int], None],
    ) -> Result:
        """``on_move`` hears of each move and its index as it starts.

        ``on_best`` hears of each that beats ``alpha`` and those before it.
        """
        point = self._split_point(path, _announced(moves, on_move), depth, alpha, beta, UNKNOWN)
        point.on_best = on_best
        return self._scheduler.complete(self._try_moves(point))

    def note_exact(self, score: int, horizon: int) -> None:
        """The line of an exact score was never pruned or reduced, so it reached the ``horizon``.

        Only the end of the game could have stopped it short. The chip tells of no depth itself.
        """
        if 0 < abs(score) < DECISIVE:
            self.seldepth = max(self.seldepth, horizon)

    def is_drawn(self, path: SearchPath) -> bool:
        board = path.board
        minors_only = self._counts_material and not board.pawns | board.rooks | board.queens
        return path.is_drawn() or (minors_only and board.is_insufficient_material())

    async def _search(self, path: SearchPath, depth: int, alpha: int, beta: int) -> Result:
        board, key, ply = path.board, path.key, len(path.steps)
        if ply - MATE >= beta:  # Even being mated here is too good,
            return ply - MATE, ()
        if MATE - ply - 1 <= alpha:  # or even mating at once too slow.
            return MATE - ply - 1, ()
        if self.is_drawn(path):
            return 0, ()
        if ply == 1 and board.is_stalemate():  # The chip may stand pat, or prune.
            return 0, ()
        if self.tablebases and (verdict := self.tablebases.score(board, ply)) is not None:
            return verdict, ()

        known = self._table.probe(key, ply) if self._remembers else NOTHING
        trusted = board.halfmove_clock < TRUSTED_CLOCK
        if known.depth >= depth and beta - alpha == 1 and self._cuts and trusted:
            if known.lower_bound >= beta or known.upper_bound <= alpha:
                path.work += known.work  # It will have to be done again for the next depth.
                return known.lower_bound if known.lower_bound >= beta else known.upper_bound, ()

        static, work_before = known.static, path.work
        small = beta - alpha == 1 and expected_work(known, depth) < self.least_work
        if small or depth <= self._chip_depth or ply >= self._worker.longest_path:
            score, line = await self._worker.search(path, depth, alpha, beta)
        elif self.sizes and (whole := await self._attempt(path, depth, alpha, beta, known)):
            score, line = whole
        elif beta - alpha == 1 and abs(beta) < DECISIVE and self._prunes and not board.is_check():
            static = await self._worker.static(path) if static == UNKNOWN else static
            early = await self._cut_early(path, depth, beta, static, known)
            score, line = early or await self._expand(path, depth, alpha, beta, static, known)
        else:
            score, line = await self._expand(path, depth, alpha, beta, UNKNOWN, known)

        if alpha < score < beta:
            self.note_exact(score, ply + depth)
        # A much deeper result is worth more than a fresh bound.
        if self._remembers and (known.depth <= depth + 2 or alpha < score < beta):
            lower_bound = score if score > alpha and trusted else -INFINITY
            upper_bound = score if score < beta and trusted else INFINITY
            move = line[0] if line else known.move
            work = path.work - work_before
            self._table.store(key, ply, Entry(depth, lower_bound, upper_bound, move, static, work))
        return score, line

    async def _attempt(
        self, path: SearchPath, depth: int, alpha: int, beta: int, known: Entry
    ) -> Result | None:
        assert self.sizes
        hungry = self._scheduler.is_hungry()
        patience_s = self.sizes.patience_s(known, depth, beta - alpha > 1, hungry)
        return (
            await self._worker.attempt(path, depth, alpha, beta, patience_s) if patience_s else None
        )

    async def _cut_early(
        self, path: SearchPath, depth: int, beta: int, static: int, known: Entry
    ) -> Result | None:
        """A position that is too good needs no move: reverse futility, and then the null move."""
        if static < beta or known.upper_bound < beta:
            return None
        if depth <= self._reverse_futile_depth and static - reverse_futility_margin(depth) >= beta:
            return static - reverse_futility_margin(depth), ()
        board = path.board
        # With few pieces, having to move is often the whole trouble.
        pieces = board.occupied_co[board.turn] & ~(board.pawns | board.kings)
        may_pass = pieces.bit_count() > (depth > LONE_PIECE_DEPTH)
        if not (self._tries_null and may_pass) or path.after_null_move():
            return None
        self._worker.count_move()
        path.push(NO_MOVE)
        score = -(await self._search(path, null_depth(depth), -beta, 1 - beta))[0]
        path.pop()
        if score < beta:
            return None
        return score if score < DECISIVE else beta, ()  # A win that needs a pass is no win.

    async def _expand(
        self, path: SearchPath, depth: int, alpha: int, beta: int, static: int, known: Entry
    ) -> Result:
        board, ply = path.board, len(path.steps)
        singular = False
        if beta - alpha > 1 and self._may_be_singular(ply, depth, known):
            bar = known.lower_bound - SINGULAR_MARGIN * depth
            moves = self._ordering.moves(board, ply, known.move)
            others = (other for other in moves if other[1] != FIRST)
            rivals = self._split_point(path, others, (depth - 1) // 2, bar - 1, bar, static)
            singular = (await self._try_moves(rivals))[0] < bar
        first = known.move
        if not first and self._worker.may_look_up:  # It may have lain within a job until now.
            first = await self._worker.look_up(path)
        moves = self._ordering.moves(board, ply, first)
        point = self._split_point(path, moves, depth, alpha, beta, static)
        point.singular, point.failed_before = singular, known.upper_bound < INFINITY
        score, line = await self._try_moves(point)
        if score == -INFINITY:
            return ply - MATE if board.is_check() else 0, ()
        return score, line

    def _may_be_singular(self, ply: int, depth: int, known: Entry) -> bool:
        return (
            self._extends_singular
            and depth >= SINGULAR_DEPTH
            and depth >= max(self._chip_depth, self._plain_depth) + SINGULAR_PLIES
            and known.move != NO_MOVE
            and known.depth >= depth - 3
            and abs(known.lower_bound) < DECISIVE
            and ply < self._last_extension
        )

    def _split_point(
        self, path: SearchPath, moves: Moves, depth: int, alpha: int, beta: int, static: int
    ) -> SplitPoint:
        """Without a ``static`` score no move is futile."""
        point = SplitPoint(path, moves, depth, alpha, beta, self._try_move)
        futility_value = static + futility_margin(depth)
        if static != UNKNOWN and depth <= self._futile_depth and futility_value <= alpha:
            point.futility_value = futility_value
        point.reduces = self._reduces and not path.board.is_check()
        point.extends = self._extends_checks and len(path.steps) < self._last_extension
        return point

    async def _try_moves(self, point: SplitPoint) -> Result:
        """Scores ``-INFINITY`` if there are no moves."""
        if self._scheduler.parallel:
            await self._scheduler.share(point)
        else:
            await point.search_in_turn()
        if point.refuted:
            path, move = point.path, point.best[1][0]
            self._ordering.reward(path.board, len(path.steps), point.depth, move, point.failed)
        return point.best

    async def _try_move(
        self, point: SplitPoint, path: SearchPath, tried: int, move: PackedMove, group: int
    ) -> None:
        path.push(move)
        checks, depth = path.board.is_check(), point.depth
        quiet = group in (RISKY, QUIET, KILLER) and not checks
        if point.futility_value is not None and quiet and point.best[0] > -DECISIVE:
            path.pop()
            point.take(point.futility_value, (move,))
            return
        self._worker.count_move()
        deeper = (checks and point.extends) or (point.singular and group == FIRST)
        saving = 0
        if point.reduces and quiet:
            favoured = self._favour(point, path.board, move) + (group == KILLER)
            saving = min(_reduction(depth, tried) - favoured, depth - 2)
        if (guess := point.guess(tried)) is not None:
            plies = depth - 1 + deeper - max(saving, 0)
            score = -(await self._search(path, plies, -guess - 1, -guess))[0]
            point.defer(tried, move, group, score if score <= guess else INFINITY)
            return
        work_before = path.work
        score, rest = await self._score_move(point, path, depth - 1 + deeper, tried, saving)
        path.pop()
        if not path.steps:
            self._ordering.note_effort(move, path.work - work_before)
        point.take(score, (move, *rest))
        if quiet and not point.refuted:
            point.failed.append(move)

    def _favour(self, point: SplitPoint, after: chess.Board, move: PackedMove) -> int:
        """The plies by which a late move is reduced less. In a plain ply it is the chip's rule."""
        if point.depth <= self._plain_depth:
            return int(point.pv_node)
        return PV_NODE_PLIES * point.pv_node + _nears_king(after, move)

    async def _score_move(
        self, point: SplitPoint, path: SearchPath, depth: int, tried: int, saving: int
    ) -> Result:
        """A late move is only expected to be worse, which costs less to show.

        Alpha is read afresh for each search, as a brother may have raised it meanwhile.
        """
        scouts = [depth - saving] if saving > 0 else []
        if tried and self._scouts and point.beta - point.alpha > 1:
            scouts.append(depth)
        for plies in scouts:
            alpha = point.alpha
            score = -(await self._search(path, plies, -alpha - 1, -alpha))[0]
            if score <= alpha:
                return score, ()
        score, line = await self._search(path, depth, -point.beta, -point.alpha)
        return -score, line
