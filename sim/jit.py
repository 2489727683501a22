"""Numba, set up for the twin."""

import inspect
import sys
import threading
from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self, cast, get_args, get_type_hints

import numba
import numpy as np
from llvmlite import binding, ir
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from bellrook.hdl.progress import Progress, silent
from bellrook.hdl.toolchain.cache import cached
from bellrook.hdl.toolchain.fingerprint import DEFINITIONS, fingerprint
from bellrook.hdl.toolchain.jit import Function, njit

Array = NDArray[Any]

SOURCES = (
    *DEFINITIONS,
    "bellrook.hdl.weights",
    "bellrook.hdl.toolchain.jit",
    "bellrook.sim.memory",
    __name__,
    "bellrook.sim.twin",
)

_INLINED = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True, "error_model": "numpy"}

_loading = threading.Lock()


def record_dtype(declared: type) -> np.dtype[Any]:
    """The NumPy record with the fields of a class. Numba and Python read them as attributes.

    A field is an ``int`` of 64 bits, another such class, or ``Annotated[Array, type, shape]``.
    """
    fields: list[Any] = []
    for name, hint in get_type_hints(declared, include_extras=True).items():
        if element_and_shape := get_args(hint)[1:]:
            fields.append((name, *element_and_shape))
        else:
            fields.append((name, np.int64 if hint is int else record_dtype(hint)))
    return np.dtype((np.record, np.dtype(fields, align=True)))


def jit(function: Function) -> Function:
    """Compiles without reference counts, which would cost more than the search: no allocating.

    It is always inlined, as Numba's calls are indirect and return through memory. So it must not
    be called in the test of a ``while``, which Python's bytecode has twice: nested loops would
    double the machine code at each level.
    """
    return njit(function, **_INLINED)


def share_functions(module: ModuleType) -> None:
    """Lets compiled code call a module's functions, as if they had ``jit``. They stay plain."""
    for _, function in inspect.getmembers(module, inspect.isfunction):
        register_jitable(**_INLINED)(function)


def entry_point(function: Function) -> Function:
    """Compiles a function that Python calls, after ``load``. It releases the GIL."""
    return njit(function, nogil=True, error_model="numpy")


class CacheLocator:
    """Points Numba's cache at a folder of ours; see ``NUMBA_CACHE_LOCATOR_CLASSES`` in its manual.

    Numba's usual locators miss changes to imported constants and callees, need a writable folder,
    and compile again for each installation. Our folder's name covers all the sources, and
    ``cached`` checks its files for damage.
    """

    folder: ClassVar[Path]

    @classmethod
    def from_function(cls, function: Any, source: str) -> Self:
        return cls()

    def ensure_cache_path(self) -> None:
        """``cached`` has made the folder."""

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return "bellrook"


def _compile_or_read(folder: Path, signatures: Mapping[Any, tuple[Any, ...]]) -> None:
    """Numba's setting is put back, as the rest of the process may use Numba too."""
    usual_locators = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{CacheLocator.__name__}"
    CacheLocator.folder = folder
    try:
        for function in signatures:
            function.enable_caching()
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual_locators
    for function, signature in signatures.items():
        function.compile(signature)


def _compiler() -> tuple[Any, ...]:
    """What decides the machine code, beside the sources."""
    versions = [metadata.version(package) for package in ("numba", "llvmlite", "numpy")]
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    overrides = numba.config.CPU_NAME, numba.config.CPU_FEATURES, numba.config.ENABLE_AVX
    return sys.implementation.cache_tag, versions, processor, overrides


def load(name: str, calls: Mapping[Any, tuple[Any, ...]], progress: Progress = silent) -> None:
    """Makes entry points ready for arguments like those given, compiling them only once."""
    signatures = {function: tuple(map(numba.typeof, given)) for function, given in calls.items()}

    def build(folder: Path) -> None:
        progress(f"compiling the {name}, once")
        _compile_or_read(folder, signatures)

    with _loading:
        if any(signature not in function.signatures for function, signature in signatures.items()):
            key = fingerprint(SOURCES, _compiler(), [*signatures.values()])
            _compile_or_read(cached(f"{name}-{key}", build, progress), signatures)


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(typing_context: Any, bitboard: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0])

        return numba.int64(numba.int64), generate

    return cast(Callable[[int], int], intrinsic(typed))


_ZERO_IS_DEFINED = ir.IntType(1)(0)

popcount = _instruction(lambda builder, bitboard: builder.ctpop(bitboard))
flip_ranks = _instruction(lambda builder, bitboard: builder.bswap(bitboard))
lowest_square = _instruction(lambda builder, bitboard: builder.cttz(bitboard, _ZERO_IS_DEFINED))
