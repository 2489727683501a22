"""The update that every history shares."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import look_up
from bellrook.hdl.spec.histories import HISTORY_BITS, MOST_COUNTED_DEPTH, history_shift
from bellrook.hdl.spec.sizes import MAX_PLIES


class Pull(data.Struct):
    """If ``valid``, a history is to be ``pulled`` in this way."""

    valid: 1
    upwards: 1
    shift: range(HISTORY_BITS)


def pulled(history: Value, pull: Pull) -> Value:
    """As ``histories.pulled``. With its sign inverted, a history is its height above the lowest."""
    height = Cat(history[:-1], ~history[-1])
    step = Mux(pull.upwards, ~height, height) >> pull.shift
    return (history + Mux(pull.upwards, step, ~step) + ~pull.upwards)[:HISTORY_BITS]


def counted_depth(depth: Value) -> Value:
    return Mux(depth > MOST_COUNTED_DEPTH, MOST_COUNTED_DEPTH, depth)[:4]


class QuietResult(wiring.Component):
    """Turns what became of a quiet move into the next cycle's ``pull`` on its histories.

    searched, cutoff, depth
        A quiet move is being unmade; whether it gave a cutoff; and the depth at which it was made.
    """

    searched: In(1)
    cutoff: In(1)
    depth: In(range(MAX_PLIES))
    pull: Out(Pull)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        depths, depth = range(MOST_COUNTED_DEPTH + 1), Signal(4)
        m.d.comb += depth.eq(counted_depth(self.depth))
        up = look_up(m, "ups", (history_shift(at, is_cutoff=True) for at in depths), depth)
        down = look_up(m, "downs", (history_shift(at, is_cutoff=False) for at in depths), depth)
        m.d.sync += self.pull.valid.eq(self.searched)
        with m.If(self.searched):
            m.d.sync += self.pull.upwards.eq(self.cutoff)
            m.d.sync += self.pull.shift.eq(Mux(self.cutoff, up, down))
        return m
