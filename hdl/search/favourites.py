"""History by the square: where each side's quiet moves have lately refuted a position."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import select, when
from bellrook.hdl.rules.encoding import Square
from bellrook.hdl.spec.stages import Stage
from bellrook.hdl.spec.techniques import FAILURE_BITS

from .stages import StageFrame


class Favourites(wiring.Component):
    """Keeps one bit a square, and no counter. A square that often fails is soon struck off.

    on, frame
        The technique's switch; this position's stages.
    refutes, fails, target
        While unmaking a quiet move to ``target``: it is a cutoff; it is safe, and no cutoff.
    favoured
        The mover's squares, in each cycle in which the arbiter may pick a safe move's target.
    """

    state: In(State)
    on: In(1)
    black: In(1)
    frame: In(StageFrame)
    refutes: In(1)
    fails: In(1)
    target: In(Square)
    forget: In(1)
    favoured: Out(64)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, frame = self.state, self.frame
        sides = Signal(64, name="white_squares"), Signal(64, name="black_squares")

        # The verdict comes too late in its cycle to reach all the squares, so it waits for one.
        target = Signal(Square)
        refuted = Signal()
        failed = Signal()
        failures = Signal(FAILURE_BITS)
        m.d.sync += [
            target.eq(self.target),
            refuted.eq(state.unmake & self.on & self.refutes),
            failed.eq(state.unmake & self.on & self.fails),
            failures.eq(failures + failed),
        ]
        for black, squares in enumerate(sides):
            judged = (refuted | failed & failures.all()) & (self.black == black)
            with m.If(judged):
                square = select(target, 1)
                m.d.sync += squares.eq(squares & ~square | when(refuted, square))
        with m.If(self.forget):
            m.d.sync += [failures.eq(0), *(squares.eq(0) for squares in sides)]

        starting = state.find_victims & (frame.upcoming == Stage.SAFE)
        going_on = state.pick_aggressor & (frame.stage == Stage.SAFE)
        m.d.sync += self.favoured.eq(0)
        with m.If(self.on & (starting | going_on)):
            m.d.sync += self.favoured.eq(Mux(self.black, *reversed(sides)))
        return m
