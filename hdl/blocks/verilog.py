"""Writes a block as Verilog, with a port for each field."""

from collections.abc import Iterator

from amaranth import Module, Value
from amaranth.lib import data, wiring

from bellrook.hdl.toolchain.export import to_verilog


def _fields(block: wiring.Component) -> Iterator[tuple[str, wiring.Flow, Value]]:
    for path, member, port in block.signature.flatten(block):
        name = "_".join(str(part) for part in path if part != "payload")
        layout = data.Layout.cast(port.shape()) if isinstance(port, data.View) else None
        if isinstance(layout, data.StructLayout):
            for field, _ in layout:
                yield f"{name}_{field}", member.flow, Value.cast(port[field])
        else:
            yield name, member.flow, Value.cast(port)


class NamedPorts(wiring.Component):
    """The ``block``, with ``move.payload.origin`` as ``move_origin``, and so on."""

    def __init__(self, block: wiring.Component) -> None:
        self._block = block
        super().__init__({name: flow(value.shape()) for name, flow, value in _fields(block)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.block = self._block
        for name, flow, value in _fields(self._block):
            port = getattr(self, name)
            m.d.comb += port.eq(value) if flow == wiring.Out else value.eq(port)
        return m


def block_verilog(block: wiring.Component, name: str) -> str:
    """Of any component, as the module ``name``. Its clock is ``clk``."""
    return to_verilog(NamedPorts(block), name)
