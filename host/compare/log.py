"""A run's log, from which it goes on. docs/strength.md describes the format."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, BinaryIO

import chess

from bellrook.hdl.errors import ChipError
from bellrook.hdl.toolchain.fingerprint import digest
from bellrook.host.formats.files import Output, is_stored

from .arena import Lineup, Played
from .experiment import Experiment
from .outsiders import Outsider, version

FORMAT, VERSION = "bellrook_compare", 1

LONGEST_LINE = 1 << 16

CURE = "name another log, or give --force to start this one afresh"

_START = json.dumps({FORMAT: VERSION}).encode().removesuffix(b"}")
"""The start of every log's first line."""


def run_settings(
    experiment: Experiment, lineup: Lineup, book: Sequence[chess.Board], opponent: str
) -> dict[str, Any]:
    """All that decides a run's games. How many are played, and where, is not among it."""
    ours, theirs, base = lineup.ours, lineup.theirs, experiment.base
    return {
        "limit": ours.budget,
        "opponent_limit": theirs.budget,
        "host": ours.has_host,
        "preset": ours.preset.name,
        "neurons": ours.preset.neurons if ours.preset.has_network else 0,
        "chip": digest(ours.preset),
        "weights": ours.weights and digest(*ours.weights.uploads()),
        "without": base.without,
        "driver": base.driver,
        **asdict(base.constants),
        **experiment.design(),
        "openings": digest(*(board.fen() for board in book)) if book else None,
        "chess960": lineup.chess960,
        "seed": lineup.seed,
        "command": theirs.program.command if isinstance(theirs, Outsider) else None,
        "opponent": opponent,
        "version": version(),
    }


class Log:
    """Reads the file, if there is one, and refuses any but a log. Only ``resume`` changes it."""

    def __init__(self, output: Output) -> None:
        self._output, self._path = output, output.path
        self._settings: dict[str, Any] | None = None
        self._points: dict[int, list[float]] = {}
        self._torn_at: int | None = None
        if is_stored(self._path) and not output.replaces:
            try:
                with self._path.open("rb") as file:
                    self._read(file)
            except OSError as error:
                raise ChipError(f"cannot read {self._path} ({error.strerror}); {CURE}") from None

    def _read(self, file: BinaryIO) -> None:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 1):
            is_torn = not line.endswith(b"\n") and len(line) < LONGEST_LINE
            if is_torn and (self._settings is not None or _START.startswith(line[: len(_START)])):
                self._torn_at = file.tell() - len(line)
            elif self._settings is None:
                self._read_header(line)
            elif line.strip():
                self._read_pair(number, line)

    def _read_header(self, line: bytes) -> None:
        try:
            header = json.loads(line)
            if header[FORMAT] != VERSION:
                raise ChipError(f"{self._path} is the log of a later Bellrook; {CURE}")
            self._settings = dict(header["settings"])
        except (ValueError, TypeError, KeyError, RecursionError):
            raise ChipError(f"{self._path} is no log of `bellrook compare`; {CURE}") from None

    def _read_pair(self, number: int, line: bytes) -> None:
        """Two runs at once write each pair twice, and the first counts."""
        try:
            played = Played(**json.loads(line))
            if not (len(played.points) == 2 and set(played.points) <= {0, 0.5, 1}):
                raise ValueError
            self._points.setdefault(played.number, played.points)
        except (ValueError, TypeError, RecursionError):
            raise ChipError(
                f"line {number} of {self._path} is damaged; delete that line, or {CURE}"
            ) from None

    def resume(self, settings: Mapping[str, Any]) -> list[list[float]]:
        """The points of the pairs that were played, up to the first that is missing."""
        if self._settings is not None:
            self._require_same(self._settings, json.loads(json.dumps(settings)))
        if self._torn_at is not None:
            os.truncate(self._path, self._torn_at)
        if self._settings is None:
            self._append({FORMAT: VERSION, "settings": settings})
        pairs: list[list[float]] = []
        while len(pairs) in self._points:
            pairs.append(self._points[len(pairs)])
        return pairs

    def _require_same(self, logged: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        for key in {**logged, **now}:
            if logged.get(key) != now.get(key):
                was, is_now = json.dumps(logged.get(key)), json.dumps(now.get(key))
                raise ChipError(
                    f"{self._path} has games of other settings ({key} was {was}, and is now "
                    f"{is_now}); {CURE}"
                )

    def add(self, played: Played) -> None:
        self._append(played._asdict())

    def _append(self, entry: Mapping[str, Any]) -> None:
        self._output.append(json.dumps(entry).encode() + b"\n")
