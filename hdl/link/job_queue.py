"""The job queue: a slot for each job, named by the low bits of the job's id."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.protocol.layouts import SHARED_BIT, SLOT_BYTES, Kind
from bellrook.hdl.rules.bitboards import when

from .framing import FrameByte


class JobQueue(wiring.Component):
    """Files each good frame, and tracks its slot from arrival to reply.

    A frame is written straight into its slot as it arrives, unless the slot is busy, and counts
    only once it proves good. So nothing has to be buffered, and nothing can overrun. The ports from
    ``waiting`` to ``answered`` have a bit for each slot.

    byte, good
        From the deframer.
    hello, id
        A ``HELLO`` has come, with this id.
    waiting
        The slot's job has not started.
    busy
        It has no result yet.
    cancelled
        The host has cancelled it.
    shared
        It is for every core.
    due
        The host is owed a reply.
    started, finished, answered
        These inputs report that the job has started, that it has a result, and that a reply is
        sent.
    address, data
        Reads the jobs' bytes, one cycle late. ``stale`` says that a write took the cycle instead.
    reply_slot, reply_id
        Looks up a slot's id at once.
    """

    def __init__(self, slots: int) -> None:
        self._slots = slots
        super().__init__(
            {
                "byte": In(stream.Signature(FrameByte, always_ready=True)),
                "good": In(1),
                "hello": Out(1),
                "id": Out(8),
                **{name: Out(slots) for name in ("waiting", "busy", "cancelled", "shared", "due")},
                **{name: In(slots) for name in ("started", "finished", "answered")},
                "address": In(range(slots * SLOT_BYTES)),
                "data": Out(8),
                "stale": Out(1),
                "reply_slot": In(range(slots)),
                "reply_id": Out(8),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        byte = self.byte.payload
        slot = self.id[: len(self.reply_slot)]
        kind = Signal(Kind)
        free = Signal()

        # Whether the slot is free is settled once for each frame, at its second byte.
        idle = ~self.busy.bit_select(slot, 1)
        with m.If(self.byte.valid & (byte.offset == 0)):
            m.d.sync += self.id.eq(byte.value)
        with m.If(self.byte.valid & (byte.offset == 1)):
            m.d.sync += [kind.eq(byte.value), free.eq(idle)]

        m.submodules.jobs = jobs = block_ram(8, self._slots * SLOT_BYTES)
        store, load = jobs.write_port(), jobs.read_port()
        m.d.comb += [
            store.addr.eq(Cat(byte.offset, slot)),
            store.data.eq(byte.value),
            store.en.eq(self.byte.valid & (byte.offset != 0) & Mux(byte.offset == 1, idle, free)),
            load.addr.eq(self.address),
            load.en.eq(~store.en),
            self.data.eq(load.data),
        ]
        m.d.sync += self.stale.eq(store.en)

        m.submodules.tags = tags = Memory(shape=8 - len(slot), depth=self._slots, init=[])
        tag = self.id[len(slot) :]
        set_tag = tags.write_port()
        held_tag, reply_tag = tags.read_port(domain="comb"), tags.read_port(domain="comb")
        used = Signal(self._slots)
        known = used.bit_select(slot, 1) & (held_tag.data == tag)
        # A chip that was reset has lost the position, so it keeps silent until a host starts anew.
        greeted = Signal()
        is_job = self.good & greeted & (kind != Kind.HELLO) & (kind != Kind.CANCEL)
        accept = is_job & ~known & free
        m.d.comb += [
            held_tag.addr.eq(slot),
            reply_tag.addr.eq(self.reply_slot),
            self.reply_id.eq(Cat(self.reply_slot, reply_tag.data)),
            set_tag.addr.eq(slot),
            set_tag.data.eq(tag),
            set_tag.en.eq(accept),
            self.hello.eq(self.good & (kind == Kind.HELLO)),
        ]

        def this_slot(condition: Value) -> Value:
            return when(condition, (1 << slot)[: self._slots])

        new = this_slot(accept)
        cancel = this_slot(self.good & (kind == Kind.CANCEL) & known)
        m.d.sync += [
            used.eq(used | new),
            self.waiting.eq(self.waiting & ~self.started | new),
            self.busy.eq(self.busy & ~self.finished | new),
            self.cancelled.eq(self.cancelled & ~new | cancel),
            self.shared.eq(self.shared & ~new | when(kind.as_value()[SHARED_BIT], new)),
            self.due.eq(self.due & ~self.answered | self.finished | this_slot(is_job & ~accept)),
        ]
        with m.If(self.hello):
            m.d.sync += greeted.eq(1)
            m.d.sync += [flags.eq(0) for flags in (used, self.waiting, self.busy, self.due)]
        return m
