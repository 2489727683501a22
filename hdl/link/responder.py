"""Keeps the results, and sends the replies that are due."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.protocol.layouts import Kind, Result, TableStatus, size_in_bytes

from .dispatcher import RESULT_BYTES, ResultByte
from .framing import BodyByte


class Responder(wiring.Component):
    """Answers a ``HELLO`` with ``identity``, and a due slot with its result, or with ``PENDING``.

    A result stays until the slot's next job ends, so it can be sent again. ``result`` is the
    dispatcher's, ``body`` the framer's, and the other ports are ``JobQueue``'s. ``table_status``
    is merged into the identity's last byte.
    """

    def __init__(self, slots: int, identity: bytes) -> None:
        self._slots, self._identity = slots, identity
        super().__init__(
            {
                "result": In(stream.Signature(ResultByte, always_ready=True)),
                "body": Out(stream.Signature(BodyByte)),
                "table_status": In(TableStatus),
                "hello": In(1),
                "id": In(8),
                "due": In(slots),
                "busy": In(slots),
                "answered": Out(slots),
                "reply_slot": Out(range(slots)),
                "reply_id": In(8),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        body, slot, result = self.body, self.reply_slot, self.result.payload

        # The identity follows the results in one memory.
        identity_at = max(self._slots * RESULT_BYTES, 1 << len(self._identity).bit_length())
        contents = [0] * identity_at + list(self._identity)
        m.submodules.replies = replies = block_ram(8, 2 * identity_at, contents)
        store, load = replies.write_port(), replies.read_port()
        m.d.comb += [
            store.addr.eq(Cat(result.offset, result.slot[: len(slot)])),
            store.data.eq(result.value),
            store.en.eq(self.result.valid),
            load.en.eq(~store.en),
        ]

        greeted = Signal()
        greeting = Signal(8)
        reply_id = Signal(8)
        kind = Signal(Kind)

        def send(value: Value, last: Signal | int, then: str) -> None:
            m.d.comb += [body.valid.eq(1), body.payload.value.eq(value), body.payload.last.eq(last)]
            with m.If(body.ready):
                with m.If(last):
                    m.next = "SEEK"
                with m.Else():
                    m.next = then

        with m.FSM():
            with m.State("SEEK"):  # Go round the slots until a reply is due.
                with m.If(greeted):
                    m.d.sync += [greeted.eq(0), reply_id.eq(greeting), kind.eq(Kind.IDENTITY)]
                    m.d.sync += load.addr.eq(identity_at)
                    m.next = "ID"
                with m.Elif(self.due.any()):
                    m.d.sync += slot.eq(slot + 1)
                    with m.If(self.due.bit_select(slot, 1)):
                        m.d.comb += self.answered.eq(1 << slot)
                        m.d.sync += [
                            reply_id.eq(self.reply_id),
                            kind.eq(Mux(self.busy.bit_select(slot, 1), Kind.PENDING, Kind.RESULT)),
                            load.addr.eq(Cat(Const(0, len(result.offset)), slot)),
                        ]
                        m.next = "ID"
            with m.State("ID"):  # Send the id,
                send(reply_id, 0, "KIND")
            with m.State("KIND"):  # the kind,
                send(kind, kind == Kind.PENDING, "LOAD")
            with m.State("LOAD"):  # and then read each byte, when no result is being stored,
                with m.If(load.en):
                    m.next = "BYTE"
            with m.State("BYTE"):  # and send it.
                result_end = load.addr[: len(result.offset)] == size_in_bytes(Result) - 1
                identity_end = load.addr == identity_at + len(self._identity) - 1
                value = load.data | Mux(identity_end, self.table_status, 0)
                send(value, Mux(load.addr[-1], identity_end, result_end), "LOAD")
                with m.If(body.ready):
                    m.d.sync += load.addr.eq(load.addr + 1)

        with m.If(self.hello):
            m.d.sync += [greeted.eq(1), greeting.eq(self.id)]
        return m
