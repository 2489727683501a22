"""The SDRAM's pins, each behind a register in its I/O cell. docs/memory.md has their timing."""

from amaranth import Module, Value
from amaranth.build import Platform
from amaranth.lib import io, wiring
from amaranth.lib.wiring import In

from .sdram import Pins

LATE = "late"
"""The clock domain whose edges come a quarter of a cycle after the chip's."""


class SdramPads(wiring.Component):
    """The SDRAM's clock leaves by a register too, so that it is as late as the other outputs."""

    pins: In(Pins())

    def elaborate(self, platform: Platform) -> Module:
        m = Module()
        port, pins = platform.request("sdram", dir="-"), self.pins
        m.submodules.clk = clock = io.DDRBuffer("o", port.clk, o_domain=LATE)
        m.d.comb += [clock.o[0].eq(1), clock.o[1].eq(0)]

        we, cas, ras = ~Value.cast(pins.command)  # The resource inverts these, and `cs`, itself.
        outputs = {"clk_en": pins.clock_enable, "cs": 1, "we": we, "cas": cas, "ras": ras}
        outputs |= {"ba": pins.bank, "a": pins.address, "dqm": pins.masked.replicate(2)}
        for name, value in outputs.items():
            m.submodules[name] = buffer = io.FFBuffer("o", getattr(port, name))
            m.d.comb += buffer.o.eq(value)

        m.submodules.dq = dq = io.FFBuffer("io", port.dq)
        m.d.comb += [dq.o.eq(pins.data), dq.oe.eq(pins.driving), pins.sensed.eq(dq.i)]
        return m
