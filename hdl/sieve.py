"""Narrows each scan of the array to the moves of one stage."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .array import Board
from .encoding import PIECES, Hint, Move, Piece, Square
from .planes import PAWN_RANKS, select, several, union, when
from .stages import Stage, StageFrame
from .states import State
from .switchboard import Switches

EQUAL_VICTIM = {
    **{piece: piece for piece in PIECES},
    Piece.BISHOP: Piece.KNIGHT,
    Piece.KING: Piece.NONE,
}
"""The cheapest victim that pays for the loss of each aggressor. A king takes nothing defended."""


class Sieve(wiring.Component):
    """``barred`` is the plane of squares that this cycle's scan must not make pending.

    A hint is never made as it stands. Its target gets an aggressors scan in which all but its
    origin is barred, so a hint that is not a move here finds nothing.

    A capture *loses* if the victim is defended and worth less than the aggressor, and either a
    pawn defends it or there is no second aggressor, the table's move aside.

    offered, killers
        The hints, from ``Table`` and ``Killers``.
    hinted
        In ``hint``: the hint's squares, and what it would capture.
    hinting
        This aggressors scan is for a hint.
    losing_due
        In ``find_victims``: the stage includes the losing captures.
    contested
        In ``find_aggressors``: this scan only counts the aggressors, to tell which captures would
        lose, and ``sift`` must repeat it.
    """

    state: In(State)
    switches: In(Switches)
    board: In(Board())
    black: In(1)
    foe_king: In(Square)
    move: In(Move)
    frame: In(StageFrame)
    wide: In(1)
    in_check: In(1)
    offered: In(Hint)
    killers: In(Hint).array(2)
    hinted: Out(Move)
    hinting: Out(1)
    losing_due: Out(1)
    contested: Out(1)
    barred: Out(64)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, frame, board = self.state, self.frame, self.board
        blocked = self._take_hint(m)

        kinds = zip(self._misplaced(m), self._checking(), board.pieces, strict=True)
        only_checks = (frame.stage == Stage.CHECKS) & (state.sift | ~self._sorting())
        wrong_kinds = [when(wrong | only_checks & ~checks, plane) for wrong, checks, plane in kinds]

        ordered = self.switches.quiet_order & ~self.in_check
        safe = frame.upcoming == Stage.SAFE
        m.d.comb += self.losing_due.eq(ordered & ~safe)
        with m.If(state.find_victims):
            by_danger = when(ordered & ~frame.futile, Mux(safe, board.danger, ~board.danger))
            m.d.comb += self.barred.eq(
                by_danger | when(frame.upcoming == Stage.CHECKS, ~board.pending)
            )
        with m.Elif(self.hinting):
            m.d.comb += self.barred.eq(~select(self.move.origin, ~blocked))
        with m.Elif(state.find_aggressors | state.sift):
            m.d.comb += self.barred.eq(self._tried_as_hints() | union(wrong_kinds))
        return m

    def _take_hint(self, m: Module) -> Value:
        """Returns whether, in the next cycle, the hint is ruled out by what is on its target."""
        frame, board = self.frame, self.board
        hint = Signal(Hint)
        killer = Mux(frame.upcoming == Stage.KILLER, *map(Value.cast, self.killers))
        m.d.comb += hint.eq(Mux(frame.table_due, self.offered, killer))

        def on_target(plane: Value) -> Value:
            return plane.bit_select(hint.target.as_value(), 1)

        def code_bit(bit: int) -> Value:
            kinds = zip(PIECES, board.pieces, strict=True)
            return on_target(union(plane for piece, plane in kinds if piece.value >> bit & 1))

        captured = self.hinted.captured
        m.d.comb += [self.hinted.origin.eq(hint.origin), self.hinted.target.eq(hint.target)]
        blocked = Signal()
        with m.If(self.state.hint):
            m.d.comb += captured.eq(Cat(map(code_bit, range(3))))
            stale = (captured != Piece.NONE) | (hint == self.offered)
            m.d.sync += blocked.eq(Mux(frame.table_due, on_target(board.own), stale))
        m.d.sync += self.hinting.eq(self.state.hint)
        return blocked

    def _tried_as_hints(self) -> Value:
        frame, target = self.frame, self.move.target
        quiet = (frame.stage >= Stage.SAFE) & (self.move.captured == Piece.NONE)
        killed = self.switches.killers & ~self.in_check & ~frame.futile & quiet
        hints = [(self.offered, 1), *((killer, killed) for killer in self.killers)]
        return union(select(hint.origin, tried & (hint.target == target)) for hint, tried in hints)

    def _sorting(self) -> Value:
        """The victim's losing captures and its others belong to different stages."""
        deferring = Mux(self.wide, self.switches.quiet_order, self.switches.losing_captures)
        return deferring & ~self.in_check & ~self.hinting & (self.move.captured != Piece.NONE)

    def _misplaced(self, m: Module) -> list[Value]:
        """In ``sift``, for each kind of aggressor: its capture belongs to another stage."""
        board, target, sift = self.board, self.move.target, self.state.sift
        noisy = self.frame.stage == Stage.NOISY
        foe_pawns = board.pieces[0] & ~board.own & PAWN_RANKS
        behind = foe_pawns.word_select((target.rank + Mux(self.black, 7, 1))[:3], 8)

        defended = Signal()
        guarded = Signal()
        alone = Signal()
        with m.If(self.state.find_aggressors):
            attacked = board.danger.bit_select(target.as_value(), 1)
            m.d.comb += self.contested.eq(self._sorting() & (attacked | ~noisy))
            m.d.sync += defended.eq(attacked)
            m.d.sync += guarded.eq((behind << 1 | behind >> 1).bit_select(target.file, 1))
        with m.If(sift):
            m.d.comb += alone.eq(~several(board.pending & board.own))
        exposed, captured = guarded | defended & alone, self.move.captured.as_value()
        losing = (exposed & (captured < EQUAL_VICTIM[piece].value) for piece in PIECES)
        return [sift & (loses == noisy) for loses in losing]

    def _checking(self) -> list[Value]:
        """For each kind: it would check from the target, which must be in sight of the king."""
        target, king = self.move.target, self.foe_king
        straight = (target.file == king.file) | (target.rank == king.rank)
        jump = ~straight & Cat(target.file[0], target.rank[0], king.file[0], king.rank[0]).xor()
        diagonal = ~straight & ~jump
        step = Mux(self.black, target.rank == king.rank + 1, king.rank == target.rank + 1)
        return [diagonal & step, jump, diagonal, straight, ~jump, Const(0)]
