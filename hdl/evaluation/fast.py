"""The fast evaluation: material and piece-square values, kept up by make and unmake."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.position import rook_post
from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.primitives.stack import Pointer, parent_of
from bellrook.hdl.primitives.states import State
from bellrook.hdl.protocol.layouts import RegisterWrite
from bellrook.hdl.protocol.packing import pack
from bellrook.hdl.rules.encoding import Move, Piece, Score, Square
from bellrook.hdl.spec.pages import Page
from bellrook.hdl.spec.terms import PHASE_BITS
from bellrook.hdl.weights.weights import Weights


class TaperedValue(data.Struct):
    """A value at phase 0, and what the middlegame adds to it."""

    endgame: Score
    slope: Score


def entry(piece: Value, file: Value, rank: Value) -> Value:
    """The table's index for a piece on its own side's ``rank``. The two wings share entries."""
    file = (file | Const(0, 3))[:3]
    return Cat(Mux(file[2], ~file[:2], file[:2]), (rank | Const(0, 3))[:3], piece)


class FastEvaluator(wiring.Component):
    """``score`` is an ``Evaluator``'s ``fast_score``. The other ports are as in ``Evaluator``."""

    state: In(State)
    move: In(Move)
    last: In(Move)
    rook_file: In(3)
    black: In(1)
    pointer: In(Pointer)
    clear: In(1)
    write: In(RegisterWrite)
    phase: In(PHASE_BITS)
    score: Out(Score)

    def __init__(self, plies: int, weights: Weights, *, stack_in_logic: bool = False) -> None:
        super().__init__()
        self._plies, self._in_logic = plies, stack_in_logic
        self._table = [
            pack(TaperedValue, endgame=low, slope=slope) for low, slope in weights.piece_table()
        ]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        value = self._keep_sum(m, *self._look_up(m))
        m.d.comb += self.score.eq(value.endgame + (value.slope * self.phase >> PHASE_BITS))
        return m

    def _look_up(self, m: Module) -> tuple[TaperedValue, TaperedValue]:
        """What the side that moves next gains and loses by the last cycle's step of a move."""
        state, move, last, write = self.state, self.move, self.last, self.write
        m.submodules.table = table = block_ram(TaperedValue.as_shape().size, 256, self._table)
        store = table.write_port(granularity=Score.width)
        gain, loss = table.read_port(), table.read_port()
        pages = Cat(write.to(Page.PIECE_ENDGAME), write.to(Page.PIECE_SLOPE))
        m.d.comb += [
            store.addr.eq(write.index),
            store.data.eq(write.value.replicate(2)),
            store.en.eq(pages),
            gain.en.eq(~pages.any()),
            loss.en.eq(~pages.any()),
        ]

        def seen_by(black: Value, piece: Value, square: Square) -> Value:
            return entry(piece, square.file, Mux(black, ~square.rank, square.rank))

        # Entry 0, for no piece, is zero.
        with m.If(state.make):
            m.d.comb += gain.addr.eq(seen_by(self.black, move.piece, move.origin))
            m.d.comb += loss.addr.eq(seen_by(self.black, move.placed, move.target))
        with m.Elif(state.make_extra & (last.piece == Piece.KING)):
            m.d.comb += gain.addr.eq(entry(Piece.ROOK, self.rook_file, 0))
            m.d.comb += loss.addr.eq(entry(Piece.ROOK, rook_post(last), 0))
        with m.Elif(state.make_extra):
            m.d.comb += loss.addr.eq(entry(Piece.PAWN, last.target.file, 3))
        with m.Elif(~state.null_move):
            m.d.comb += loss.addr.eq(seen_by(~self.black, move.captured, move.target))
        return TaperedValue(gain.data), TaperedValue(loss.data)

    def _keep_sum(self, m: Module, gain: TaperedValue, loss: TaperedValue) -> TaperedValue:
        state = self.state
        value: TaperedValue = Signal(TaperedValue)
        parent = parent_of(m, value, self.pointer, state.make, self._plies, in_logic=self._in_logic)
        arriving = Signal()
        m.d.sync += arriving.eq(state.make | state.make_extra)
        with m.If(self.clear):
            m.d.sync += value.eq(0)
        with m.Elif(state.unmake):
            m.d.sync += value.eq(parent)
        with m.Elif(state.make | arriving):
            for field in ("endgame", "slope"):
                # The move hands the sum to the other side: -x is ~x + 1.
                turned = Mux(state.make, ~value[field], value[field])
                change = gain[field] - loss[field]
                m.d.sync += value[field].eq(turned + change + state.make)
        return value
