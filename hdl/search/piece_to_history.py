"""Piece-to history: how well each piece's quiet move to each square has lately done."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.primitives.stack import Pointer, parent_of
from bellrook.hdl.primitives.states import State
from bellrook.hdl.primitives.wiper import Wipe, write_or_wipe
from bellrook.hdl.rules.encoding import Move, Piece
from bellrook.hdl.spec.constants import DEFAULTS
from bellrook.hdl.spec.histories import (
    HISTORY_BITS,
    PIECE_TO_BITS,
    THREAT_BITS,
)

from .gravity import Pull, pulled
from .reductions import Eighths


class PieceToHistory(wiring.Component):
    """Looks a ``move`` up as it is made, and updates the ``last`` move once it is unmade.

    on
        The technique's switch.
    danger
        The squares that the opponent attacks, or none if the histories do not depend on threats.
    credit
        In ``find_attacks``: that of the move that led here. Only a quiet move has any.
    """

    state: In(State)
    on: In(1)
    pointer: In(Pointer)
    black: In(1)
    danger: In(64)
    move: In(Move)
    last: In(Move)
    pull: In(Pull)
    wipe: In(Wipe)
    credit: Out(Eighths)

    def __init__(self, plies: int, *, by_threats: bool) -> None:
        super().__init__()
        self._plies, self._address_bits = plies, PIECE_TO_BITS + THREAT_BITS * by_threats

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, move, last = self.state, self.move, self.last
        m.submodules.table = table = block_ram(HISTORY_BITS, 1 << self._address_bits)
        write, read = table.write_port(), table.read_port()

        threats = Cat(self.danger.bit_select(at.as_value(), 1) for at in (move.origin, move.target))
        last_threats = Signal(THREAT_BITS)
        earlier = parent_of(m, last_threats, self.pointer, state.make, self._plies, in_logic=True)
        is_quiet = Signal()
        updated = Signal(self._address_bits)
        made = Cat(move.target, move.piece, self.black, threats)
        unmade = Cat(last.target, last.piece, ~self.black, last_threats)
        with m.If(state.make):
            m.d.sync += [last_threats.eq(threats), is_quiet.eq(move.captured == Piece.NONE)]
        with m.Elif(state.unmake):
            m.d.sync += [last_threats.eq(earlier), updated.eq(unmade)]

        credit = read.data.as_signed() >> DEFAULTS.credit_shift
        m.d.comb += [
            read.addr.eq(Mux(state.make, made, unmade)),
            read.en.eq(state.make | state.make_extra | state.unmake),
            self.credit.eq(Mux(self.on & is_quiet, credit, 0)),
        ]
        value = pulled(read.data, self.pull)
        write_or_wipe(m, write, self.wipe, enable=self.pull.valid, address=updated, value=value)
        return m
