"""Numba, set up for the placer. It compiles in seconds, so nothing is kept."""

from bellrook.hdl.toolchain.jit import Function, njit


def jit(function: Function) -> Function:
    return njit(function)


def inner(function: Function) -> Function:
    """Without reference counts or calls, which would cost more than the work: no allocating."""
    return njit(function, _nrt=False, forceinline=True, error_model="numpy")
