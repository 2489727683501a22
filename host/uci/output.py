"""The lines that the engine sends to a GUI."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import BinaryIO

import chess

from bellrook.host.control.results import Analysis, Score
from bellrook.host.formats.text import printable

from .wdl import chances

ERROR = "error: "
"""Starts an ``info string`` that says what failed."""

STILL_OPENING = "the device is still being opened; until it is, a move may be found without it"
"""An ``info string`` before a ``readyok`` that could wait no longer."""


def _score(score: Score, wdl_of: chess.Board | None) -> str:
    """With a board, the chances follow."""
    text = f"score mate {score.mate}" if score.cp is None else f"score cp {score.cp}"
    return "{} wdl {} {} {}".format(text, *chances(score, wdl_of)) if wdl_of else text


class Output(logging.Handler):
    """Writes whole lines, from any thread. As a handler, it passes the host's notices on.

    ``on_failure`` hears of a line that cannot be written.
    """

    def __init__(self, stream: BinaryIO, on_failure: Callable[[OSError], None]) -> None:
        super().__init__()
        self._stream, self._on_failure, self._writing = stream, on_failure, threading.Lock()

    def send(self, line: str) -> None:
        with self._writing:
            try:
                self._stream.write(f"{printable(line)}\n".encode())
                self._stream.flush()
            except OSError as error:
                self._on_failure(error)

    def tell(self, text: str) -> None:
        self.send(f"info string {text}")

    def error(self, cause: object) -> None:
        self.tell(f"{ERROR}{cause}")

    def emit(self, record: logging.LogRecord) -> None:
        self.tell(f"note: {record.getMessage()}")

    def analysis(self, analysis: Analysis, wdl_of: chess.Board | None = None) -> None:
        speed = int(analysis.nodes / analysis.seconds) if analysis.seconds else 0
        counts = (
            f"nodes {analysis.nodes} nps {speed} hashfull {analysis.hashfull} "
            f"tbhits {analysis.tablebase_hits} time {int(1000 * analysis.seconds)}"
        )
        for rank, line in enumerate(analysis.lines, start=1):
            score, moves = _score(line.score, wdl_of), " ".join(move.uci() for move in line.pv)
            depths = f"depth {line.depth} seldepth {analysis.seldepth}"
            self.send(f"info {depths} multipv {rank} {score} {counts} pv {moves}")

    def current_move(self, depth: int, move: chess.Move, number: int) -> None:
        """The depth comes last, as scripts expect a score in a line that starts with it."""
        self.send(f"info currmove {move} currmovenumber {number} depth {depth}")

    def unsearched(
        self, score: Score, pv: Sequence[chess.Move] = (), wdl_of: chess.Board | None = None
    ) -> None:
        first = "".join(f" pv {move}" for move in pv[:1])
        self.send(f"info depth 0 {_score(score, wdl_of)}{first}")

    def best_move(self, pv: Sequence[chess.Move]) -> None:
        ponder = f" ponder {pv[1]}" if len(pv) > 1 else ""
        self.send(f"bestmove {pv[0] if pv else '0000'}{ponder}")
