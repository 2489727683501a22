"""A perft counter, made of one move generator for each ply. Run it to write ``perft.v``."""

from itertools import pairwise
from pathlib import Path

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.blocks import ChessPosition, MoveGeneratorBlock, block_verilog


class Perft(wiring.Component):
    """Counts the ``leaves`` that lie ``depth`` plies below a ``position``.

    Each generator hands the position after its move to the next. A move waits until the next has
    taken that, and an end until the next is idle, so the first generator's end means all is done.
    Give it the next position only once it has given the last one's count.
    """

    reset: In(1)
    position: In(stream.Signature(ChessPosition))
    leaves: Out(stream.Signature(32))

    def __init__(self, depth: int) -> None:
        super().__init__()
        self._plies = [MoveGeneratorBlock() for _ in range(depth)]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules += self._plies
        m.d.comb += [ply.reset.eq(self.reset) for ply in self._plies]
        wiring.connect(m, wiring.flipped(self.position), self._plies[0].position)
        for parent, child in pairwise(self._plies):
            move, busy = parent.move, Signal(name="busy")
            m.d.comb += [
                child.position.payload.eq(parent.after),
                child.position.valid.eq(move.valid & ~move.payload.end),
                move.ready.eq(Mux(move.payload.end, ~busy, child.position.ready)),
            ]
            with m.If(child.position.valid & child.position.ready):
                m.d.sync += busy.eq(1)
            with m.If(child.move.valid & child.move.ready & child.move.payload.end | self.reset):
                m.d.sync += busy.eq(0)

        first, last, leaves = self._plies[0].move, self._plies[-1].move, self.leaves
        m.d.comb += last.ready.eq(1)
        with m.If(last.valid & ~last.payload.end):
            m.d.sync += leaves.payload.eq(leaves.payload + 1)
        with m.If(first.valid & first.ready & first.payload.end):
            m.d.sync += leaves.valid.eq(1)
        with m.If(leaves.valid & leaves.ready | self.reset):
            m.d.sync += [leaves.valid.eq(0), leaves.payload.eq(0)]
        return m


if __name__ == "__main__":
    Path("perft.v").write_text(block_verilog(Perft(depth=2), "perft"))
