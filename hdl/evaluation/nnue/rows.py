"""Gathers the host's register writes into the network's rows."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from bellrook.hdl.protocol.layouts import RegisterWrite
from bellrook.hdl.spec.network import BAND, BAND_WORDS, FEATURE_BITS, NetworkRegister, Shape
from bellrook.hdl.spec.pages import Page


class RowWrite(data.Struct):
    """The ``bits`` are to be one ``band`` of a ``row``, in the memory whose flag is set."""

    bits: 16 * BAND_WORDS
    row: FEATURE_BITS
    band: 16 - FEATURE_BITS
    inputs: 1
    outputs: 1
    offsets: 1


def store_bands(m: Module, rows: Memory, width: int, write: RowWrite, enable: Value) -> Value:
    """Gives a port to ``rows`` whose weights have that ``width``. Returns its address, undriven."""
    port = rows.write_port(granularity=BAND * width)
    m.d.comb += [
        port.data.eq(write.bits[: BAND * width].replicate(len(port.en))),
        port.en.eq(Cat(enable & (write.band == band) for band in range(len(port.en)))),
    ]
    return port.addr


def part_of(row: Value, part: Value, shape: Shape, width: int) -> Value:
    """The weights, each of that ``width``, for one pass over the neurons."""
    size = shape.lanes * width
    padded = Cat(row[: shape.neurons * width], Const(0, size))
    chosen = padded[:size]
    for at in range(1, shape.passes):
        chosen = Mux(part == at, padded[size * at :][:size], chosen)
    return chosen


class RowWriter(wiring.Component):
    """``row`` is stored in the cycle after the ``write`` that says where."""

    write: In(RegisterWrite)
    row: Out(RowWrite)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        write, row = self.write, self.row
        ours = Signal()
        m.d.comb += ours.eq(write.to(Page.NETWORK))
        m.d.sync += [
            row.inputs.eq(ours & (write.index == NetworkRegister.INPUT)),
            row.outputs.eq(ours & (write.index == NetworkRegister.OUTPUT)),
            row.offsets.eq(ours & (write.index == NetworkRegister.OFFSET)),
        ]
        with m.If(ours):
            m.d.sync += Cat(row.row, row.band).eq(write.value)
        with m.If(ours & (write.index == NetworkRegister.WORD)):
            m.d.sync += row.bits.eq(Cat(row.bits[16:], write.value))
        return m


def squared_register(m: Module, write: RegisterWrite, *, init: bool) -> Signal:
    squared = Signal(init=init, name="squared")
    with m.If(write.to(Page.NETWORK) & (write.index == NetworkRegister.SQUARED)):
        m.d.sync += squared.eq(write.value)
    return squared
