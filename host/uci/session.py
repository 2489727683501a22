"""A UCI session.

One thread reads the GUI's lines and never waits for anything else, so that ``stop`` and ``quit``
are always heard. Another takes the work that needs the device, in the order in which it came.
"""

import os
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from importlib import metadata
from queue import SimpleQueue

import chess

from bellrook.hdl.errors import ChipError
from bellrook.host.control.limits import Control
from bellrook.host.formats.book import check_book

from .commands import Go, PositionReader, read_depth, read_go, read_option, split_command
from .device import OPENING_S, Connection
from .lag import Lag
from .options import CLEAR_HASH, Options
from .output import STILL_OPENING, Output
from .reports import BENCH_DEPTH, Report, draw
from .search import REFUSED, Request

QUIT_WAIT_S = 0.7

BRIEF_PERFT = 5
"""One that is any deeper may take hours."""


class Session:
    def __init__(
        self, defaults: Options, connection: Connection, output: Output, bench_fens: Sequence[str]
    ) -> None:
        self._connection, self._output, self._bench_fens = connection, output, bench_fens
        self._options = self._defaults = defaults
        self._positions = PositionReader()
        self._lag = Lag()
        self._board: chess.Board | None = chess.Board()
        self._requests: list[Request] = []  # Those that have no bestmove yet.
        self._reports: list[Report] = []  # Those that are not done.
        self._tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._quitting = False

    def run(self, lines: Iterable[str]) -> None:
        """Until ``quit``, or the end of the lines."""
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        try:
            for command, rest in map(split_command, lines):
                if command == "quit":
                    break
                try:
                    self._obey(command, rest)
                except ChipError as error:
                    self._output.error(error)
            self._finish_reports()
        finally:
            self._quitting = True
            self._stop()
            self._tasks.put(None)
            worker.join(QUIT_WAIT_S)

    def _finish_reports(self) -> None:
        """A script sends its commands and ``quit`` together, and still expects the answers."""
        reports = self._reports.copy()
        self._stop(sparing=[report for report in reports if report.brief])
        for report in reports:
            if not report.stop.is_set():
                report.done.wait()

    def _work(self) -> None:
        try:
            while task := self._tasks.get():
                task()
            self._connection.close()
        except BaseException:  # A bug. Without this thread, the GUI would wait for ever.
            traceback.print_exc()
            os._exit(1)

    def _obey(self, command: str, rest: str) -> None:
        match command:
            case "uci":
                self._introduce()
            case "isready":
                self._answer_ready()
            case "setoption":
                self._set_option(*read_option(rest))
            case "ucinewgame":
                self._tasks.put(self._connection.new_game)
            case "position":
                self._board = None  # If this one is refused, the last must not be played from.
                self._board = self._positions.read(rest, self._options.chess960)
            case "go":
                self._go(read_go(rest))
            case "stop":
                self._stop()
            case "ponderhit":
                for request in self._requests.copy():
                    request.control.ponderhit()
            case "d":
                self._draw(self._position())
            case "eval":
                board = self._position()
                self._report(Report("eval", lambda to: to.evaluate(board), self._options))
            case "bench":
                self._bench(read_depth("bench", rest) if rest else BENCH_DEPTH)

    def _introduce(self) -> None:
        self._output.send(f"id name Bellrook {metadata.version('bellrook')}")
        self._output.send("id author the Bellrook authors")
        for line in self._defaults.declarations():
            self._output.send(line)
        self._output.send("uciok")

    def _answer_ready(self) -> None:
        options = self._options

        def open_and_answer() -> None:
            deadline_s = time.monotonic() + OPENING_S

            def cannot_wait() -> bool:
                return self._quitting or bool(self._requests) or time.monotonic() >= deadline_s

            try:
                if not self._connection.engine(options, cannot_wait) and not self._requests:
                    self._output.tell(STILL_OPENING)
            except ChipError as error:
                self._output.error(error)
            self._output.send("readyok")

        if self._is_searching():
            self._output.send("readyok")
        else:
            self._tasks.put(open_and_answer)

    def _is_searching(self) -> bool:
        return not all(request.control.stop.is_set() for request in self._requests.copy())

    def _set_option(self, name: str, text: str) -> None:
        if name.lower() == CLEAR_HASH.lower():
            self._tasks.put(self._connection.new_game)
            return
        options = self._options.changed(name, text)
        if not options.device:
            options = options.changed("Device", self._defaults.device)
        self._options = options
        match name.lower():
            case "device":
                self._tasks.put(lambda: self._connection.choose(options))
            case "bookfile" if options.book_file:
                try:
                    check_book(options.book_file)
                except ChipError:
                    self._options = options.changed("BookFile", "")
                    raise

    def _go(self, go: Go) -> None:
        if go.perft is not None:
            self._perft(self._position(), read_depth("go perft", go.perft))
            return
        control = Control(pondering="ponder" in go.flags)
        request = Request(self._board, go, self._options, control, self._output, self._lag)

        def search() -> None:
            line = request.answer(self._connection)
            self._requests.remove(request)
            self._output.best_move(line)

        self._make_way()
        self._requests.append(request)
        self._tasks.put(search)

    def _make_way(self) -> None:
        """Stops the searches that would never end by themselves."""
        for request in self._requests.copy():
            if request.open_ended or not request.go.numbers:
                request.control.stop.set()

    def _stop(self, sparing: Sequence[Report] = ()) -> None:
        for request in self._requests.copy():
            request.control.stop.set()
        for report in self._reports.copy():
            if report not in sparing:
                report.stop.set()

    def _position(self) -> chess.Board:
        if self._board is None:
            raise ChipError(f"{REFUSED}; send another")
        return self._board

    def _draw(self, board: chess.Board) -> None:
        """It needs no device, so it waits only to keep its place among the reports."""
        if self._reports:
            self._tasks.put(lambda: draw(board, self._output.send))
        else:
            draw(board, self._output.send)

    def _perft(self, board: chess.Board, depth: int) -> None:
        brief = depth <= BRIEF_PERFT
        self._report(Report("go perft", lambda to: to.perft(board, depth), self._options, brief))

    def _bench(self, depth: int) -> None:
        """No option but the device applies, so that the count is always the same."""
        fens, plain = self._bench_fens, Options(device=self._options.device)
        self._report(Report("bench", lambda to: to.bench(fens, depth), plain, depth <= BENCH_DEPTH))

    def _report(self, report: Report) -> None:
        def write() -> None:
            report.deliver(self._connection, self._output)
            self._reports.remove(report)
            report.done.set()

        self._make_way()
        self._reports.append(report)
        self._tasks.put(write)
