"""Piece-to history: how often each piece's quiet move to each square has lately given a cutoff."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.encoding import Move, Piece
from bellrook.hdl.spec.constants import DEFAULTS
from bellrook.hdl.spec.pruning import MOST_HISTORY

ADDRESS_BITS = 10
"""An address is made of a side, a piece and a target square."""


class PieceToHistory(wiring.Component):
    """Looks a ``move`` up as it is made, and updates the ``last`` move as it is unmade.

    on
        The technique's switch.
    cutoff
        While unmaking: the move is quiet, and gives a cutoff.
    fails
        While unmaking: the move is quiet and legal, and gives no cutoff.
    forget, busy
        ``forget`` starts to wipe the table, which is ``busy`` until that is done.
    history, has_history
        In ``find_attacks``: the history of the move that led here. Only a quiet move has one.
    """

    state: In(State)
    on: In(1)
    black: In(1)
    move: In(Move)
    last: In(Move)
    cutoff: In(1)
    fails: In(1)
    forget: In(1)
    busy: Out(1)
    history: Out(range(MOST_HISTORY + 1))
    has_history: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, move, last, size = self.state, self.move, self.last, 1 << ADDRESS_BITS
        start, bonus = DEFAULTS.history_start, DEFAULTS.history_bonus
        m.submodules.table = table = block_ram(range(MOST_HISTORY + 1), size, [start] * size)
        write, read = table.write_port(), table.read_port()
        made = Cat(move.target, move.piece, self.black)
        unmade = Cat(last.target, last.piece, ~self.black)

        was_cutoff = Signal()
        failed = Signal()
        m.d.sync += [
            was_cutoff.eq(state.unmake & self.on & self.cutoff),
            failed.eq(state.unmake & self.on & self.fails),
        ]
        with m.If(state.make):
            m.d.sync += self.has_history.eq(self.on & (move.captured == Piece.NONE))
        history = read.data
        raised = Mux(history > MOST_HISTORY - bonus, MOST_HISTORY, history + bonus)
        m.d.comb += [
            read.addr.eq(Mux(state.make, made, unmade)),
            read.en.eq(state.make | state.make_extra | state.unmake),
            write.data.eq(Mux(self.busy, start, Mux(was_cutoff, raised, history - 1))),
            write.en.eq(self.busy | was_cutoff | failed & history.any()),
            self.history.eq(history),
        ]
        with m.If(self.busy):
            m.d.sync += [write.addr.eq(write.addr + 1), self.busy.eq(~write.addr.all())]
        with m.Elif(state.unmake):
            m.d.sync += write.addr.eq(unmade)
        with m.If(self.forget):
            m.d.sync += [self.busy.eq(1), write.addr.eq(0)]
        return m
