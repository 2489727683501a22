"""Numba, set up for the placer. It compiles in seconds, so nothing is kept."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function) -> Function:
    return cast(Function, njit(function))


def inner(function: Function) -> Function:
    """Without reference counts or calls, which would cost more than the work: no allocating."""
    return cast(Function, njit(function, _nrt=False, forceinline=True, error_model="numpy"))
