"""Where a side's sliders and knights reach, in vector instructions: a lane for each direction.

As on the chip, the rays of all the pieces spread at once. A loop over them does less work, but the
processor cannot foresee where it ends. LLVM fits the vectors to the registers that there are.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bellrook.hdl.rules import bitboards

LANES = 4
VECTOR = ir.VectorType(ir.IntType(64), LANES)

Value = Any
"""A bitboard or a vector of them, in the code that LLVM's ``builder`` is writing."""


class _Lanes:
    """The four of eight ``steps`` that go to higher squares if ``sign`` is 1, or else to lower."""

    def __init__(self, builder: Any, steps: Iterable[tuple[int, int]], sign: int) -> None:
        self._builder, self._shift = builder, builder.shl if sign > 0 else builder.lshr
        ours = [(files, ranks) for files, ranks in steps if sign * (8 * ranks + files) > 0]
        self._distances = [abs(8 * ranks + files) for files, ranks in ours]
        # Anything that lands on another file has gone round the edge.
        self._landings = VECTOR(
            [sum(bitboards.FILES[max(files, 0) : 8 + min(files, 0)]) for files, _ in ours]
        )

    def _moved(self, pieces: Value, times: int) -> Value:
        return self._shift(pieces, VECTOR([times * distance for distance in self._distances]))

    def step(self, pieces: Value) -> Value:
        return self._builder.and_(self._moved(pieces, 1), self._landings)

    def slide(self, pieces: Value, empty: Value) -> Value:
        """A Kogge-Stone fill, whose stride doubles, and one more step on to the blocker."""
        both, either = self._builder.and_, self._builder.or_
        clear = both(empty, self._landings)
        for times in 1, 2, 4:
            pieces = either(pieces, both(clear, self._moved(pieces, times)))
            clear = both(clear, self._moved(clear, times))
        return self.step(pieces)


def _vector(builder: Any, lanes: list[Value]) -> Value:
    vector = VECTOR(ir.Undefined)
    for lane, bitboard in enumerate(lanes):
        vector = builder.insert_element(vector, bitboard, cgutils.int32_t(lane))
    return vector


def _emit(context: Any, builder: Any, signature: Any, arguments: list[Value]) -> Value:
    straight, diagonal, knights, empty = arguments
    sliders = _vector(builder, [straight, straight, diagonal, diagonal])
    knights, empty = _vector(builder, [knights] * LANES), _vector(builder, [empty] * LANES)
    reached = []
    for sign in 1, -1:
        reached.append(_Lanes(builder, bitboards.DIRECTIONS, sign).slide(sliders, empty))
        reached.append(_Lanes(builder, bitboards.KNIGHT_JUMPS, sign).step(knights))
    union = reduce(builder.or_, reached)
    lanes = (builder.extract_element(union, cgutils.int32_t(lane)) for lane in range(LANES))
    return reduce(builder.or_, lanes)


def _typed(typing_context: Any, straight: Any, diagonal: Any, knights: Any, empty: Any) -> Any:
    return numba.int64(numba.int64, numba.int64, numba.int64, numba.int64), _emit


spread = intrinsic(_typed)
"""From the bitboards of straight sliders, diagonal sliders, knights and empty squares."""
