"""The shared table in block RAM, for a board that has no other memory."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from bellrook.hdl.primitives.ram import block_ram

from .port import ENTRY_BITS, TablePort


class BlockRamTable(wiring.Component):
    """Takes a request in every cycle in which it is not busy, and replies in the next."""

    def __init__(self, address_bits: int) -> None:
        super().__init__({"port": In(TablePort(address_bits))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, reply, asked = self.port.request, self.port.reply, self.port.request.payload
        wiping = Signal()
        wiped = Signal.like(asked.address)
        m.submodules.words = words = block_ram(ENTRY_BITS, 1 << len(wiped))
        write, read = words.write_port(), words.read_port()
        m.d.comb += [
            self.port.status.address_bits.eq(len(wiped)),
            self.port.status.busy.eq(wiping),
            request.ready.eq(~wiping),
            write.addr.eq(Mux(wiping, wiped, asked.address)),
            write.data.eq(Mux(wiping, 0, asked.word)),
            write.en.eq(wiping | request.valid & asked.write),
            read.addr.eq(asked.address),
            read.en.eq(~write.en),
            reply.payload.eq(read.data),
        ]
        m.d.sync += reply.valid.eq(request.valid & ~write.en)
        with m.If(wiping):
            m.d.sync += [wiped.eq(wiped + 1), wiping.eq(~wiped.all())]
        with m.If(self.port.forget):
            m.d.sync += wiping.eq(1)
        return m
