"""A job's counters and best move."""

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.protocol.layouts import COUNTER_BITS, BestMove
from bellrook.hdl.rules.encoding import FromTo, Piece


class Counters(wiring.Component):
    """Counts ``nodes`` and ``cycles`` from ``begin``, and holds the last move to be ``chosen``.

    ``spent`` rises two cycles after ``counted`` brings the nodes up to a ``budget`` other than
    zero. A move that is ``looked_up`` is the one ``found`` in the table, which names no piece.
    """

    begin: In(1)
    running: In(1)
    counted: In(1)
    budget: In(32)
    last: In(FromTo)
    placed: In(Piece)
    chosen: In(1)
    found: In(FromTo)
    looked_up: In(1)
    nodes: Out(COUNTER_BITS)
    cycles: Out(COUNTER_BITS)
    move: Out(BestMove)
    spent: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        limited = Signal()
        m.d.sync += limited.eq(self.budget != 0)
        m.d.sync += self.spent.eq(limited & (self.nodes[: len(self.budget)] == self.budget))
        with m.If(self.running):
            m.d.sync += self.cycles.eq(self.cycles + 1)
        with m.If(self.counted):
            m.d.sync += self.nodes.eq(self.nodes + 1)
        with m.If(self.chosen):
            m.d.sync += [self.move[name].eq(self.last[name]) for name in ("origin", "target")]
            m.d.sync += self.move.placed.eq(self.placed)
        with m.If(self.looked_up):
            m.d.sync += [self.move[name].eq(self.found[name]) for name in ("origin", "target")]
            m.d.sync += self.move.placed.eq(self.found.as_value().any())
        with m.If(self.begin):
            m.d.sync += [self.nodes.eq(0), self.cycles.eq(0), self.move.eq(0)]
        return m
