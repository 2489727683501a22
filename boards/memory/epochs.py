"""Makes a large memory quick to empty."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.table.port import ENTRY_BITS, MemoryPort, TablePort

from .timing import WORD_BITS

EPOCH_BITS = WORD_BITS - ENTRY_BITS


class Epochs(wiring.Component):
    """Keeps an epoch in each word's spare bits, and reads a word of another epoch as zero.

    To forget is to start the next epoch. Each one first wipes its own 32nd of the memory, so no
    word is left when its epoch comes round again. The first epoch wipes it all.

    failed
        The ``memory`` will never take a request.
    """

    def __init__(self, address_bits: int) -> None:
        memory = MemoryPort(address_bits, WORD_BITS)
        super().__init__(
            {"user": In(TablePort(address_bits)), "memory": Out(memory), "failed": In(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        user, request, reply = self.user, self.memory.request, self.memory.reply
        wiping = Signal(init=1)
        wiping_all = Signal(init=1)
        wiped = Signal.like(request.payload.address)
        epoch = wiped[-EPOCH_BITS:]

        with m.If(wiping):
            m.d.comb += [request.valid.eq(1), request.payload.write.eq(1)]
            m.d.comb += request.payload.address.eq(wiped)
            with m.If(request.ready):
                m.d.sync += wiped.eq(wiped + 1)
                with m.If(wiped[:-EPOCH_BITS].all() & (epoch.all() | ~wiping_all)):
                    m.d.sync += [wiping.eq(0), wiping_all.eq(0)]
        with m.Else():
            m.d.sync += wiping.eq(user.forget)
            m.d.comb += [
                request.valid.eq(user.request.valid),
                request.payload.eq(Cat(user.request.payload, epoch)),
                user.request.ready.eq(request.ready),
            ]
        m.d.comb += [
            user.reply.valid.eq(reply.valid),
            user.reply.payload.eq(Mux(reply.payload[ENTRY_BITS:] == epoch, reply.payload, 0)),
            user.status.address_bits.eq(len(wiped)),
            user.status.busy.eq(wiping & ~self.failed),
            user.status.failed.eq(self.failed),
        ]
        return m
