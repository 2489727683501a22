"""The real gateware, compiled by Yosys's CXXRTL and loaded into this process."""

import ctypes
import platform
import weakref
from pathlib import Path

from bellrook.hdl.cache import Progress, cached, fingerprint, silent
from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import Preset
from bellrook.hdl.tools import Tool, find_compiler, find_tool, yosys_data

HARNESS = Path(__file__).with_name("harness.cc")
LIBRARY = "chip.so"

SLICE_CYCLES = 4_000
"""Some 10 ms of simulation, after which Python can look at the time and at Ctrl-C."""

# No `opt_expr`: it would cut every masked plane into bytes, and more than halve the speed.
YOSYS_SCRIPT = (
    "read_rtlil chip.il; hierarchy -top chip; proc -noopt; flatten; opt_merge; opt_clean -purge; "
    "write_cxxrtl -noproc -O6 -g0 chip.cc"
)
COMPILER_FLAGS = "-std=c++14", "-O2", "-DNDEBUG", "-DCXXRTL_NDEBUG", "-fvisibility=hidden", "-fPIC"


def _build(folder: Path, preset: Preset, yosys: Tool, compiler: Tool, progress: Progress) -> None:
    # Imported here, so that a run with a warm cache does not pay for it.
    from bellrook.hdl.chip import Chip
    from bellrook.hdl.export import to_rtlil

    log = folder / "build.log"
    progress("building the simulator, once (1/3): describing the chip")
    (folder / "chip.il").write_text(to_rtlil(Chip(preset, tiled=False), "chip"))
    progress("building the simulator, once (2/3): translating it to C++ with Yosys")
    yosys.run("-q", "-p", YOSYS_SCRIPT, folder=folder, log=log)
    progress("building the simulator, once (3/3): compiling")
    headers = yosys_data(yosys) / "include" / "backends" / "cxxrtl" / "runtime"
    arguments = "-shared", "-I.", f"-I{headers}", str(HARNESS), "-o", LIBRARY
    compiler.run(*COMPILER_FLAGS, *arguments, folder=folder, log=log)


def build_library(preset: Preset, progress: Progress = silent) -> Path:
    yosys, compiler = find_tool("yosys"), find_compiler()
    facts = preset, yosys.version, compiler.version, platform.machine()
    name = f"sim-{preset.name}-{fingerprint([HARNESS, Path(__file__)], *facts)}"
    return (
        cached(name, lambda at: _build(at, preset, yosys, compiler, progress), progress) / LIBRARY
    )


class CompiledChip:
    """A chip whose clock runs only inside ``exchange``, which releases the GIL."""

    def __init__(self, preset: Preset, progress: Progress = silent) -> None:
        path = build_library(preset, progress)
        try:
            self._library = library = ctypes.CDLL(str(path))
        except OSError as error:
            raise ChipError(f"cannot load the simulator ({error}); delete {path.parent}") from None
        pointer, size, text = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p
        library.bellrook_create.restype = pointer
        library.bellrook_destroy.argtypes = [pointer]
        library.bellrook_resting.argtypes = [pointer]
        library.bellrook_resting.restype = ctypes.c_bool
        library.bellrook_exchange.argtypes = [pointer, text, size, text, size]
        library.bellrook_exchange.restype = size
        self._chip = library.bellrook_create()
        self._output = ctypes.create_string_buffer(2 * SLICE_CYCLES)
        weakref.finalize(self, library.bellrook_destroy, self._chip)

    @property
    def resting(self) -> bool:
        """Nothing more will happen until the chip is sent something."""
        return bool(self._library.bellrook_resting(self._chip))

    def exchange(self, sent: bytes = b"") -> bytes:
        """Feeds ``sent``, then runs until a frame comes out, for ``SLICE_CYCLES`` at most."""
        if len(sent) + SLICE_CYCLES > len(self._output):
            self._output = ctypes.create_string_buffer(len(sent) + SLICE_CYCLES)
        size = self._library.bellrook_exchange(
            self._chip, sent, len(sent), self._output, SLICE_CYCLES
        )
        return ctypes.string_at(self._output, size)
