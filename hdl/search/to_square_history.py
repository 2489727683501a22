"""To-square history: the squares on which each side's quiet moves have lately given a cutoff."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import select, when
from bellrook.hdl.rules.encoding import Square
from bellrook.hdl.spec.stages import Stage
from bellrook.hdl.spec.techniques import FAILURE_BITS

from .stages import StageFrame


class ToSquareHistory(wiring.Component):
    """Holds one bit for each side and square. A cutoff sets the bit, and an occasional failure
    clears it.

    on
        The technique's switch.
    frame
        From ``Stages``.
    cutoff
        While unmaking a move to ``target``: it is quiet, and gives a cutoff.
    fails
        The same, but the move belongs to the stage ``SAFE`` and gives no cutoff.
    history_squares
        The mover's bits, in each cycle in which the arbiter may pick a safe move's target.
    """

    state: In(State)
    on: In(1)
    black: In(1)
    frame: In(StageFrame)
    cutoff: In(1)
    fails: In(1)
    target: In(Square)
    forget: In(1)
    history_squares: Out(64)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, frame = self.state, self.frame
        sides = Signal(64, name="white_squares"), Signal(64, name="black_squares")

        # A cutoff is known too late in its cycle to reach all the squares, so it is held for one.
        target = Signal(Square)
        was_cutoff = Signal()
        failed = Signal()
        failures = Signal(FAILURE_BITS)
        m.d.sync += [
            target.eq(self.target),
            was_cutoff.eq(state.unmake & self.on & self.cutoff),
            failed.eq(state.unmake & self.on & self.fails),
            failures.eq(failures + failed),
        ]
        for black, squares in enumerate(sides):
            changes = (was_cutoff | failed & failures.all()) & (self.black == black)
            with m.If(changes):
                square = select(target, 1)
                m.d.sync += squares.eq(squares & ~square | when(was_cutoff, square))
        with m.If(self.forget):
            m.d.sync += [failures.eq(0), *(squares.eq(0) for squares in sides)]

        starting = state.find_victims & (frame.upcoming == Stage.SAFE)
        going_on = state.pick_aggressor & (frame.stage == Stage.SAFE)
        m.d.sync += self.history_squares.eq(0)
        with m.If(self.on & (starting | going_on)):
            m.d.sync += self.history_squares.eq(Mux(self.black, *reversed(sides)))
        return m
