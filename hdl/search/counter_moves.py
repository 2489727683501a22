"""Counter-moves: for each move, the quiet reply that last gave a cutoff."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.primitives.stack import Pointer, parent_of
from bellrook.hdl.primitives.states import State
from bellrook.hdl.primitives.wiper import Wipe, write_or_wipe
from bellrook.hdl.rules.encoding import FromTo, Move
from bellrook.hdl.spec.histories import PIECE_TO_BITS


class CounterMoves(wiring.Component):
    """Looks up the ``reply`` to a ``move`` as that is made, and keeps it until it is unmade.

    on
        The technique's switch.
    start
        A job starts here, where there is no reply.
    cutoff, last, answered
        While unmaking: the ``last`` move is to be stored as the reply to the ``answered`` one.
    """

    state: In(State)
    on: In(1)
    pointer: In(Pointer)
    black: In(1)
    start: In(1)
    move: In(Move)
    cutoff: In(1)
    last: In(FromTo)
    answered: In(Move)
    wipe: In(Wipe)
    reply: Out(FromTo)

    def __init__(self, plies: int) -> None:
        super().__init__()
        self._plies = plies

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state = self.state
        m.submodules.table = table = block_ram(FromTo, 1 << PIECE_TO_BITS)
        earlier = parent_of(m, self.reply, self.pointer, state.make, self._plies, in_logic=True)
        write, read = table.write_port(), table.read_port()
        m.d.comb += [
            read.addr.eq(Cat(self.move.target, self.move.placed, self.black)),
            read.en.eq(state.make),
        ]

        made = Signal()
        storing = Signal()
        address = Signal(PIECE_TO_BITS)
        reply = Signal(FromTo)
        m.d.sync += [made.eq(state.make), storing.eq(state.unmake & self.on & self.cutoff)]
        with m.If(made | self.start):
            m.d.sync += self.reply.eq(Mux(made & self.on, read.data, 0))
        with m.Elif(state.unmake):
            m.d.sync += [self.reply.eq(earlier), reply.eq(self.last)]
            m.d.sync += address.eq(Cat(self.answered.target, self.answered.placed, self.black))
        write_or_wipe(m, write, self.wipe, enable=storing, address=address, value=reply)
        return m
