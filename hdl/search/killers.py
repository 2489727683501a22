"""Killer moves: the last two quiet moves to give a cutoff, at each ply."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.encoding import FromTo
from bellrook.hdl.spec.sizes import MAX_PLIES


class Killers(wiring.Component):
    """``moves`` are this ply's killers, newest first.

    They are valid from ``find_captures`` on, and straight after ``unmake``.

    cutoff
        While unmaking: the ``last`` move is quiet, and gives a cutoff in a position that uses
        killers.
    forget, busy
        ``forget`` starts to wipe the killers, which are ``busy`` until that is done.
    """

    state: In(State)
    ply: In(range(MAX_PLIES))
    last: In(FromTo)
    cutoff: In(1)
    forget: In(1)
    busy: Out(1)
    moves: Out(FromTo).array(2)

    def __init__(self, plies: int) -> None:
        super().__init__()
        self._plies = plies

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, last, both = self.state, self.last, Cat(self.moves)
        m.submodules.pairs = pairs = Memory(
            shape=len(both), depth=self._plies, init=[], attrs={"ram_style": "distributed"}
        )
        write, read = pairs.write_port(), pairs.read_port(domain="comb")

        newest = Signal(FromTo)
        noting = Signal()
        wiped = Signal(range(self._plies))
        m.d.sync += [
            both.eq(read.data),
            newest.eq(last),
            noting.eq(state.unmake & self.cutoff),
        ]
        m.d.comb += [
            read.addr.eq(self.ply - state.unmake),
            write.addr.eq(Mux(self.busy, wiped, self.ply)),
            write.data.eq(Mux(self.busy, 0, Cat(newest, self.moves[0]))),
            write.en.eq(self.busy | noting & (newest != self.moves[0])),
        ]
        with m.If(self.busy):
            m.d.sync += [wiped.eq(wiped + 1), self.busy.eq(~wiped.all())]
        with m.If(self.forget):
            m.d.sync += self.busy.eq(1)
        return m
