"""The network's arithmetic in vector instructions: a lane for each neuron.

LLVM fits the vectors to the registers that the processor has. Each array is seen as a run of
*vectors* of ``LANES`` numbers, and a wide network takes several to a row.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bellrook.hdl.spec.network import ACTIVATION_BITS, MAX_ACTIVATION

LANES = 32

SHORTS, WORDS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (16, 32))

Value = Any
"""A number, an array or a vector, in the code that LLVM's ``builder`` is writing."""


class _Vectors:
    def __init__(self, context: Any, builder: Any, kind: Any, array: Value) -> None:
        self._builder, self._bytes = builder, kind.dtype.bitwidth // 8
        vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), LANES)
        self._first = builder.bitcast(
            context.make_array(kind)(context, builder, array).data, vector.as_pointer()
        )

    def __getitem__(self, index: Value) -> Value:
        vector = self._builder.load(self._builder.gep(self._first, [index]), align=self._bytes)
        return vector if vector.type == SHORTS else self._builder.sext(vector, SHORTS)

    def __setitem__(self, index: Value, vector: Value) -> None:
        self._builder.store(vector, self._builder.gep(self._first, [index]), align=self._bytes)


def _all(number: int) -> Value:
    return SHORTS([number] * LANES)


def _arrays(context: Any, builder: Any, signature: Any, arguments: list[Value]) -> list[Value]:
    return [
        _Vectors(context, builder, kind, value) if isinstance(kind, numba.types.Array) else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _emit_step(context: Any, builder: Any, signature: Any, arguments: list[Value]) -> None:
    after, before, rows, at, gain, loss, victim = _arrays(context, builder, signature, arguments)
    change = builder.sub(builder.sub(rows[gain], rows[loss]), rows[victim])
    after[at] = builder.add(before[at], change)


def _activations(builder: Any, accumulator: Value, is_squared: Value) -> Value:
    clipped = accumulator
    for order, limit in (("<", _all(0)), (">", _all(MAX_ACTIVATION))):
        clipped = builder.select(builder.icmp_signed(order, clipped, limit), limit, clipped)
    square = builder.mul(clipped, builder.add(clipped, _all(1)))
    return builder.select(is_squared, builder.lshr(square, _all(ACTIVATION_BITS)), clipped)


def _emit_output_sum(context: Any, builder: Any, signature: Any, arguments: list[Value]) -> Value:
    arrays = _arrays(context, builder, signature, arguments)
    accumulator, outputs, mover, first, count, is_squared = arrays
    products = cgutils.alloca_once_value(builder, _all(0))  # Sixteen of the largest fit a lane.
    with cgutils.for_range(builder, count) as loop:
        activations = _activations(builder, accumulator[builder.xor(loop.index, mover)], is_squared)
        product = builder.mul(activations, outputs[builder.add(first, loop.index)])
        builder.store(builder.add(builder.load(products), product), products)
    name, kind = f"llvm.vector.reduce.add.v{LANES}i32", ir.FunctionType(WORDS.element, [WORDS])
    total = cgutils.get_or_insert_function(builder.module, kind, name)
    words = builder.sext(builder.load(products), WORDS)
    return builder.sext(builder.call(total, [words]), cgutils.intp_t)


def _typed_step(
    context: Any, after: Any, before: Any, rows: Any, at: Any, gain: Any, loss: Any, victim: Any
) -> Any:
    return numba.void(after, before, rows, *[numba.intp] * 4), _emit_step


def _typed_output_sum(
    context: Any, accumulator: Any, outputs: Any, mover: Any, first: Any, count: Any, squared: Any
) -> Any:
    return numba.intp(accumulator, outputs, *[numba.intp] * 3, numba.boolean), _emit_output_sum


step = intrinsic(_typed_step)
"""Sets the vector ``after[at]`` to ``before[at] + rows[gain] - rows[loss] - rows[victim]``."""

output_sum = intrinsic(_typed_output_sum)
"""The activations of ``count`` vectors, times the ``outputs`` from the ``first`` vector on.

The accumulator's vectors are White's and Black's by turns. Those of the outputs are the
``mover``'s and the opponent's.
"""
