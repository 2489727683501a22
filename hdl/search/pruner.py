"""Forward pruning: what the static score and the material let the search leave out."""

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.array import Board
from bellrook.hdl.primitives.bounds import Bounds, is_not_mate
from bellrook.hdl.primitives.ram import look_up
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.encoding import Score
from bellrook.hdl.spec.constants import DEFAULTS
from bellrook.hdl.spec.pruning import futility_margin, reverse_futility_margin
from bellrook.hdl.spec.sizes import MAX_PLIES
from bellrook.hdl.spec.techniques import STATIC_PRUNING, Switches
from bellrook.hdl.spec.terms import PHASE_BITS


class Pruner(wiring.Component):
    """Prunes only a position that is not in check, and has a null window that is not a mate score.

    checked
        From ``MoveGenerator``.
    wants_static
        In ``find_captures``: the position may be pruned if it lies before the horizon, and so needs
        its static score.
    insufficient_material
        From ``decide`` on: neither side can mate.
    reverse_futile
        In ``prune``: the static score is so far above beta that it is returned.
    try_null
        In ``prune``: the null move is to be tried.
    futile
        In ``prune``: quiet moves are skipped unless they give check.
    skips_unsafe
        In ``prune``: the moves that lose material are skipped unless they give check.
    prunes_late
        In ``prune``: so are the quiet moves past ``move_limit``.
    hope
        In ``prune``: the most that a ``futile`` position's quiet moves are taken to reach.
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
    skips_unsafe: Out(1)
    prunes_late: Out(1)
    hope: Out(Score)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        switches, bounds, own = self.switches, self.bounds, self.board.own
        pawns, *_, kings = self.board.pieces

        prunable = Signal()
        has_piece = Signal()  # Without one, zugzwang and stalemate are too likely.
        not_mate = is_not_mate(bounds.beta)
        pruning = (switches.as_value() & STATIC_PRUNING.value).any()
        m.d.comb += self.wants_static.eq(pruning & bounds.null_window & not_mate & ~self.checked)
        with m.If(self.state.find_captures & switches.as_value().any()):
            m.d.sync += [
                prunable.eq(self.wants_static),
                has_piece.eq((own & ~pawns & ~kings).any()),
            ]
        with m.If(self.state.find_captures):
            bare = switches.insufficient_material & (self.phase == 0) & ~pawns.any()
            m.d.sync += self.insufficient_material.eq(bare)

        self._prune(m, prunable, has_piece)
        return m

    def _prune(self, m: Module, prunable: Value, has_piece: Value) -> None:
        switches, depth, static, bounds = self.switches, self.depth, self.static, self.bounds
        depths = range(
            1 << max(DEFAULTS.futility_depth, DEFAULTS.reverse_futility_depth).bit_length()
        )
        gain = look_up(m, "gains", map(futility_margin, depths), depth)
        loss = look_up(m, "losses", map(reverse_futility_margin, depths), depth)
        lowest = Signal(Score)
        highest = Signal(Score)
        with m.If(self.state.find_captures):
            m.d.sync += [lowest.eq(bounds.alpha - gain), highest.eq(bounds.beta + loss)]
        may_stand = (
            prunable & switches.reverse_futility & (depth <= DEFAULTS.reverse_futility_depth)
        )
        may_pass = prunable & has_piece & switches.null_move & (depth >= DEFAULTS.null_move_depth)
        may_skip = prunable & has_piece & switches.futility
        m.d.comb += [
            self.reverse_futile.eq(may_stand & (static >= highest)),
            self.try_null.eq(may_pass & (static >= bounds.beta)),
            self.futile.eq(may_skip & (depth <= DEFAULTS.futility_depth) & (static <= lowest)),
            self.prunes_late.eq(prunable & has_piece & switches.late_move_pruning),
            self.hope.eq(static + gain),
            self.skips_unsafe.eq(
                may_skip & (depth <= DEFAULTS.unsafe_move_depth) & switches.quiet_order
            ),
        ]
