"""Numba, set up for the twin."""

import pickle
import sys
from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils, serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from bellrook.hdl.progress import Progress, silent
from bellrook.hdl.toolchain.cache import cached
from bellrook.hdl.toolchain.fingerprint import DEFINITIONS, fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

Record = Any
"""An element of a NumPy structured array, whose fields Numba reads as attributes."""

Records = Any

SOURCES = *DEFINITIONS, "bellrook.hdl.weights", "bellrook.sim.memory", __name__, "bellrook.sim.twin"


def jit(function: Function) -> Function:
    """Compiles without reference counts, which would cost more than the search: no allocating.

    It is always inlined, as Numba's calls are indirect and return through memory.
    """
    return cast(Function, numba.njit(function, _nrt=False, forceinline=True, error_model="numpy"))


def entry_point(function: Function) -> Function:
    """The same for a function that Python calls, after ``load``. It releases the GIL."""
    return cast(Function, numba.njit(function, nogil=True, error_model="numpy"))


def load(name: str, calls: Mapping[Any, tuple[Any, ...]], progress: Progress = silent) -> None:
    """Makes entry points ready for arguments like those given, compiling them only once.

    Numba's own cache will not do. It misses changes to imported constants and callees, trusts
    damaged files, must be writable, and compiles again for each installation.
    """
    signatures = {function: tuple(map(numba.typeof, given)) for function, given in calls.items()}

    def lacking() -> list[Any]:
        return [function for function in calls if signatures[function] not in function.overloads]

    def build(folder: Path) -> None:
        progress(f"compiling the {name}, once")
        for function, signature in signatures.items():
            function.compile(signature)
            code = serialize.dumps(function.overloads[signature]._reduce())
            (folder / f"{function.__name__}.nbc").write_bytes(code)

    with global_compiler_lock:
        if not lacking():
            return
        context = cpu_target.target_context
        versions = [metadata.version(package) for package in ("numba", "llvmlite", "numpy")]
        machine = sys.implementation.cache_tag, context.codegen().magic_tuple()
        key = fingerprint(SOURCES, versions, machine, [*signatures.values()])
        folder = cached(f"{name}-{key}", build, progress)
        context.refresh()
        for function in lacking():
            code = (folder / f"{function.__name__}.nbc").read_bytes()
            function.add_overload(CompileResult._rebuild(context, *pickle.loads(code)))


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(typing_context: Any, bitboard: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0])

        return numba.int64(numba.int64), generate

    return cast(Callable[[int], int], intrinsic(typed))


popcount = _instruction(lambda builder, bitboard: builder.ctpop(bitboard))
flip_ranks = _instruction(lambda builder, bitboard: builder.bswap(bitboard))
lowest_square = _instruction(lambda builder, bitboard: builder.cttz(bitboard, cgutils.false_bit))
