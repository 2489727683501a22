"""Which of the search's techniques are in use."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.protocol.layouts import RegisterWrite, Setting
from bellrook.hdl.spec.techniques import Switches, Technique


class Switchboard(wiring.Component):
    """``switches`` are those that the host wrote, one cycle after ``searching`` rises.

    They and ``abdada`` are off after a reset. One that was not ``built`` is a constant, so
    synthesis drops the logic behind it.
    """

    write: In(RegisterWrite)
    searching: In(1)
    switches: Out(Switches)
    abdada: Out(1)

    def __init__(self, built: Technique) -> None:
        super().__init__()
        self._built = built

    def elaborate(self, platform: object) -> Module:
        m = Module()
        wanted = Signal(len(Technique))
        active = Signal.like(wanted)
        with m.If(self.write.sets(Setting.TECHNIQUES)):
            m.d.sync += wanted.eq(Cat(self.write.value, wanted))  # The high half comes first.
        with m.If(self.write.sets(Setting.ABDADA)):
            m.d.sync += self.abdada.eq(self.write.value)
        m.d.sync += active.eq(Mux(self.searching, wanted, 0))
        m.d.comb += self.switches.eq(
            Cat(
                bit if each in self._built else 0
                for bit, each in zip(active, Technique, strict=True)
            )
        )
        return m
