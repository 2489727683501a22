"""The top of the tree: a selective principal variation search, whose leaves are the chip's jobs."""

from collections.abc import Callable, Iterable

from bellrook.hdl.encoding import INFINITY, MATE
from bellrook.hdl.techniques import (
    FUTILE_DEPTH,
    REVERSE_FUTILE_DEPTH,
    TRUSTED_CLOCK,
    Technique,
    futility_margin,
    null_depth,
    reduction,
    reverse_futility_margin,
)

from .memory import Memory
from .method import Method
from .ordering import FIRST, KILLER, QUIET
from .table import NOTHING, UNKNOWN, Entry
from .tablebases import DECISIVE, Tablebases
from .walk import NO_MOVE, Code, Walk
from .worker import Result, Worker

SINGULAR_DEPTH = 7
SINGULAR_PLIES = 4
"""The test takes a job for each move, so it needs this depth, and so many plies on the host."""

SINGULAR_MARGIN = 3
"""Centipawns for each ply by which every other move must fall short."""

Moves = Iterable[tuple[Code, int]]


class Tree:
    """Searches from wherever ``walk`` stands. ``tablebases`` are probed if it is set."""

    def __init__(self, walk: Walk, worker: Worker, memory: Memory, method: Method) -> None:
        self._walk, self._board, self._worker = walk, walk.board, worker
        self._table, self._ordering = memory.table, memory.ordering
        self.tablebases: Tablebases | None = None
        self._chip_depth = self._last_extension = 0

        # Looked up once, as a test of a flag is slow.
        on = method.techniques
        self._scouts = Technique.PVS in on
        self._remembers = Technique.TABLE in on
        self._cuts = Technique.TABLE_CUTS in on
        self._passes = Technique.NULL_MOVE in on
        self._reduces = Technique.REDUCTIONS in on
        self._futile_depth = FUTILE_DEPTH * (Technique.FUTILITY in on)
        self._reverse_futile_depth = REVERSE_FUTILE_DEPTH * (Technique.REVERSE_FUTILITY in on)
        self._prunes = self._passes or self._futile_depth or self._reverse_futile_depth
        self._extends_checks = Technique.CHECK_EXTENSION in on
        self._counts_material = Technique.INSUFFICIENT_MATERIAL in on
        self._extends_singular = method.singular_extension

    def start(self, depth: int, chip_depth: int) -> None:
        """Begins a depth. No line is extended beyond twice that."""
        self._chip_depth, self._last_extension = chip_depth, 2 * depth

    def search_root(
        self, moves: Moves, depth: int, alpha: int, beta: int, on_best: Callable[[Result], None]
    ) -> Result:
        """``on_best`` hears of each move that beats ``alpha`` and those before it."""
        return self._try_moves(moves, depth, alpha, beta, on_best=on_best)

    def is_drawn(self) -> bool:
        board = self._board
        bare = self._counts_material and not board.pawns | board.rooks | board.queens
        return self._walk.is_drawn() or (bare and board.is_insufficient_material())

    def _search(self, depth: int, alpha: int, beta: int) -> Result:
        board, key, ply = self._board, self._walk.key, len(self._walk.path)
        if ply - MATE >= beta:  # Even being mated here is too good,
            return ply - MATE, ()
        if MATE - ply - 1 <= alpha:  # or even mating at once too slow.
            return MATE - ply - 1, ()
        if self.is_drawn():
            return 0, ()
        if self.tablebases and (verdict := self.tablebases.score(board, ply)) is not None:
            return verdict, ()

        known = self._table.probe(key, ply) if self._remembers else NOTHING
        trusted = board.halfmove_clock < TRUSTED_CLOCK
        if known.depth >= depth and beta - alpha == 1 and self._cuts and trusted:
            if known.lowest >= beta:
                return known.lowest, ()
            if known.highest <= alpha:
                return known.highest, ()

        static = known.static
        if depth <= self._chip_depth or ply >= self._worker.longest_path:
            score, line = self._worker.search(depth, alpha, beta)
        elif beta - alpha == 1 and abs(beta) < DECISIVE and self._prunes and not board.is_check():
            static = self._worker.static() if static == UNKNOWN else static
            score, line = self._cut_early(depth, beta, static, known) or self._expand(
                depth, alpha, beta, static, known
            )
        else:
            score, line = self._expand(depth, alpha, beta, UNKNOWN, known)

        # A much deeper result is worth more than a fresh bound.
        if self._remembers and (known.depth <= depth + 2 or alpha < score < beta):
            lowest = score if score > alpha and trusted else -INFINITY
            highest = score if score < beta and trusted else INFINITY
            move = line[0] if line else known.move
            self._table.store(key, ply, Entry(depth, lowest, highest, move, static))
        return score, line

    def _cut_early(self, depth: int, beta: int, static: int, known: Entry) -> Result | None:
        """A position that is too good needs no move: reverse futility, and then the null move."""
        if static < beta or known.highest < beta:
            return None
        if depth <= self._reverse_futile_depth and static - reverse_futility_margin(depth) >= beta:
            return static - reverse_futility_margin(depth), ()
        board, walk = self._board, self._walk
        # With only pawns, having to move is often the whole trouble.
        has_pieces = board.occupied_co[board.turn] & ~(board.pawns | board.kings)
        if not (self._passes and has_pieces) or walk.just_passed():
            return None
        self._worker.count_move()
        walk.push(NO_MOVE)
        score = -self._search(null_depth(depth), -beta, 1 - beta)[0]
        walk.pop()
        if score < beta:
            return None
        return score if score < DECISIVE else beta, ()  # A win that needs a pass is no win.

    def _expand(self, depth: int, alpha: int, beta: int, static: int, known: Entry) -> Result:
        board, ply = self._board, len(self._walk.path)
        singular = False
        if self._may_be_singular(depth, known):
            bar = known.lowest - SINGULAR_MARGIN * depth
            moves = self._ordering.moves(board, ply, known.move)
            others = (other for other in moves if other[1] != FIRST)
            singular = self._try_moves(others, (depth - 1) // 2, bar - 1, bar, static)[0] < bar
            if not singular and bar >= beta and beta - alpha == 1:
                return bar, ()  # Two moves are good enough, so one of them should hold.
        moves = self._ordering.moves(board, ply, known.move)
        score, line = self._try_moves(moves, depth, alpha, beta, static, singular=singular)
        if score == -INFINITY:
            return ply - MATE if board.is_check() else 0, ()
        return score, line

    def _may_be_singular(self, depth: int, known: Entry) -> bool:
        return (
            self._extends_singular
            and depth >= max(SINGULAR_DEPTH, self._chip_depth + SINGULAR_PLIES)
            and known.move != NO_MOVE
            and known.depth >= depth - 3
            and abs(known.lowest) < DECISIVE
            and len(self._walk.path) < self._last_extension
        )

    def _try_moves(
        self,
        moves: Moves,
        depth: int,
        alpha: int,
        beta: int,
        static: int = UNKNOWN,
        *,
        singular: bool = False,
        on_best: Callable[[Result], None] | None = None,
    ) -> Result:
        """Scores ``-INFINITY`` if there are no moves. Without a ``static`` score none is futile."""
        board, walk, ply = self._board, self._walk, len(self._walk.path)
        hope = static + futility_margin(depth)
        futile = static != UNKNOWN and depth <= self._futile_depth and hope <= alpha
        reduces = self._reduces and not board.is_check()
        extends = self._extends_checks and ply < self._last_extension
        principal = beta - alpha > 1

        best: Result = -INFINITY, ()
        failed: list[Code] = []
        for tried, (move, group) in enumerate(moves):
            walk.push(move)
            checks = board.is_check()
            quiet = group in (QUIET, KILLER) and not checks
            if futile and quiet and best[0] > -DECISIVE:
                walk.pop()
                best = max(best[0], hope), ()
                continue
            self._worker.count_move()
            deeper = (checks and extends) or (singular and group == FIRST)
            saving = 0
            if reduces and quiet:
                saving = min(reduction(depth, tried) - principal - (group == KILLER), depth - 2)
            score, rest = self._search_move(depth - 1 + deeper, alpha, beta, tried, saving)
            walk.pop()

            if score > alpha:
                alpha, best = score, (score, (move, *rest))
                if on_best:
                    on_best(best)
                if score >= beta:
                    self._ordering.reward(board, ply, depth, move, failed)
                    break
            elif score > best[0]:
                best = score, ()
            if quiet:
                failed.append(move)
        return best

    def _search_move(self, depth: int, alpha: int, beta: int, tried: int, saving: int) -> Result:
        """Scores the move just made. A late one is only expected to be worse, which costs less."""
        if saving > 0 and (score := -self._search(depth - saving, -alpha - 1, -alpha)[0]) <= alpha:
            return score, ()
        if tried and self._scouts and beta - alpha > 1:
            score = -self._search(depth, -alpha - 1, -alpha)[0]
            if score <= alpha:
                return score, ()
        score, line = self._search(depth, -beta, -alpha)
        return -score, line
