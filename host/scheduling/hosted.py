"""Searches on the host, for a chip that only finds moves and scores positions."""

import math
from collections.abc import Generator, Iterable
from dataclasses import replace

import chess

from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.jobs import Job, Outcome
from bellrook.hdl.protocol.layouts import Kind, Status, Subtree
from bellrook.hdl.protocol.packing import unpack
from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.host.devices.device import POLL_S, Device
from bellrook.host.devices.queued import QueuedDevice
from bellrook.host.devices.translate import board_of, move_in
from bellrook.host.tables.packed_move import packed

from .counting import list_moves
from .path import SearchPath

HOSTED = "only finds moves and scores positions, so the host does the searching, and slowly"

MOST_REMEMBERED = 100_000
"""Positions whose moves or score are kept, as asking again would take a round trip."""


class HostedSearch(QueuedDevice[Generator[None, None, Outcome]]):
    """Carries out a ``SEARCH`` with the ``chip``'s moves and scores, and passes other jobs on.

    It is plain alpha-beta with quiescence, and so gives the score that a core would with every
    technique off. Its outcome has the cycles of all the jobs that it took.
    """

    def __init__(self, chip: Device) -> None:
        super().__init__()
        self._chip, self.name, self.info = chip, chip.name, replace(chip.info, cores=1)
        self.counts_cycles, self.projected = chip.counts_cycles, chip.projected
        self._root = chess.Board()
        self._moves: dict[int, list[chess.Move]] = {}
        self._scores: dict[int, int] = {}
        self._positions = self._cycles = 0

    def now_s(self) -> float:
        return self._chip.now_s()

    def resume(self) -> None:
        self._chip.resume()

    def submit(self, job: Job) -> int:
        ticket = next(self._tickets)
        self._queue[ticket] = (self._search if job.kind is Kind.SEARCH else self._pass)(job, ticket)
        return ticket

    def collect(self, timeout_s: float = math.inf) -> dict[int, Outcome]:
        deadline_s = self.now_s() + timeout_s
        for ticket, work in self._queue.items():
            try:
                next(work)
                while self.now_s() < deadline_s:
                    next(work)
                return {}
            except StopIteration as end:
                self._retire(ticket)
                # Work that an error has cut short has no outcome of its own.
                return {ticket: end.value or Outcome(Status.STOPPED, 0, None, 0, 0)}
        return {}

    def abandon(self) -> None:
        self._queue.clear()
        self._chip.abandon()

    def close(self) -> None:
        super().close()
        self._chip.close()

    def _pass(self, job: Job, ticket: int) -> Generator[None, None, Outcome]:
        if job.kind is Kind.SETUP:
            self._root = board_of(job)
        elif job.kind is Kind.PLAY:
            for step in job.records:
                self._root.push(move_in(step))
        elif job.kind is Kind.WRITE:
            self._scores.clear()
            self._moves.clear()
        sent = self._chip.submit(job)
        while sent not in (outcomes := self._chip.collect(POLL_S)):
            yield
            if ticket in self._cancelled:
                self._chip.cancel(sent)
        return outcomes[sent]

    def _search(self, job: Job, ticket: int) -> Generator[None, None, Outcome]:
        path, budget = SearchPath(self._root), jobs.budget_of(job) or math.inf
        for step in job.records:
            path.push(packed(move_in(step)))
        alpha, beta = (unpack(Subtree, job.arguments, name) for name in ("alpha", "beta"))
        self._positions = self._cycles = 0
        search = self._alpha_beta(path, jobs.depth_of(job), alpha, beta)
        try:
            while True:
                next(search)
                if ticket in self._cancelled or self._positions == budget:
                    return Outcome(Status.STOPPED, 0, None, self._positions, self._cycles)
                self._positions += 1
                yield
        except StopIteration as end:
            score, best = end.value
        move = None
        if best:
            placed = best.promotion or path.board.piece_type_at(best.from_square) or 0
            move = best.from_square, best.to_square, placed
        return Outcome(Status.DONE, score, move, self._positions, self._cycles)

    def _alpha_beta(
        self, path: SearchPath, depth: int, alpha: int, beta: int
    ) -> Generator[None, None, tuple[int, chess.Move | None]]:
        """Fail-soft. It yields before each move that it makes."""
        board, ply = path.board, len(path.steps)
        if path.is_drawn():
            return 0, None
        if ply >= min(self.info.records, self.info.stack_plies - 2):
            return self._score(path), None
        best, best_move = -INFINITY, None
        if depth <= 0 and not board.is_check():
            if (best := self._score(path)) >= beta:
                return best, None
            moves = [move for move in self._moves_of(path) if _is_noisy(board, move)]
        elif not (moves := self._moves_of(path)):
            return ply - MATE if board.is_check() else 0, None
        for move in moves:
            yield
            path.push(packed(move))
            score = -(yield from self._alpha_beta(path, depth - 1, -beta, -max(alpha, best)))[0]
            path.pop()
            if score > best:
                best, best_move = score, move
                if best >= beta:
                    break
        if best_move and depth > 0 and best > alpha:  # The next depth tries it first.
            self._moves[path.key] = [best_move, *(move for move in moves if move != best_move)]
        return best, best_move

    def _score(self, path: SearchPath) -> int:
        if path.key not in self._scores:
            _make_room(self._scores)
            [outcome] = self._run_all([jobs.evaluate(path.steps, 0)])
            self._scores[path.key] = outcome.score
        return self._scores[path.key]

    def _moves_of(self, path: SearchPath) -> list[chess.Move]:
        if path.key not in self._moves:
            _make_room(self._moves)
            moves = list_moves(self._run_all, path.board, path.steps)
            self._moves[path.key] = sorted(moves, key=lambda move: _mvv_lva(path.board, move))
        return self._moves[path.key]

    def _run_all(self, todo: Iterable[Job]) -> list[Outcome]:
        outcomes = self._chip.run_all(todo)
        self._cycles += sum(outcome.cycles or 0 for outcome in outcomes)
        return outcomes


def _make_room(known: dict[int, int] | dict[int, list[chess.Move]]) -> None:
    if len(known) >= MOST_REMEMBERED:
        known.clear()


def _is_noisy(board: chess.Board, move: chess.Move) -> bool:
    return move.promotion == chess.QUEEN if move.promotion else board.is_capture(move)


def _mvv_lva(board: chess.Board, move: chess.Move) -> tuple[int, int, int]:
    """The richest victim first, and then the cheapest aggressor."""
    victim, aggressor = (board.piece_type_at(at) or 0 for at in (move.to_square, move.from_square))
    return -victim - (move.promotion or 0), aggressor, packed(move)
