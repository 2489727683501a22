"""Late move reductions: every rule by which a move gets less depth, or gets it back."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import look_up
from bellrook.hdl.primitives.states import State
from bellrook.hdl.spec.constants import DEFAULTS
from bellrook.hdl.spec.pruning import MOST_COUNTED, MOST_HISTORY, reduction

from .node import NewDepth, NodeFrame


class Reductions(wiring.Component):
    """Gives ``Node`` the ``new`` depth of the position that a move leads to.

    The result is that of ``pruning.late_move_reduction``. It takes several states, since what it
    depends on becomes known a piece at a time:

    1. ``pick_aggressor`` looks the reduction up, by the depth and the number of moves tried.
    2. ``make`` applies it, less one ply at a PV node. The reply always keeps a ply.
    3. ``find_attacks`` reduces by a ply more or a ply less, by the move's history.
    4. ``find_captures`` undoes the reduction if the move gives check.
    5. ``re_search`` undoes it if the move has beaten alpha.

    on
        The technique's switch.
    frame, parent, gives_check
        From ``Node``.
    late
        The move's stage comes after the killers.
    null_window
        From ``Window``. A node without a null window is a PV node.
    history, has_history
        From ``PieceToHistory``.
    again
        From ``Controller``.
    """

    state: In(State)
    on: In(1)
    frame: In(NodeFrame)
    parent: In(NodeFrame)
    gives_check: In(1)
    late: In(1)
    null_window: In(1)
    history: In(range(MOST_HISTORY + 1))
    has_history: In(1)
    again: In(1)
    new: Out(NewDepth)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, frame = self.state, self.frame
        late = self.on & self.late & ~frame.in_check
        looked_up = Signal(3)
        with m.If(state.pick_aggressor):
            m.d.sync += looked_up.eq(Mux(late & (frame.depth > 2), self._look_up(m), 0))
        reducible = late & looked_up.any()
        plies = Mux(reducible, (looked_up - ~self.null_window)[:3], 0)

        # By the time the history is known, the depth before the move is on the stack.
        may_lose = Signal()
        may_regain = Signal()
        by_one_ply = Signal()
        with m.If(state.make):
            m.d.sync += [
                may_lose.eq(reducible & (frame.depth > plies + 2)),
                may_regain.eq(plies.any() & (frame.depth > plies + 1)),
                by_one_ply.eq(plies == 1),
            ]
        with m.Elif(state.find_attacks | state.idle):
            m.d.sync += [may_lose.eq(0), may_regain.eq(0)]
        poor = self.has_history & (self.history < DEFAULTS.lmr_poor_history)
        good = self.has_history & (self.history >= DEFAULTS.lmr_good_history)

        def give(depth: Value, *, reduced: Value | int) -> None:
            new = self.new
            m.d.comb += [new.valid.eq(1), new.depth.eq(depth), new.reduced.eq(reduced)]

        with m.If(state.make):
            left = Mux(frame.depth > plies + 1, frame.depth - 1 - plies, frame.depth > 1)
            give(left, reduced=plies != 0)
        with m.If(state.find_attacks & may_lose & poor):
            give(frame.depth - 1, reduced=1)
        with m.If(state.find_attacks & may_regain & good):
            give(frame.depth + 1, reduced=~by_one_ply)
        with m.If(self.on & frame.reduced & (self.gives_check | self.again)):
            give(self.parent.depth - 1, reduced=0)
        return m

    def _look_up(self, m: Module) -> Value:
        counts, frame = range(MOST_COUNTED + 1), self.frame
        depth = Mux(frame.depth > MOST_COUNTED, MOST_COUNTED, frame.depth)
        table = (reduction(plies, tried) for plies in counts for tried in counts)
        return look_up(m, "table", table, Cat(frame.tried, depth))
