"""Gathers the host's register writes into the network's rows."""

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.protocol.layouts import RegisterWrite
from bellrook.hdl.spec.network import ROW_WORDS, Feature, NetworkRegister
from bellrook.hdl.spec.pages import Page


class RowWrite(data.Struct):
    """The ``bits`` are to be stored at ``address``, as a row of ``inputs`` or of ``outputs``."""

    bits: 16 * ROW_WORDS
    address: Feature.as_shape().size
    inputs: 1
    outputs: 1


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
        ]
        with m.If(ours):
            m.d.sync += row.address.eq(write.value)
        with m.If(ours & (write.index == NetworkRegister.WORD)):
            m.d.sync += row.bits.eq(Cat(row.bits[16:], write.value))
        return m
