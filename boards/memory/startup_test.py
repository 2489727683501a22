"""Tries a memory before anything relies on it."""

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.table.port import MemoryPort

from .timing import WORD_BITS


def _pattern(address: Value, inverted: Value) -> Value:
    """No two addresses have the same, so a fault in the address lines shows too."""
    return Cat(address, ~address).replicate(WORD_BITS)[:WORD_BITS] ^ inverted.replicate(WORD_BITS)


class StartupTest(wiring.Component):
    """Writes every word of ``memory`` and reads it back, and then the same with each bit inverted.

    If all was right it is then ``sound``, and joins ``user`` to ``memory``. Otherwise it has
    ``failed``, and takes no request from ``user``, ever.
    """

    def __init__(self, address_bits: int) -> None:
        port = MemoryPort(address_bits, WORD_BITS)
        super().__init__({"user": In(port), "memory": Out(port), "sound": Out(1), "failed": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, reply = self.memory.request, self.memory.reply
        bits = len(request.payload.address)

        # Above its address, ``asked`` has a bit each for: reading, inverted, and over.
        asked = Signal(bits + 3)
        address, (reading, inverted, all_asked) = asked[:bits], asked[bits:]
        heard = Signal(bits + 2)
        expected, all_heard = _pattern(heard[:bits], heard[bits]), heard[-1]

        with m.If(self.sound):
            wiring.connect(m, wiring.flipped(self.user), wiring.flipped(self.memory))
        with m.Elif(~self.failed):
            m.d.comb += [
                request.valid.eq(~all_asked),
                request.payload.address.eq(address),
                request.payload.write.eq(~reading),
                request.payload.word.eq(_pattern(address, inverted)),
            ]
            m.d.sync += asked.eq(asked + (request.valid & request.ready))
            m.d.sync += [heard.eq(heard + reply.valid), self.sound.eq(all_heard)]
            m.d.sync += self.failed.eq(reply.valid & (reply.payload != expected))
        return m
