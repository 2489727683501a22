"""The memory behind the shared table of the simulator and the twin, and its timing."""

import ctypes
import math
import mmap
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import Preset
from bellrook.hdl.spec.sizes import MOST_SHARED_BITS

WORD_BYTES = 8
MOST_MEGABYTES = 1 << 20
ROW_OPENS_S, USUAL_HZ = 21e-9, 60_000_000


@dataclass(frozen=True)
class MemoryTiming:
    """In cycles.

    latency
        From the chip's request to the reply, if the memory is idle.
    access
        For which a read or a write keeps the memory from others, on average.
    wipe
        For each word, when the table is forgotten.
    """

    latency: int
    access: int
    wipe: float

    @classmethod
    def of(cls, preset: Preset, clock_hz: int = 0) -> Self:
        """Block RAM, or else the ULX3S's SDRAM. With no clock, that is as slow as at 60 MHz."""
        if not preset.external_memory:
            return cls(latency=1, access=1, wipe=1)
        opening = math.ceil(ROW_OPENS_S * (clock_hz or USUAL_HZ))
        return cls(latency=6 + opening, access=4 + opening, wipe=4.1 / 32)


class Memory:
    """``2 ** bits`` words, which any number of threads may use without a lock.

    A word is read or written whole. ``words`` is replaced to wipe it, so it is not to be kept.
    """

    def __init__(self, bits: int) -> None:
        self._allocate(bits)

    def _allocate(self, bits: int) -> None:
        """The system hands pages over as they are touched, so any size is ready at once."""
        size = WORD_BYTES << bits
        try:
            pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        except OSError:
            raise ChipError(f"there is no room for a table of {size >> 20} MB; try less") from None
        with suppress(AttributeError, OSError):  # Linux's large pages spare most page faults.
            pages.madvise(mmap.MADV_HUGEPAGE)
        self.words: Any = (ctypes.c_uint64 * (1 << bits)).from_buffer(pages)
        self._bits = bits

    def fit(self, megabytes: int) -> None:
        """Takes the largest size within that. A change of size empties it."""
        if megabytes > MOST_MEGABYTES:
            raise ChipError(f"there is no room for a table of {megabytes} MB; try less")
        bits = min(((megabytes << 20) // WORD_BYTES).bit_length() - 1, MOST_SHARED_BITS)
        if bits != self._bits:
            self._allocate(bits)

    @property
    def permille_used(self) -> int:
        sample = self.words[:1000]
        return 1000 * sum(map(bool, sample)) // len(sample)

    def wipe(self) -> None:
        self._allocate(self._bits)
