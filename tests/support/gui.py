"""The real UCI process, on raw pipes."""

import queue
import re
import subprocess
import threading
from contextlib import suppress

import chess

from bellrook.host.uci.output import STILL_OPENING
from commands import PROGRAM

ENGINE = f"{PROGRAM}-uci"
WAIT_S = 240
"""Long enough for a first build on a busy machine."""

PROTOCOL = re.compile(r"(id|option|info|bestmove) .*\n|uciok\n|readyok\n")
ENDED = "the process ended"


class Gui:
    def __init__(self, *arguments, program=(ENGINE,), **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*program, *arguments], **pipes, **options)
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line.decode())
        self._lines.put(ENDED)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdout.close()
        with suppress(BrokenPipeError):
            self.process.stdin.close()

    def send(self, *lines):
        """In one write."""
        text = "".join(f"{line}\n" for line in lines)
        self.process.stdin.write(text.encode(errors="surrogateescape"))
        self.process.stdin.flush()

    def until(self, start, plain=False):
        """The lines up to the first that has this start. Only ``plain`` ones may not be UCI."""
        lines = []
        while not lines or not lines[-1].startswith(start):
            line = self._lines.get(timeout=WAIT_S)
            assert (plain and line != ENDED) or PROTOCOL.fullmatch(line), (line, lines)
            lines.append(line.rstrip("\n"))
        return lines

    def ready(self, *lines):
        """What is said until the device is open, as one text."""
        self.send(*lines, "isready")
        said = self.until("readyok")[:-1]
        while said[-1:] == [f"info string {STILL_OPENING}"]:
            self.send("isready")
            said[-1:] = self.until("readyok")[:-1] or [""]
        return "\n".join(said).strip()

    def report(self, *lines):
        """The lines before ``readyok``, which waits for a report."""
        self.send(*lines, "isready")
        return self.until("readyok", plain=True)[:-1]

    def ask(self, *lines):
        if lines:
            self.send(*lines)
        return Answer(self.until("bestmove"))


class Answer:
    def __init__(self, lines):
        self.move = lines[-1].split()[1]
        self.text = "\n".join(lines)
        self.infos = [line for line in lines if line.startswith("info depth")]

    def is_legal(self, board=None):
        """And announced by the last ``info`` line, with a score."""
        legal = (board or chess.Board()).is_legal(chess.Move.from_uci(self.move))
        return legal and re.search(rf" score (cp|mate) -?\d+ .*pv {self.move}", self.infos[-1])
