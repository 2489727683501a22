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


def _lost(move: Move) -> Value:
    return units(move.captured) + units(move.piece) - units(move.placed)


class Material(wiring.Component):
    """Counts the pieces as a ``move`` is made and the ``last`` unmade; ``clear`` leaves none.

    At a ``phase`` of 0, there is one minor piece at most.
    """

    state: In(State)
    move: In(Move)
    last: In(Move)
    clear: In(1)
    phase: Out(PHASE_BITS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, material, counted = self.state, Signal(8), Signal(8)
        change = Mux(state.make, -_lost(self.move), _lost(self.last))
        with m.If(self.clear | state.make | state.unmake):
            m.d.comb += counted.eq(Mux(self.clear, 0, material + change))
            m.d.sync += self.phase.eq(Mux(counted >= 2 * PHASES, PHASES - 1, counted[1:]))
            m.d.sync += material.eq(counted)
        return m
