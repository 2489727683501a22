"""Tells whether a king is attacked, by looking outward from it."""

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.rules.encoding import Piece, Square

from .mailbox import Occupant
from .steps import AHEAD, STEPS, STEPS_OF, slides, stepped, takes_step


class Sentry(wiring.Component):
    """From ``start`` it follows each step from the ``king``, until it is ``done``.

    While it is ``busy`` it reads the ``occupant`` of its ``square``, and ``king`` and ``black``,
    the king's colour, must hold still. ``attacked`` holds from ``done`` until the next start.
    """

    start: In(1)
    king: In(Square)
    black: In(1)
    occupant: In(Occupant)
    square: Out(Square)
    busy: Out(1)
    done: Out(1)
    attacked: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        step = Signal(range(len(STEPS)))
        far = Signal()
        occupant = Signal(Occupant)
        m.d.sync += [occupant.eq(self.occupant), self.done.eq(0)]

        def end(attacked: int) -> None:
            m.d.sync += [self.attacked.eq(attacked), self.done.eq(1), self.busy.eq(0)]
            m.next = "IDLE"

        def turn() -> None:
            m.d.sync += [step.eq(step + 1), self.square.eq(self.king), far.eq(0)]
            m.next = "STEP"
            with m.If(step == len(STEPS) - 1):
                end(0)

        # Steps are symmetric: a piece attacks the king if the king, moving like it, would take it.
        pushes = (occupant.piece == Piece.PAWN) & (step == AHEAD)
        reaches = takes_step(occupant.piece, step) & ~pushes & (slides(occupant.piece) | ~far)
        onward, on_board = stepped(self.square, step, self.black)
        with m.FSM():
            with m.State("IDLE"), m.If(self.start):
                m.d.sync += [step.eq(0), self.square.eq(self.king), far.eq(0), self.busy.eq(1)]
                m.next = "STEP"
            with m.State("STEP"):  # Go one square on, unless that leaves the board.
                m.d.sync += self.square.eq(onward)
                m.next = "READ"
                with m.If(~on_board):
                    turn()
            with m.State("READ"):  # The mailbox takes most of a cycle.
                m.next = "JUDGE"
            with m.State("JUDGE"):  # An attacker ends the work, and any other piece the ray.
                with m.If(occupant.is_of(~self.black) & reaches):
                    end(1)
                with m.Elif(
                    (occupant.piece != Piece.NONE) | (step >= STEPS_OF[Piece.KNIGHT].start)
                ):
                    turn()
                with m.Else():
                    m.d.sync += far.eq(1)
                    m.next = "STEP"
        return m
