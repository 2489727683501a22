"""The search stack. Each part of the core keeps its own share of it, in block RAM."""

from typing import Any

from amaranth import Module, Mux, Shape, Value
from amaranth.hdl import ShapeLike
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.spec.sizes import MAX_PLIES

from .ram import block_ram, logic_ram


class Pointer(data.Struct):
    """``ply`` is the distance from the root; ``below`` is the next cycle's parent, bar a push."""

    ply: range(MAX_PLIES)
    below: range(MAX_PLIES)


class Stack(wiring.Component):
    """Saves ``frame`` on ``push``, and shows the frame of the ply below as ``parent``.

    ``parent`` is valid from two cycles after a push, and from one cycle after a pop. A ``late``
    stack is pushed in the cycle after the move, when the pointer has already risen. One that is
    ``in_logic`` spends logic cells to save block RAM. A stack of one frame is a register.
    """

    def __init__(
        self, layout: ShapeLike, plies: int, *, late: bool = False, in_logic: bool = False
    ) -> None:
        super().__init__(
            {"pointer": In(Pointer), "push": In(1), "frame": In(layout), "parent": Out(layout)}
        )
        ram = logic_ram if in_logic else block_ram
        self._frames = ram(Shape.cast(layout).width, plies) if plies > 1 else None
        self._late = late

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if not (frames := self._frames):
            with m.If(self.push):
                m.d.sync += self.parent.eq(self.frame)
            return m
        m.submodules.frames = frames
        write, read = frames.write_port(), frames.read_port()
        m.d.comb += [
            write.addr.eq(self.pointer.below if self._late else self.pointer.ply),
            write.data.eq(self.frame),
            write.en.eq(self.push),
            read.addr.eq(self.pointer.below),
            # If a read could meet a write, Yosys would add logic to define the outcome.
            read.en.eq(~self.push),
            self.parent.eq(read.data),
        ]
        return m


def parent_of(
    m: Module, frame: Value | data.View, pointer: Pointer, push: Value, plies: int, **options: bool
) -> Any:
    """Gives ``m`` a ``Stack`` with those ``options``, and returns its ``parent``."""
    m.submodules.stack = stack = Stack(frame.shape(), plies, **options)
    m.d.comb += [stack.pointer.eq(pointer), stack.push.eq(push), stack.frame.eq(frame)]
    return stack.parent


class PromptStack(wiring.Component):
    """A stack that keeps the ``parent`` in a register, and so must be told of a ``pop``.

    That spares the parent's readers the block RAM's delay, which is a third of a cycle.
    """

    def __init__(self, layout: data.Layout, plies: int) -> None:
        self._rest = Stack(layout, plies)
        super().__init__({**self._rest.signature.members, "pop": In(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.rest = rest = self._rest
        m.d.comb += [rest.pointer.eq(self.pointer), rest.push.eq(self.push)]
        m.d.comb += rest.frame.eq(self.parent)
        with m.If(self.push | self.pop):
            m.d.sync += self.parent.eq(Mux(self.pop, rest.parent, self.frame))
        return m
