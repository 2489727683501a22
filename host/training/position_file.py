"""The files in which ``tune`` and ``train`` keep positions. docs/evaluation.md specifies them."""

import bisect
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from bellrook.hdl.errors import ChipError
from bellrook.hdl.progress import Progress
from bellrook.hdl.spec.techniques import SEARCH_VERSION
from bellrook.hdl.toolchain.cache import cache_root, locked
from bellrook.hdl.toolchain.fingerprint import digest
from bellrook.hdl.weights.weights import Weights
from bellrook.host.formats.files import write_whole
from bellrook.host.formats.text import quoted
from bellrook.host.formats.weight_files import weights_digest
from bellrook.sim.jit import popcount

from .compiling import bits, compiled
from .games import SELF_PLAY_NAME, Labeller

Samples = Any

SAMPLE = np.dtype(
    [("bitboards", "<u8", 7), ("game", "<u4"), ("score", "<i2"), ("black", "u1"), ("result", "i1")]
)
LONGEST_HEADER = 1 << 16
DIGESTED_AT_ONCE = 1 << 14


@dataclass(frozen=True)
class Format:
    """A ``command`` knows its files by the header's ``key``. No score there passes ``most_cp``."""

    command: str
    key: str
    version: int
    most_cp: int

    def header(self, labeller: Labeller, seed: int, playing: Weights | None = None) -> bytes:
        """``playing`` are the weights that play the games, unless the labeller plays them."""
        facts = {"labeller": labeller.name, "depth": labeller.depth, "seed": seed}
        if playing:
            facts["weights"] = weights_digest(playing)
        return json.dumps({self.key: self.version, **facts}).encode() + b"\n"

    def check_header(self, found: bytes, header: bytes) -> None:
        try:
            facts = json.loads(found if found.endswith(b"\n") else b"")
            version = facts[self.key]
        except (ValueError, TypeError, KeyError, RecursionError):
            raise ChipError(f"it is no file of `bellrook {self.command}`") from None
        if version != self.version:
            raise ChipError(
                f"its format is {quoted(str(version))}, but this Bellrook reads {self.version}"
            )
        wanted = json.loads(header)
        if "weights" in wanted and "weights" not in facts:  # Then any will do, for self-play too.
            del wanted["weights"]
            if all(str(at.get("labeller")).startswith(SELF_PLAY_NAME) for at in (facts, wanted)):
                del wanted["labeller"]
        for name, value in wanted.items():
            if facts.get(name) != value:
                there, here = quoted(str(facts.get(name))), quoted(str(value))
                raise ChipError(f"it was made with the {name} {there}, not {here}")


def cached_path(header: bytes, labeller: Labeller) -> Path:
    """Its name also covers what a header leaves out, so that a user's file outlives an upgrade."""
    return cache_root() / f"positions-{digest(header, labeller.program, SEARCH_VERSION)}.bin"


def stored_depth(path: Path | None) -> int | None:
    """That of the labels in a file, if there is one to go on with."""
    with suppress(OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
        if path and path.is_file():
            with path.open("rb") as file:
                return int(json.loads(file.readline(LONGEST_HEADER))["depth"])
    return None


@compiled
def _sound_run(samples: Samples, most_cp: int) -> int:
    """How many come before a damaged one. Compiled code trusts them, and needs both kings."""
    for at in range(len(samples)):
        sample, occupied, twice = samples[at], 0, 0
        for kind in range(6):
            pieces = bits(sample.bitboards[kind])
            twice, occupied = twice | occupied & pieces, occupied | pieces
        own = bits(sample.bitboards[6])
        sound = not twice and not own & ~occupied and sample.black <= 1
        sound &= popcount(pieces & own) == popcount(pieces & ~own) == 1
        sound &= abs(bits(sample.score)) <= most_cp and -1 <= sample.result <= 1
        if not sound or (at and sample.game < samples[at - 1].game):
            return at
    return len(samples)


class PositionFile:
    """Its length is that of the samples that are whole. A new file is given its ``header``."""

    def __init__(self, path: Path, file: BinaryIO, kind: Format, header: bytes) -> None:
        self._path, self._file, self._most_cp = path, file, kind.most_cp
        file.seek(0)
        if not (found := file.readline(LONGEST_HEADER)):
            write_whole(file.fileno(), found := header)
        try:
            kind.check_header(found, header)
        except ChipError as error:
            raise self._unusable(str(error)) from None
        self.header = found

    def _unusable(self, reason: str) -> ChipError:
        return ChipError(f"cannot use {self._path}: {reason}; give --data another file")

    def _offset(self, index: int) -> int:
        return len(self.header) + index * SAMPLE.itemsize

    def __len__(self) -> int:
        return (os.fstat(self._file.fileno()).st_size - len(self.header)) // SAMPLE.itemsize

    def read(self, start: int, end: int) -> Samples:
        self._file.seek(self._offset(start))
        samples = np.frombuffer(self._file.read((end - start) * SAMPLE.itemsize), SAMPLE)
        if (sound := _sound_run(samples, self._most_cp)) < len(samples):
            raise self._unusable(f"it is damaged at position {start + sound + 1:,}")
        return samples

    def digest(self, count: int) -> str:
        """Of the header and the first ``count`` positions."""
        state = sha256(self.header)
        for start in range(0, count, DIGESTED_AT_ONCE):
            state.update(self.read(start, min(start + DIGESTED_AT_ONCE, count)))
        return state.hexdigest()

    def _game_at(self, index: int) -> int:
        return int(self.read(index, index + 1)["game"][0])

    def fill(
        self,
        wanted: int,
        games_from: Callable[[int], Iterator[Samples]],
        on_count: Callable[[int], None],
    ) -> None:
        """Adds game after game, until there are so many positions."""
        if (have := len(self)) >= wanted:
            return
        self._file.truncate(self._offset(have))
        last = self._game_at(have - 1) if have else 0
        begun = self.read(bisect.bisect_left(range(have), last, key=self._game_at), have)
        games = games_from(last)
        # The last game may have been cut short, so it is played again for the rest of it. If
        # another version of Bellrook played it otherwise, it stays as it is.
        again = next(games)
        rest = again[len(begun) :] if np.array_equal(again[: len(begun)], begun) else again[:0]
        for samples in chain([rest], games):
            write_whole(self._file.fileno(), samples.tobytes())
            if (have := have + len(samples)) >= wanted:
                return
            on_count(have)


@contextmanager
def open_positions(
    path: Path, kind: Format, header: bytes, progress: Progress
) -> Iterator[PositionFile]:
    """No other process can use the file meanwhile."""
    if path.exists() and not path.is_file():
        raise ChipError(f"{path} is no plain file; give --data a file's name")
    try:
        with (
            locked(f"positions-{digest(str(path.resolve()))}", progress),
            path.open("a+b") as file,
        ):
            yield PositionFile(path, file, kind, header)
    except OSError as error:
        raise ChipError(f"cannot use {path} ({error.strerror}); give --data another file") from None
