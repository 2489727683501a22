"""Numba's compiler, for the twin, the placer and training."""

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def njit(function: Function, **options: Any) -> Function:
    """As ``numba.njit``, but a Ctrl-C while it compiles is not lost.

    A Ctrl-C during LLVM's work is raised in LLVM's callback, where Python would only print it.
    """
    dispatcher = numba.njit(function, **options)
    usual_compile = dispatcher.compile

    def compile_or_stop(signature: Any) -> Any:
        if threading.current_thread() is not threading.main_thread():  # No other gets a Ctrl-C.
            return usual_compile(signature)
        lost: list[Any] = []
        hook = sys.unraisablehook
        sys.unraisablehook = lambda at: (
            lost.append(at) if at.exc_type is KeyboardInterrupt else hook(at)
        )
        try:
            return usual_compile(signature)
        finally:
            sys.unraisablehook = hook
            if lost:
                raise KeyboardInterrupt

    dispatcher.compile = compile_or_stop
    return cast(Function, dispatcher)
