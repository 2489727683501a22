"""Killer moves: the last two quiet moves to give a cutoff, at each ply."""

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import logic_ram
from bellrook.hdl.primitives.states import State
from bellrook.hdl.primitives.wiper import Wipe, write_or_wipe
from bellrook.hdl.rules.encoding import FromTo
from bellrook.hdl.spec.sizes import MAX_PLIES


class Killers(wiring.Component):
    """``moves`` are this ply's killers, newest first.

    They are valid from ``find_captures`` on, and straight after ``unmake``.

    cutoff
        While unmaking: the ``last`` move is quiet, and gives a cutoff in a position that uses
        killers.
    """

    state: In(State)
    ply: In(range(MAX_PLIES))
    last: In(FromTo)
    cutoff: In(1)
    wipe: In(Wipe)
    moves: Out(FromTo).array(2)

    def __init__(self, plies: int) -> None:
        super().__init__()
        self._plies = plies

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, last, both = self.state, self.last, Cat(self.moves)
        m.submodules.pairs = pairs = logic_ram(len(both), self._plies)
        write, read = pairs.write_port(), pairs.read_port(domain="comb")

        newest = Signal(FromTo)
        noting = Signal()
        m.d.sync += [
            both.eq(read.data),
            newest.eq(last),
            noting.eq(state.unmake & self.cutoff),
        ]
        m.d.comb += read.addr.eq(self.ply - state.unmake)
        is_new, pair = noting & (newest != self.moves[0]), Cat(newest, self.moves[0])
        write_or_wipe(m, write, self.wipe, enable=is_new, address=self.ply, value=pair)
        return m
