"""Two searches in the logic of one core, which takes them by turns. See docs/interleaving.md"""

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.presets import Preset
from bellrook.hdl.toolchain.export import instance_of

from .core import CorePorts

MODULE, TURN = "interleaved_core", "turn"


class InterleavedCore(wiring.Component):
    """Stands for the netlist that the build makes out of a ``Core``.

    ``turn`` must alternate. In each cycle the ports are those of that search's core, for which one
    cycle then passes.
    """

    def __init__(self, preset: Preset) -> None:
        super().__init__({**CorePorts(preset).members, TURN: In(1)})

    def elaborate(self, platform: object) -> object:
        return instance_of(MODULE, self)


class Pair(wiring.Component):
    """Makes a ``core`` like ``InterleavedCore`` look like two ``cores`` that work in every cycle.

    What comes for one cycle is kept for its search's turn, and what must last is kept from it.
    """

    def __init__(self, preset: Preset, core: wiring.Component) -> None:
        super().__init__({"cores": Out(CorePorts(preset)).array(2)})
        self._core, self._has_table = core, preset.has_table

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = self._core
        m.d.sync += core.turn.eq(~core.turn)
        for number, port in enumerate(self.cores):
            mine = core.turn == number
            self._job(m, port, mine)
            if self._has_table:
                self._store(m, port.shared_table, mine)
        return m

    def _job(self, m: Module, port: wiring.PureInterface, mine: Value) -> None:
        core, result = self._core, port.result
        reset = _until_turn(m, port.reset, mine)
        taken = _until_turn(m, result.ready & result.valid, mine)
        with m.If(mine):
            m.d.comb += [
                core.reset.eq(reset),
                core.cancel.eq(port.cancel),
                core.request.valid.eq(port.request.valid),
                core.request.payload.eq(port.request.payload),
                port.request.ready.eq(core.request.ready),
                core.result.ready.eq(taken),
            ]
            m.d.sync += [
                port.reading.eq(core.reading),
                result.valid.eq(core.result.valid),
                result.payload.eq(core.result.payload),
            ]
        with m.If(port.reset | reset | result.ready & result.valid | taken):
            m.d.sync += [result.valid.eq(0), port.reading.eq(1)]

    def _store(self, m: Module, port: wiring.PureInterface, mine: Value) -> None:
        core = self._core.shared_table
        replied, word = _until_turn(m, port.reply.valid, mine), Signal.like(port.reply.payload)
        with m.If(port.reply.valid):
            m.d.sync += word.eq(port.reply.payload)
        m.d.comb += port.request.payload.eq(core.request.payload)
        with m.If(mine):
            m.d.comb += [
                port.request.valid.eq(core.request.valid),
                core.request.ready.eq(port.request.ready),
                core.reply.valid.eq(replied),
                core.reply.payload.eq(word),
                port.forget.eq(core.forget),
                core.status.eq(port.status),
            ]


def _until_turn(m: Module, pulse: Value, mine: Value) -> Signal:
    waiting = Signal()
    m.d.sync += waiting.eq(pulse | waiting & ~mine)
    return waiting
