import pytest
from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from bellrook.boards.bitstream import top
from bellrook.hdl.table.port import TablePort


class Echo(wiring.Component):
    """Has the chip's ports, sends bytes back through a block RAM, and shows its memory's status."""

    def __init__(self, preset, **_):
        members = {"reset": In(1), "busy": Out(1), "error": Out(1)}
        members |= {
            "rx": In(stream.Signature(8, always_ready=True)),
            "tx": Out(stream.Signature(8)),
        }
        if preset.has_memory_port:
            members["memory"] = Out(TablePort(preset.shared_bits))
        super().__init__(members)

    def elaborate(self, platform):
        m = Module()
        m.submodules.ram = ram = Memory(shape=8, depth=256, init=[], attrs={"ram_style": "block"})
        write, read = ram.write_port(), ram.read_port()
        m.d.comb += [write.addr.eq(self.rx.payload), write.data.eq(~read.data), write.en.eq(1)]
        m.d.comb += [read.addr.eq(self.rx.payload + 1), self.tx.payload.eq(read.data)]
        m.d.sync += self.tx.valid.eq(self.rx.valid)
        if hasattr(self, "memory"):
            status = self.memory.status
            m.d.sync += [self.busy.eq(status.busy), self.error.eq(status.failed)]
        return m


@pytest.fixture
def echo(monkeypatch):
    """Stands in for the chip, which takes seconds to describe and minutes to build."""
    monkeypatch.setattr(top, "Chip", Echo)
