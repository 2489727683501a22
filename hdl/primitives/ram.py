"""Memories, large and small."""

from collections.abc import Iterable

from amaranth import Module, Value
from amaranth.hdl import ShapeLike
from amaranth.lib.memory import Memory


def block_ram(shape: ShapeLike, depth: int, init: list[int] | None = None) -> Memory:
    """A memory that synthesis must not build from logic cells, however shallow it is."""
    return Memory(shape=shape, depth=depth, init=init or [], attrs={"ram_style": "block"})


def logic_ram(shape: ShapeLike, depth: int, init: list[int] | None = None) -> Memory:
    """A memory made of an ECP5's logic cells. An iCE40 has none such.

    One with contents may never be written. Yosys has no such style for a ROM, so is left to choose.
    """
    attrs = {} if init else {"ram_style": "distributed"}
    return Memory(shape=shape, depth=depth, init=init or [], attrs=attrs)


def look_up(m: Module, name: str, values: Iterable[int], index: Value) -> Value:
    """The value at ``index``, at once: a small ROM, which synthesis turns into logic."""
    init = list(values)
    m.submodules[name] = rom = Memory(shape=range(max(init) + 1), depth=len(init), init=init)
    port = rom.read_port(domain="comb")
    m.d.comb += port.addr.eq(index)
    return port.data
