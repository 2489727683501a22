"""Lets all the cores use one memory."""

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.fifo import SyncFIFO
from amaranth.lib.wiring import In, Out

from .port import ENTRY_BITS, TablePort


class TableArbiter(wiring.Component):
    """Passes on the request of the lowest core that has one, and gives each reply to that core.

    A register each way crosses the distance between the cores and the memory. No core may have more
    than one read under way. The cores run a job that is for all of them in step, so the first
    core's ``forget`` serves for all.
    """

    def __init__(self, cores: int, address_bits: int) -> None:
        port = TablePort(address_bits)
        super().__init__({"cores": In(port).array(cores), "memory": Out(port)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        cores, memory, request = self.cores, self.memory, self.memory.request
        asker = Signal(len(cores))
        m.submodules.askers = askers = SyncFIFO(width=len(cores), depth=len(cores) + 1)

        with m.If(request.valid):
            m.d.sync += request.valid.eq(~request.ready)
            m.d.comb += askers.w_en.eq(request.ready & ~request.payload.write)
        for number, core in enumerate(cores):
            with m.Elif(core.request.valid):
                m.d.comb += core.request.ready.eq(1)
                m.d.sync += [request.valid.eq(1), request.payload.eq(core.request.payload)]
                m.d.sync += asker.eq(1 << number)

        word = Signal(ENTRY_BITS, reset_less=True)
        m.d.comb += [askers.w_data.eq(asker), askers.r_en.eq(memory.reply.valid)]
        m.d.sync += Cat(core.reply.valid for core in cores).eq(0)
        with m.If(memory.reply.valid):
            m.d.sync += Cat(core.reply.valid for core in cores).eq(askers.r_data)
            m.d.sync += word.eq(memory.reply.payload)

        status = Signal.like(memory.status)
        m.d.sync += [memory.forget.eq(cores[0].forget), status.eq(memory.status)]
        with m.If(cores[0].forget | memory.forget):
            m.d.sync += status.busy.eq(1)
        for core in cores:
            m.d.comb += [core.reply.payload.eq(word), core.status.eq(status)]
        return m
