"""A core's end of the store that all cores share."""

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.fifo import SyncFIFO
from amaranth.lib.wiring import In, Out

from bellrook.hdl.rules.zobrist import KEY_BITS
from bellrook.hdl.spec.sizes import MAX_PLIES
from bellrook.hdl.spec.table_entry import SHARED_CHECK_BITS, Finding, SharedEntry
from bellrook.hdl.spec.techniques import KEPT_PLIES

from .client import Store
from .port import StorePort

QUEUED_WRITES = 16
"""More would be dropped. They come in a row only as a line of last moves is taken back."""

PATIENCE_BITS = 7
"""So many count the cycles of a wait, which a full queue and an SDRAM do not use up."""


def _check(key: Value, entry: SharedEntry) -> Value:
    rest = entry.as_value()[SHARED_CHECK_BITS:]
    return key[-SHARED_CHECK_BITS:] ^ rest[:SHARED_CHECK_BITS] ^ rest[SHARED_CHECK_BITS:]


class SharedStore(wiring.Component):
    """A ``store`` joins a queue, and never holds the core up. A read follows the core's own writes.

    available
        The store may be asked.
    asking, key, depth
        Asks about a position that is to be searched to this depth. Hold them until ``answered``.
    answered, hit, finding, busy
        The reply has come, or is so late that it counts as a miss; and what it says.
    replaceable
        With the reply: the entry is too old or too shallow to outlast this position's.
    new_root, forget
        Ages every entry; empties the store.
    """

    def __init__(self, address_bits: int) -> None:
        super().__init__(
            {
                **dict.fromkeys(("asking", "new_root", "forget"), In(1)),
                "key": In(KEY_BITS),
                "depth": In(range(MAX_PLIES)),
                "store": In(Store),
                **dict.fromkeys(("available", "answered", "hit", "busy", "replaceable"), Out(1)),
                "finding": Out(Finding),
                "port": Out(StorePort(address_bits)),
            }
        )
        self._age = Signal(SharedEntry.as_shape()["age"].shape, name="age")

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, reply, status = self.port.request, self.port.reply, self.port.status
        m.d.comb += self.port.forget.eq(self.forget)
        with m.If(self.forget):
            m.d.sync += self._age.eq(0)
        with m.Elif(self.new_root):
            m.d.sync += self._age.eq(self._age + 1)

        owed = Signal()  # A read has been taken, and its reply has not come.
        writes = self._queue_writes(m)
        address, word = request.payload.address, request.payload.word
        m.d.comb += [
            Cat(address, word).eq(writes.r_data),
            request.payload.write.eq(writes.r_rdy),
            request.valid.eq(writes.r_rdy | self.asking & ~owed),
            writes.r_en.eq(request.ready),
            self.available.eq(~(owed | status.busy | status.failed)),
        ]
        with m.If(~writes.r_rdy):
            m.d.comb += address.eq(self.key)
        with m.If(request.valid & request.ready & ~writes.r_rdy):
            m.d.sync += owed.eq(1)
        with m.Elif(reply.valid):
            m.d.sync += owed.eq(0)

        self._read_reply(m)
        return m

    def _queue_writes(self, m: Module) -> SyncFIFO:
        store, address_bits = self.store, len(self.port.request.payload.address)
        entry = Signal(SharedEntry)
        check = Signal(SHARED_CHECK_BITS)
        queued = Cat(store.key[:address_bits], check, entry.as_value()[SHARED_CHECK_BITS:])
        m.submodules.writes = writes = SyncFIFO(width=len(queued), depth=QUEUED_WRITES)
        m.d.comb += [
            entry.age.eq(self._age),
            entry.busy.eq(store.busy),
            entry.finding.eq(store.finding),
            check.eq(_check(store.key, entry)),
            writes.w_data.eq(queued),
            writes.w_en.eq(store.shared),
        ]
        return writes

    def _read_reply(self, m: Module) -> None:
        reply, entry = self.port.reply, SharedEntry(self.port.reply.payload)
        waited = Signal(PATIENCE_BITS + 1)
        m.d.sync += waited.eq(0)
        with m.If(self.asking):
            m.d.sync += waited.eq(waited + 1)
            outlasts = (entry.age == self._age) & (entry.finding.depth > self.depth + KEPT_PLIES)
            m.d.comb += [
                self.answered.eq(reply.valid | waited[-1]),
                self.hit.eq(reply.valid & (entry.check == _check(self.key, entry))),
                self.replaceable.eq(reply.valid & ~outlasts),
            ]
        m.d.comb += [self.finding.eq(entry.finding), self.busy.eq(entry.busy)]
