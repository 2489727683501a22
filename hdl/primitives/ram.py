"""Memories, large and small."""

from collections.abc import Iterable

from amaranth import Module, Value
from amaranth.hdl import ShapeLike
from amaranth.lib.memory import Memory

COMMON = "common_to_searches"
"""The attribute of a memory that two interleaved searches can share, as both write it alike."""


def block_ram(
    shape: ShapeLike, depth: int, init: list[int] | None = None, *, common: bool = False
) -> Memory:
    """A memory that synthesis must not build from logic cells, however shallow it is.

    Within a core, use a word only in the cycle after it is read. If two searches are interleaved,
    the port then moves on to the other's.
    """
    attrs = {"ram_style": "block"} | ({COMMON: "yes"} if common else {})
    return Memory(shape=shape, depth=depth, init=init or [], attrs=attrs)


def logic_ram(shape: ShapeLike, depth: int, init: list[int] | None = None) -> Memory:
    """A memory made of an ECP5's logic cells. An iCE40 has none such."""
    return Memory(shape=shape, depth=depth, init=init or [], attrs={"ram_style": "distributed"})


def look_up(m: Module, name: str, values: Iterable[int], index: Value) -> Value:
    """The value at ``index``, at once: a small ROM, which synthesis turns into logic."""
    init = list(values)
    m.submodules[name] = rom = Memory(shape=range(max(init) + 1), depth=len(init), init=init)
    port = rom.read_port(domain="comb")
    m.d.comb += port.addr.eq(index)
    return port.data
