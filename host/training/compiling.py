"""Numba, set up for training. Unlike the twin's code, this may allocate, and is not cached."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from bellrook.hdl.toolchain.jit import Function, njit

bits = cast(Callable[[Any], int], np.int64)
"""A field as a signed word. Numba makes a float of a sum that mixes signed and unsigned ones."""


def compiled(function: Function) -> Function:
    """It releases the GIL, and may add floats up in any order, but always in the same one."""
    return njit(function, fastmath=True, error_model="numpy", nogil=True)
