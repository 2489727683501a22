"""What the static score and the material let the search leave out."""

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.array import Board
from bellrook.hdl.primitives.bounds import Bounds
from bellrook.hdl.primitives.ram import look_up
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import several
from bellrook.hdl.rules.encoding import Score
from bellrook.hdl.spec.sizes import MAX_PLIES
from bellrook.hdl.spec.techniques import (
    CALM_BITS,
    FUTILE_DEPTH,
    LONE_PIECE_DEPTH,
    NULL_MOVE_DEPTH,
    REVERSE_FUTILE_DEPTH,
    SHALLOW_DEPTH,
    STATIC_PRUNING,
    Switches,
    futility_margin,
    reverse_futility_margin,
)
from bellrook.hdl.spec.terms import PHASE_BITS


class Pruner(wiring.Component):
    """Only a position with a null window, no mate in it and no check is pruned before the horizon.

    checked
        Valid in ``attack``.
    wants_static
        In ``attack``: the position may be pruned, if it lies before the horizon.
    insufficient_material
        From ``decide`` on: neither side can mate.
    reverse_futile, try_null
        In ``plan``: the static score will do; the null move is worth a try.
    futile, shallow
        In ``plan``: of the quiet moves, or of the risky ones, only checks are worth a try.
    """

    state: In(State)
    switches: In(Switches)
    board: In(Board())
    phase: In(PHASE_BITS)
    depth: In(range(MAX_PLIES))
    checked: In(1)
    bounds: In(Bounds())
    static: In(Score)
    wants_static: Out(1)
    insufficient_material: Out(1)
    reverse_futile: Out(1)
    try_null: Out(1)
    futile: Out(1)
    shallow: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        switches, bounds, own = self.switches, self.bounds, self.board.own
        pawns, *_, kings = self.board.pieces

        prunable = Signal()
        has_piece = Signal()  # Without one, zugzwang and stalemate are too likely.
        has_pieces = Signal()
        calm = bounds.beta[CALM_BITS:].all() | ~bounds.beta[CALM_BITS:].any()
        pruning = (switches.as_value() & STATIC_PRUNING.value).any()
        m.d.comb += self.wants_static.eq(pruning & bounds.null_window & calm & ~self.checked)
        with m.If(self.state.attack & switches.as_value().any()):
            m.d.sync += [
                prunable.eq(self.wants_static),
                has_piece.eq((own & ~pawns & ~kings).any()),
                has_pieces.eq(several(own & ~pawns & ~kings)),
            ]
        with m.If(self.state.attack):
            bare = switches.insufficient_material & (self.phase == 0) & ~pawns.any()
            m.d.sync += self.insufficient_material.eq(bare)

        self._prune(m, prunable, has_piece, has_pieces)
        return m

    def _prune(self, m: Module, prunable: Value, has_piece: Value, has_pieces: Value) -> None:
        switches, depth, static, bounds = self.switches, self.depth, self.static, self.bounds
        depths = range(1 << max(FUTILE_DEPTH, REVERSE_FUTILE_DEPTH).bit_length())
        gain = look_up(m, "gains", map(futility_margin, depths), depth)
        loss = look_up(m, "losses", map(reverse_futility_margin, depths), depth)
        lowest = Signal(Score)
        highest = Signal(Score)
        with m.If(self.state.attack):
            m.d.sync += [lowest.eq(bounds.alpha - gain), highest.eq(bounds.beta + loss)]
        may_stand = prunable & switches.reverse_futility & (depth <= REVERSE_FUTILE_DEPTH)
        may_pass = prunable & has_piece & switches.null_move & (depth >= NULL_MOVE_DEPTH)
        may_pass &= has_pieces | (depth <= LONE_PIECE_DEPTH)
        may_skip = prunable & has_piece & switches.futility
        m.d.comb += [
            self.reverse_futile.eq(may_stand & (static >= highest)),
            self.try_null.eq(may_pass & (static >= bounds.beta)),
            self.futile.eq(may_skip & (depth <= FUTILE_DEPTH) & (static <= lowest)),
            self.shallow.eq(may_skip & (depth <= SHALLOW_DEPTH) & switches.quiet_order),
        ]
