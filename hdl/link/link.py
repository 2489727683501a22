"""Everything between the wire and the cores."""

from amaranth import Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.presets import Preset
from bellrook.hdl.primitives.feed import Wires
from bellrook.hdl.protocol.identity import identity_of
from bellrook.hdl.protocol.layouts import TableStatus

from .dispatcher import CorePort, Dispatcher
from .framing import Deframer, Framer
from .job_queue import JobQueue
from .responder import Responder


class Link(wiring.Component):
    """Speaks the byte protocol on ``rx`` and ``tx``, and runs the jobs on ``cores``.

    table_status
        Is reported with the identity.
    restart
        The cores must drop their jobs: there was a ``reset`` or a ``HELLO``.
    busy
        A job has no result yet.
    error
        A damaged frame has come since the last ``HELLO``.
    """

    def __init__(self, preset: Preset, clock_hz: int = 0, build: int = 0) -> None:
        self._preset, self._identity = preset, identity_of(preset, clock_hz, build)
        super().__init__(
            {
                "reset": In(1),
                "rx": In(stream.Signature(8, always_ready=True)),
                "tx": Out(stream.Signature(8)),
                "table_status": In(TableStatus),
                "cores": Out(CorePort()).array(preset.cores),
                "restart": Out(1),
                "busy": Out(1),
                "error": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        wires, slots, reset = Wires(self), self._preset.slots, self.reset
        deframer = wires.add("deframer", Deframer(), reset=reset)
        queue = wires.add("queue", JobQueue(slots), reset=reset)
        responder = wires.add("responder", Responder(slots, self._identity), reset=reset)
        framer = wires.add("framer", Framer(), reset=reset)
        dispatcher = wires.add("dispatcher", Dispatcher(len(self.cores), slots), reset=self.restart)

        wires.join(wiring.flipped(self.rx), deframer.wire)
        wires.join(deframer.byte, queue.byte)
        wires.join(dispatcher.result, responder.result)
        wires.join(responder.body, framer.body)
        wires.join(framer.wire, wiring.flipped(self.tx))
        for inner, outer in zip(dispatcher.cores, self.cores, strict=True):
            wires.join(inner, wiring.flipped(outer))
        wires.pass_on(deframer, queue, "good")
        wires.pass_on(queue, dispatcher, "waiting cancelled shared data stale")
        wires.pass_on(dispatcher, queue, "started address")
        wires.pass_on(queue, responder, "hello id due busy reply_id")
        wires.pass_on(self, responder, "table_status")
        wires.pass_on(responder, queue, "answered reply_slot")
        # A job that ends just as the queue is emptied belongs to the host that has gone.
        wires.feed(queue, finished=Mux(self.restart, 0, dispatcher.finished))

        wires.hold(self, restart=reset | queue.hello, busy=queue.busy.any())
        wires.hold(self, error=(self.error | deframer.bad) & ~self.restart)
        return wires.checked()
