"""Tells the accumulator, cycle by cycle, which features a move adds and removes."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.position import rook_post
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.encoding import Move, Piece
from bellrook.hdl.spec.network import Feature


class Step(data.Struct):
    """One cycle's work on one perspective: to add the feature ``gain``, and remove ``loss``.

    black
        The perspective is Black's.
    first
        The step starts from an accumulator on the stack, and not from the step before.
    last
        The step completes the accumulator.
    from_parent
        The accumulator to start from is the parent's, as the move has been made by now.
    """

    valid: 1
    black: 1
    first: 1
    last: 1
    from_parent: 1
    gain: Feature
    loss: Feature


class Steps(wiring.Component):
    """A move has two steps: its own, and one for a victim or a castling rook. White's go first.

    =================  ====================  =======================  ==============
    State              A move with one step  With two                 No move
    =================  ====================  =======================  ==============
    the one before     White: nothing        White: the victim
    ``make``           White: the move       White: the move
    ``make_extra``                           White: the rook or pawn
    ``find_attacks``   Black: the move       Black: the other step    White: nothing
    ``find_captures``                        Black: the move          Black: nothing
    =================  ====================  =======================  ==============

    With no move, as at the top of a job, the accumulator is only read out again. The inputs are
    those of an ``Evaluator``.
    """

    state: In(State)
    move: In(Move)
    extra: In(1)
    last: In(Move)
    rook_file: In(3)
    black: In(1)
    wanted: In(1)
    step: Out(Step)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, move, last, step = self.state, self.move, self.last, self.step
        arriving = Signal()
        after_extra = Signal()
        moved = Signal()
        has_second = Signal()
        m.d.sync += [
            arriving.eq(state.make | state.make_extra),
            after_extra.eq(state.make_extra),
            moved.eq(state.find_attacks & arriving),
        ]
        with m.If(state.make | state.make_extra):
            m.d.sync += has_second.eq(state.make_extra | (move.captured != Piece.NONE))

        def take(**flags: Value | int) -> None:
            m.d.comb += step.valid.eq(self.wanted)
            m.d.comb += [step[name].eq(flag) for name, flag in flags.items()]

        with m.If(state.pick_aggressor | state.fetch):
            take(first=1)
            self._victim(m, move, self.black)
        with m.If(state.null_move):
            take(first=1)
        with m.If(state.make):
            take(last=~self.extra)
            self._own(m, move, self.black)
        with m.If(state.make_extra):
            take(last=1)
            self._extra(m, last, ~self.black)
        with m.If(state.find_attacks & arriving):
            take(black=1, first=1, from_parent=1, last=~has_second)
            with m.If(after_extra):
                self._extra(m, last, ~self.black)
            with m.Elif(has_second):
                self._victim(m, last, ~self.black)
            with m.Else():
                self._own(m, last, ~self.black)
        with m.If(state.find_captures & moved & has_second):
            take(black=1, last=1)
            self._own(m, last, ~self.black)
        with m.If(state.find_attacks & ~arriving | state.find_captures & ~moved):
            take(black=state.find_captures, first=1, last=1)
        return m

    def _feature(self, is_black: Value, piece: Value, file: Value, rank: Value) -> Value:
        perspective = self.step.black
        return Cat(
            (file | Const(0, 3))[:3], Mux(perspective, ~rank, rank), is_black ^ perspective, piece
        )

    def _own(self, m: Module, move: Move, by_black: Value) -> None:
        origin, target = move.origin, move.target
        m.d.comb += [
            self.step.gain.eq(self._feature(by_black, move.placed, target.file, target.rank)),
            self.step.loss.eq(self._feature(by_black, move.piece, origin.file, origin.rank)),
        ]

    def _victim(self, m: Module, move: Move, by_black: Value) -> None:
        victim = self._feature(~by_black, move.captured, move.target.file, move.target.rank)
        m.d.comb += self.step.loss.eq(victim)

    def _extra(self, m: Module, move: Move, by_black: Value) -> None:
        step, rank = self.step, move.origin.rank
        with m.If(move.piece == Piece.KING):
            corner, post = self.rook_file, rook_post(move)
            m.d.comb += step.gain.eq(self._feature(by_black, Piece.ROOK, post, rank))
            m.d.comb += step.loss.eq(self._feature(by_black, Piece.ROOK, corner, rank))
        with m.Else():
            m.d.comb += step.loss.eq(self._feature(~by_black, Piece.PAWN, move.target.file, rank))
