"""Empties a core's tables, all at once."""

from amaranth import Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import WritePort
from amaranth.lib.wiring import In, Out

from bellrook.hdl.spec.sizes import MOST_TABLE_BITS


class Wipe(data.Struct):
    """While ``busy``, each table is to clear the entry at the low bits of ``index``."""

    busy: 1
    index: MOST_TABLE_BITS


def write_or_wipe(
    m: Module, port: WritePort, wipe: Wipe, *, enable: Value, address: Value, value: Value
) -> None:
    m.d.comb += port.en.eq(enable | wipe.busy)
    with m.If(wipe.busy):
        m.d.comb += port.addr.eq(wipe.index)
    with m.Else():
        m.d.comb += [port.addr.eq(address), port.data.eq(value)]


class Wiper(wiring.Component):
    """``forget`` starts a ``wipe`` that goes through every index of so many bits."""

    forget: In(1)
    wipe: Out(Wipe)

    def __init__(self, bits: int) -> None:
        super().__init__()
        self._bits = bits

    def elaborate(self, platform: object) -> Module:
        m = Module()
        index = Signal(self._bits)
        busy = Signal()
        m.d.comb += [self.wipe.busy.eq(busy), self.wipe.index.eq(index)]
        with m.If(busy):
            m.d.sync += [index.eq(index + 1), busy.eq(~index.all())]
        with m.If(self.forget):
            m.d.sync += busy.eq(1)
        return m
