"""The network's arithmetic in vector instructions: a lane for each neuron.

LLVM fits the vectors to the registers that there are. Each array holds rows of ``NEURONS`` numbers.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bellrook.hdl.spec.network import MAX_ACTIVATION, NEURONS, AccumulatorValue

SHORTS, WORDS = (ir.VectorType(ir.IntType(bits), NEURONS) for bits in (16, 32))

Value = Any
"""A number, an array or a vector, in the code that LLVM's ``builder`` is writing."""


class _Rows:
    def __init__(self, context: Any, builder: Any, kind: Any, array: Value) -> None:
        self._builder, self._bytes = builder, kind.dtype.bitwidth // 8
        row = ir.VectorType(ir.IntType(kind.dtype.bitwidth), NEURONS)
        self._first = builder.bitcast(
            context.make_array(kind)(context, builder, array).data, row.as_pointer()
        )

    def __getitem__(self, index: Value) -> Value:
        row = self._builder.load(self._builder.gep(self._first, [index]), align=self._bytes)
        return row if row.type == SHORTS else self._builder.sext(row, SHORTS)

    def __setitem__(self, index: Value, row: Value) -> None:
        self._builder.store(row, self._builder.gep(self._first, [index]), align=self._bytes)


def _all(number: int) -> Value:
    return SHORTS([number] * NEURONS)


def _arrays(context: Any, builder: Any, signature: Any, arguments: list[Value]) -> list[Value]:
    return [
        _Rows(context, builder, kind, value) if isinstance(kind, numba.types.Array) else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _emit_step(context: Any, builder: Any, signature: Any, arguments: list[Value]) -> None:
    after, before, rows, side, gain, loss, victim = _arrays(context, builder, signature, arguments)
    change = builder.sub(builder.sub(rows[gain], rows[loss]), rows[victim])
    after[side] = builder.add(before[side], change)


def _activations(builder: Any, accumulator: Value) -> Value:
    spare = _all(16 - AccumulatorValue.width)
    clipped = builder.ashr(builder.shl(accumulator, spare), spare)
    for order, limit in (("<", _all(0)), (">", _all(MAX_ACTIVATION))):
        clipped = builder.select(builder.icmp_signed(order, clipped, limit), limit, clipped)
    return clipped


def _emit_output_sum(context: Any, builder: Any, signature: Any, arguments: list[Value]) -> Value:
    accumulator, outputs, mover, row = _arrays(context, builder, signature, arguments)
    ours, theirs = (
        builder.mul(
            _activations(builder, accumulator[builder.xor(mover, at)]),
            outputs[builder.add(row, at)],
        )
        for at in map(cgutils.intp_t, range(2))
    )
    name, kind = f"llvm.vector.reduce.add.v{NEURONS}i32", ir.FunctionType(WORDS.element, [WORDS])
    total = cgutils.get_or_insert_function(builder.module, kind, name)
    products = builder.sext(builder.add(ours, theirs), WORDS)
    return builder.sext(builder.call(total, [products]), cgutils.intp_t)


def _typed_step(
    context: Any, after: Any, before: Any, rows: Any, side: Any, gain: Any, loss: Any, victim: Any
) -> Any:
    return numba.void(after, before, rows, *[numba.intp] * 4), _emit_step


def _typed_output_sum(context: Any, accumulator: Any, outputs: Any, mover: Any, row: Any) -> Any:
    return numba.intp(accumulator, outputs, numba.intp, numba.intp), _emit_output_sum


step = intrinsic(_typed_step)
"""Sets ``after[side]`` to ``before[side] + rows[gain] - rows[loss] - rows[victim]``."""

output_sum = intrinsic(_typed_output_sum)
"""The ``mover``'s activations times ``outputs[row]``, plus the opponent's times the next row."""
