"""The real gateware, compiled to machine code and loaded into this process."""

import ctypes
import weakref
from collections import Counter

from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import Preset
from bellrook.hdl.progress import Progress, silent
from bellrook.sim.memory import Memory, MemoryTiming

from .probes import PROBES, SIGNED
from .signals import STATES
from .simulator import build_library

SLICE_CYCLES = 10_000
"""A few milliseconds of simulation, after which Python can look at the time and at Ctrl-C."""


class CompiledChip:
    """A chip whose clock runs only inside ``exchange``, which releases the GIL.

    A register that cannot matter may go stale, unless the chip is simulated ``whole``. An external
    ``memory`` may be shared with other chips.
    """

    def __init__(
        self,
        preset: Preset,
        progress: Progress = silent,
        memory: Memory | None = None,
        *,
        whole: bool = False,
    ) -> None:
        path = build_library(preset, progress)
        try:
            self._library = library = ctypes.CDLL(str(path))
        except OSError as error:
            raise ChipError(f"cannot load the simulator ({error}); delete {path.parent}") from None
        pointer, size, text = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p
        library.bellrook_create.argtypes = [ctypes.c_bool, ctypes.c_uint, ctypes.c_uint]
        library.bellrook_create.restype = pointer
        library.bellrook_destroy.argtypes = [pointer]
        library.bellrook_attach.argtypes = [pointer, pointer, ctypes.c_uint]
        library.bellrook_forgot.argtypes = [pointer]
        library.bellrook_forgot.restype = ctypes.c_bool
        library.bellrook_resting.argtypes = [pointer]
        library.bellrook_resting.restype = ctypes.c_bool
        library.bellrook_exchange.argtypes = [pointer, text, size, text, size]
        library.bellrook_exchange.restype = size
        library.bellrook_cycles.argtypes = [pointer]
        library.bellrook_cycles.restype = ctypes.POINTER(ctypes.c_uint64)
        library.bellrook_probe.argtypes = [pointer, pointer]
        timing = MemoryTiming.of(preset)
        self._chip = library.bellrook_create(whole, timing.latency, timing.access)
        self._memory, self._words = memory or Memory(preset.shared_bits), None
        self._output = ctypes.create_string_buffer(2 * SLICE_CYCLES)
        weakref.finalize(self, library.bellrook_destroy, self._chip)

    @property
    def resting(self) -> bool:
        """Nothing more will happen until the chip is sent something."""
        return bool(self._library.bellrook_resting(self._chip))

    @property
    def slow_cycles(self) -> int:
        """Those so far in which the link or the loader was at work, so that no short cut held."""
        return int(self._library.bellrook_cycles(self._chip)[len(STATES)])

    def profile(self) -> Counter[str]:
        """The cycles that the first core has spent in each ``State``."""
        cycles = self._library.bellrook_cycles(self._chip)
        return Counter({state: cycles[number] for number, state in enumerate(STATES)})

    def probe(self) -> dict[str, int]:
        """Each of ``PROBES`` by name, as it stands in the next cycle. It needs a ``whole`` chip."""
        words = (ctypes.c_uint64 * len(PROBES))()
        self._library.bellrook_probe(self._chip, words)
        return {
            probe.name: ctypes.c_int64(word).value if probe.kind == SIGNED else word
            for probe, word in zip(PROBES, words, strict=True)
        }

    def exchange(self, sent: bytes = b"", cycles: int = SLICE_CYCLES) -> bytes:
        """Feeds ``sent``, then runs until a frame comes out, for so many ``cycles`` at most."""
        if len(sent) + cycles > len(self._output):
            self._output = ctypes.create_string_buffer(len(sent) + cycles)
        if (words := self._memory.words) is not self._words:
            self._words = words
            self._library.bellrook_attach(self._chip, words, len(words).bit_length() - 1)
        size = self._library.bellrook_exchange(self._chip, sent, len(sent), self._output, cycles)
        if self._library.bellrook_forgot(self._chip):
            self._memory.wipe()
        return ctypes.string_at(self._output, size)
