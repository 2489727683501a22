"""The network's second layer: from the accumulator to a score."""

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from bellrook.hdl.rules.encoding import Score
from bellrook.hdl.spec.network import (
    ACTIVATION_BITS,
    BUCKET_SHIFT,
    BUCKETS,
    FRACTION_BITS,
    MAX_ACTIVATION,
    NEURONS,
    OUTPUT_BITS,
    OutputRow,
    OutputWeight,
    PerspectiveScore,
)
from bellrook.hdl.spec.terms import PHASE_BITS

from .accumulator import AccumulatorValues
from .rows import RowWrite

PAIR_BITS = ACTIVATION_BITS + OUTPUT_BITS + 1
"""Of the sum of two products."""


def _activation(total: Value, weight: OutputWeight) -> Value:
    """The clipped ReLU. For a negative weight, it is what that lacks of the greatest activation."""
    clipped = Mux(
        total[-1], 0, Mux(total[ACTIVATION_BITS:].any(), MAX_ACTIVATION, total[:ACTIVATION_BITS])
    )
    return clipped ^ weight.negative.replicate(ACTIVATION_BITS)


def _two_products(activations: list[Value], sizes: list[Value]) -> Value:
    """Their sum, from one 18-bit multiplier: it is the middle digit of (a, b) times (y, x)."""

    def digits(low: Value, high: Value) -> Value:
        return Cat(low, Const(0, PAIR_BITS - len(low)), high)

    return (digits(*activations) * digits(*reversed(sizes)))[PAIR_BITS : 2 * PAIR_BITS]


class OutputLayer(wiring.Component):
    """Multiplies a perspective's ``values`` once they are ``complete``, and then adds the products.

    perspective_black
        A cycle before the values: they will be those of Black's perspective.
    black
        Black is to move.
    muted
        With Black's values: the score is to be zero.
    score
        Valid from the cycle after Black's values, which come second.
    """

    values: In(AccumulatorValues)
    complete: In(1)
    perspective_black: In(1)
    black: In(1)
    muted: In(1)
    phase: In(PHASE_BITS)
    row: In(RowWrite)
    score: Out(Score)

    def __init__(self, rows: list[int]) -> None:
        super().__init__()
        self._first_rows = rows

    def elaborate(self, platform: object) -> Module:
        m = Module()
        weights = self._weights(m)
        fours = [Signal(PAIR_BITS + 1, name=f"four{at}") for at in range(NEURONS // 4)]
        second = Signal()
        m.d.sync += second.eq(self.perspective_black)
        # The offsets, and with Black's perspective White's share.
        carried = Signal(signed(PerspectiveScore.width + 1))
        terms: list[Value] = [*fours]
        while len(terms) > 1:
            terms = [*terms[2:], terms[0] + terms[1]]
        total = Signal.like(carried)
        m.d.comb += [total.eq(terms[0] + carried), self.score.eq(total >> FRACTION_BITS)]

        def pair(*neurons: int) -> Value:
            activations = [
                _activation(self.values[neuron], weights.weights[neuron]) for neuron in neurons
            ]
            return _two_products(activations, [weights.weights[neuron].size for neuron in neurons])

        with m.If(self.complete & second & self.muted):
            m.d.sync += Cat(carried, *fours).eq(0)
        with m.Elif(self.complete):
            m.d.sync += carried.eq(Mux(second, total, 0) + weights.offset)
            for four, neuron in zip(fours, range(0, NEURONS, 4), strict=True):
                m.d.sync += four.eq(pair(neuron, neuron + 1) + pair(neuron + 2, neuron + 3))
        return m

    def _weights(self, m: Module) -> OutputRow:
        width = OutputRow.as_shape().size
        m.submodules.rows = rows = Memory(shape=width, depth=2 * BUCKETS, init=self._first_rows)
        write, read = rows.write_port(), rows.read_port(domain="comb")
        opponents = Signal()
        m.d.sync += opponents.eq(self.perspective_black ^ self.black)
        m.d.comb += [
            write.addr.eq(self.row.address),
            write.data.eq(self.row.bits),
            write.en.eq(self.row.outputs),
            read.addr.eq(Cat(opponents, self.phase[BUCKET_SHIFT:])),
        ]
        return OutputRow(read.data)
