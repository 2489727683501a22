"""The SDRAM beside interleaved cores, whose clock is too fast for its pins."""

from amaranth import EnableInserter, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from .sdram_table import SdramTable


class HalfRateTable(wiring.Component):
    """Has the ports of the ``table``, which works only in the cycles of a ``tick``.

    The pins follow a request at once, and must hold for two cycles. So it is offered after a tick.
    """

    def __init__(self, table: SdramTable) -> None:
        super().__init__({**table.signature.members, "tick": Out(1)})
        self._table = table

    def elaborate(self, platform: object) -> Module:
        m = Module()
        outer, inner, tick = self.port, self._table.port, self.tick
        m.submodules.table = EnableInserter(tick)(self._table)
        wiring.connect(m, self._table.pins, wiring.flipped(self.pins))
        forgetting = Signal()
        m.d.sync += [tick.eq(~tick), forgetting.eq(outer.forget & ~tick)]
        offered = Signal()
        with m.If(tick):
            m.d.sync += offered.eq(outer.request.valid & ~outer.request.ready)
        m.d.comb += [
            self._table.reset.eq(self.reset),
            inner.request.valid.eq(offered),
            inner.request.payload.eq(outer.request.payload),
            outer.request.ready.eq(inner.request.ready & offered & tick),
            outer.reply.valid.eq(inner.reply.valid & tick),
            outer.reply.payload.eq(inner.reply.payload),
            inner.forget.eq(outer.forget | forgetting),
            outer.status.eq(inner.status),
            outer.status.busy.eq(inner.status.busy | forgetting),
        ]
        return m
