"""One ``go``, from the command to the move."""

import logging
import math
import time
from dataclasses import dataclass, field, replace

import chess

from bellrook.hdl.errors import ChipError
from bellrook.host.control.limits import Clock, Control, Limits
from bellrook.host.control.results import Analysis, Score
from bellrook.host.drivers.handicap import luck_at
from bellrook.host.drivers.search import DeviceLostError
from bellrook.host.engine import Engine
from bellrook.host.formats.book import book_move

from .commands import Go
from .device import POLL_S, Connection
from .lag import Lag
from .options import Options
from .output import Output
from .stopgap import stopgap_move

log = logging.getLogger("bellrook")

BOOK_DEPTH = 2
"""A book move is searched this deep, for a score and a reply to ponder on."""

QUIET_S = 1.0
"""The protocol asks that a search show its current move only after this long."""

CLOCK_SHARE = 0.1
"""A move may take this part of the clock while the device is not open."""

STOPGAP_S = 0.25
"""The longest that the host looks for a move alone."""

STOPGAP = "the device is not open, so the host found this move alone, by a brief count of material"

REFUSED = "the position was refused"

Line = tuple[chess.Move, ...]


@dataclass(eq=False)
class Request:
    """``board`` is None if the position was refused."""

    board: chess.Board | None
    go: Go
    options: Options
    control: Control
    output: Output
    lag: Lag
    received_s: float = field(default_factory=time.monotonic)

    @property
    def open_ended(self) -> bool:
        """The protocol forbids a ``bestmove`` while this holds."""
        held = "infinite" in self.go.flags or self.control.pondering
        return held and not self.control.stop.is_set()

    @property
    def _wdl_of(self) -> chess.Board | None:
        return self.board if self.options.show_wdl else None

    def answer(self, connection: Connection) -> Line:
        """The line whose first move is to be played, once that may be sent."""
        line: Line = ()
        if self.board is None:
            self.output.error(f"{REFUSED}, so there is no move; send another")
        elif not any(self.board.legal_moves):
            score = Score(mate=0) if self.board.is_check() else Score(cp=0)
            self.output.unsearched(score, wdl_of=self._wdl_of)
        else:
            try:
                line = self._choose_on_clock(self.board, connection)
            except ChipError as error:
                self.output.error(error)
                connection.close()
        while self.open_ended:
            self.control.stop.wait(POLL_S)
        return line

    def _spent_s(self) -> float:
        """Time runs from ``go``, or from ``ponderhit``."""
        since_s = self.control.hit_s or self.received_s
        return 0.0 if self.control.pondering else time.monotonic() - since_s

    def _clock(self, board: chess.Board) -> Clock | None:
        """As it stands now."""
        clock = self.go.clock(board.turn, self.options.overhead_ms / 1000, self._spent_s())
        return clock and replace(clock, lag_s=self.lag.worst_s)

    def _choose_on_clock(self, board: chess.Board, connection: Connection) -> Line:
        if given := self.go.clock(board.turn, overhead_s=0.0):
            self.lag.asked(board.ply(), given)
        line = self._choose(board, connection)
        if (left := self._clock(board)) and not self.control.pondering:
            self.lag.moved(board.ply(), left)
        return line

    def _choose(self, board: chess.Board, connection: Connection) -> Line:
        root_moves = self.go.root_moves(board)
        from_book = None if root_moves else self._book_move(board)
        if from_book:
            root_moves = [from_book]
        allowed_s, spent_s = self._allowed_without_device_s(board), self._spent_s()
        if engine := self._await_engine(connection, allowed_s / 2, bool(self._clock(board))):
            # An ordinary start is not charged to ``movetime``, which a script may send at once.
            waited_s = self._spent_s() - spent_s if connection.is_overdue else 0.0
            limits = self.go.limits(engine.info, self._clock(board), waited_s)
            limits = replace(limits, depth=BOOK_DEPTH) if from_book else limits
            return self._search(engine, board, root_moves, limits, connection)
        log.warning(STOPGAP)
        time_s = min(allowed_s / 4, STOPGAP_S)
        move, score = stopgap_move(board, root_moves or board.legal_moves, time_s)
        self.output.unsearched(score, [move], self._wdl_of)
        return (move,)

    def _allowed_without_device_s(self, board: chess.Board) -> float:
        clock = self.go.clock(board.turn, overhead_s=0.0)
        move_time_s = self.go.move_time_s()
        return min(
            CLOCK_SHARE * clock.remaining_s if clock else math.inf,
            math.inf if move_time_s is None else move_time_s,
        )

    def _await_engine(self, connection: Connection, wait_s: float, on_clock: bool) -> Engine | None:
        """None if a move must be made without it. Only a clock cuts an ordinary start short."""
        was_in_use = connection.in_use

        def cannot_wait() -> bool:
            is_late = not self.control.pondering and self._spent_s() >= wait_s
            return (is_late and (on_clock or connection.is_overdue)) or self.control.stop.is_set()

        try:
            return connection.engine(self.options, cannot_wait)
        except ChipError as error:
            if not was_in_use:
                raise
            self.output.error(error)  # One move is worth making, as the board may yet come back.
            return None

    def _book_move(self, board: chess.Board) -> chess.Move | None:
        options = self.options
        analysing = "infinite" in self.go.flags or "mate" in self.go.numbers or options.multipv > 1
        if analysing or not options.own_book or not options.book_file:
            return None
        try:
            move = book_move(options.book_file, board, luck_at(board, options.seed or None))
        except ChipError as error:
            log.warning(error)
            return None
        if move:
            self.output.tell("book move")
        return move

    def _search(
        self,
        engine: Engine,
        board: chess.Board,
        root_moves: list[chess.Move] | None,
        limits: Limits,
        connection: Connection,
    ) -> Line:
        shown: Analysis | None = None

        def show(analysis: Analysis) -> None:
            nonlocal shown
            if analysis != shown:
                self.output.analysis(analysis, self._wdl_of)
            shown = analysis

        try:
            analysis = engine.search(
                board,
                limits,
                control=self.control,
                multipv=self.options.multipv,
                root_moves=root_moves,
                on_depth=show,
                on_move=self._show_move,
                options=self.options.search_options(),
            )
        except DeviceLostError as error:
            self.output.error(error)
            self.output.tell("playing the best move found before the device failed")
            connection.close()
            analysis = error.analysis
        show(analysis)
        return analysis.pv

    def _show_move(self, depth: int, move: chess.Move, number: int) -> None:
        if time.monotonic() - self.received_s >= QUIET_S:
            self.output.current_move(depth, move, number)
