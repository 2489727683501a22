"""The phase of the game, which the evaluator and the search both need."""

from amaranth import Array as Table
from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.encoding import Move, Piece
from bellrook.hdl.spec.terms import PHASE_BITS, PHASE_UNITS, PHASES


def units(piece: Value) -> Value:
    table = [PHASE_UNITS.get(known, 0) for known in Piece]
    return Table([*table, 0])[Value.cast(piece)]


class Material(wiring.Component):
    """Counts the pieces as the ``last`` move is made and unmade; ``clear`` says there are none.

    ``phase`` is valid from ``find_captures`` on. At 0, there is one minor piece at most.
    """

    state: In(State)
    last: In(Move)
    clear: In(1)
    phase: Out(PHASE_BITS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, last = self.state, self.last
        lost = units(last.captured) + units(last.piece) - units(last.placed)
        material = Signal(8)
        arriving = Signal()
        m.d.sync += arriving.eq(state.make | state.make_extra)
        counted = Mux(self.clear, 0, Mux(state.unmake, material + lost, material - lost))[:8]
        with m.If(self.clear | state.unmake | arriving & state.find_attacks):
            m.d.sync += material.eq(counted)
            m.d.sync += self.phase.eq(Mux(counted >= 2 * PHASES, PHASES - 1, counted[1:]))
        return m
