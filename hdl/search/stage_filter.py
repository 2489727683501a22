"""Narrows each scan of the array to the moves of one stage."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.arbiter import KINDS
from bellrook.hdl.movegen.array import Board
from bellrook.hdl.movegen.generator import Steering
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import PAWN_RANKS, select, several, union, when
from bellrook.hdl.rules.encoding import FromTo, Move, Piece, Square
from bellrook.hdl.spec.stages import Stage
from bellrook.hdl.spec.techniques import Switches

from .stages import StageFrame

EQUAL_VICTIM = {**{piece: piece for piece in KINDS}, Piece.BISHOP: Piece.KNIGHT}
"""For each aggressor but the king, the least valuable victim that makes up for its loss."""


class StageFilter(wiring.Component):
    """Does its work by ``steering`` the generator.

    A table move or a killer is never made as it stands. Its target gets an aggressors scan in which
    every square but its origin is barred. So if it is not a move here, the scan finds nothing.

    A capture *loses* if the victim is defended and worth less than the aggressor, and either a pawn
    defends it or there is no second aggressor, the table move aside. That is known only after the
    scan, so such a capture is not barred, but is passed over as it is picked. Only the commonest
    kind is barred in time: a pawn that a pawn defends, and no pawn attacks, is no victim.

    table_move, killers
        From ``TableClient`` and ``Killers``.
    present
        From the arbiter.
    losing_only
        In ``find_aggressors``: the stage wants only the captures that lose. This scan counts the
        aggressors, and ``find_losing`` repeats it for those that are worth more than the victim.
    pawn_defended
        In the first scan from a victim: a pawn defends it, and the stage wants no losing capture.
    wrong_stage
        In ``pick_aggressor``: no aggressor that is left belongs to this stage.
    """

    state: In(State)
    switches: In(Switches)
    board: In(Board())
    black: In(1)
    opponent_king: In(Square)
    move: In(Move)
    frame: In(StageFrame)
    main_search: In(1)
    in_check: In(1)
    table_move: In(FromTo)
    killers: In(FromTo).array(2)
    present: In(len(KINDS))
    steering: Out(Steering())
    losing_only: Out(1)
    pawn_defended: Out(1)
    wrong_stage: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, frame, board, steering = self.state, self.frame, self.board, self.steering
        blocked = self._load_table_or_killer(m)

        cheap = [self.move.captured.as_value() >= EQUAL_VICTIM[piece].value for piece in KINDS]
        cheap.append(Const(1))  # A king takes nothing that is defended.
        self._find_losing_captures(m, Cat(cheap))
        kinds = zip(cheap, self._checking(), board.pieces, strict=True)
        only_checks = (frame.stage == Stage.CHECKS) & (state.find_losing | ~self._splits_captures())
        wrong_kinds = [
            when(state.find_losing & affordable | only_checks & ~checks, bitboard)
            for affordable, checks, bitboard in kinds
        ]

        ordered = self.switches.quiet_order & ~self.in_check
        safe = frame.upcoming == Stage.SAFE
        m.d.comb += steering.losing_due.eq(ordered & ~safe)
        unsafe_only = ordered & ~frame.futile & ~safe
        m.d.comb += steering.castling_barred.eq(unsafe_only | (frame.upcoming == Stage.CHECKS))
        shielded = Signal(64)
        with m.If(state.find_attacks):
            m.d.sync += shielded.eq(when(self._puts_off_losing(), board.pawn_hit & PAWN_RANKS))
        with m.If(state.find_captures):
            m.d.comb += steering.barred.eq(shielded & board.pieces[0] & ~board.pawn_hit)
        with m.Elif(state.find_victims):
            by_danger = when(ordered & ~frame.futile, Mux(safe, board.danger, ~board.danger))
            m.d.comb += steering.barred.eq(
                by_danger | when(frame.upcoming == Stage.CHECKS, ~board.pending)
            )
        with m.Elif(steering.validating):
            m.d.comb += steering.barred.eq(~select(self.move.origin, ~blocked))
        with m.Elif(state.seeks_aggressors() | state.find_losing):
            m.d.comb += steering.barred.eq(self._tried_before() | union(wrong_kinds))
        return m

    def _load_table_or_killer(self, m: Module) -> Value:
        """Returns whether, in the next cycle, that move is ruled out by what is on its target."""
        frame, board = self.frame, self.board
        squares = Signal(FromTo)
        killer = Mux(frame.upcoming == Stage.KILLER, *map(Value.cast, self.killers))
        m.d.comb += squares.eq(Mux(frame.table_due, self.table_move, killer))

        def on_target(bitboard: Value) -> Value:
            return bitboard.bit_select(squares.target.as_value(), 1)

        def code_bit(bit: int) -> Value:
            kinds = zip(KINDS, board.pieces, strict=False)
            return on_target(union(bitboard for piece, bitboard in kinds if piece.value >> bit & 1))

        table_or_killer, captured = (
            self.steering.table_or_killer,
            self.steering.table_or_killer.captured,
        )
        m.d.comb += [
            table_or_killer.origin.eq(squares.origin),
            table_or_killer.target.eq(squares.target),
        ]
        m.d.comb += self.steering.killer_due.eq(~frame.table_due)
        blocked = Signal()
        was_killer = Signal()
        with m.If(self.state.table_or_killer):
            m.d.comb += captured.eq(Cat(map(code_bit, range(3))))
            tried = ~frame.table_due & (killer == self.table_move.as_value())
            m.d.sync += [blocked.eq(on_target(board.own) | tried), was_killer.eq(~frame.table_due)]
        m.d.sync += self.steering.validating.eq(self.state.table_or_killer)
        return blocked | was_killer & (self.move.captured != Piece.NONE)

    def _tried_before(self) -> Value:
        """The origins of the table move and the killers, if those have gone to this target."""
        frame, target = self.frame, self.move.target
        quiet = (frame.stage >= Stage.SAFE) & (self.move.captured == Piece.NONE)
        killers_tried = self.switches.killers & ~self.in_check & ~frame.futile & quiet
        earlier = [(self.table_move, 1), *((killer, killers_tried) for killer in self.killers)]
        return union(
            select(squares.origin, tried & (squares.target == target)) for squares, tried in earlier
        )

    def _puts_off_losing(self) -> Value:
        """Losing captures are put off, or past the horizon left out."""
        return Mux(self.main_search, self.switches.quiet_order, self.switches.losing_captures)

    def _splits_captures(self) -> Value:
        """The victim's losing captures and its others belong to different stages."""
        capture = self.move.captured != Piece.NONE
        return self._puts_off_losing() & ~self.in_check & ~self.steering.validating & capture

    def _find_losing_captures(self, m: Module, cheap: Value) -> None:
        """``cheap`` has a bit for each kind of aggressor that is worth no more than the victim."""
        state, board, target = self.state, self.board, self.move.target
        noisy, splits = self.frame.stage == Stage.NOISY, self._splits_captures()
        opponent_pawns = board.pieces[0] & ~board.own & PAWN_RANKS
        behind = opponent_pawns.word_select((target.rank + Mux(self.black, 7, 1))[:3], 8)
        by_pawn = (behind << 1 | behind >> 1).bit_select(target.file, 1)
        m.d.comb += [
            self.losing_only.eq(splits & ~noisy),
            self.pawn_defended.eq(splits & noisy & by_pawn),
        ]

        # These three last for the one cycle after their scan.
        defended = Signal()
        pawn_defends = Signal()
        spared = Signal()
        lone_loss = Signal()
        m.d.sync += [defended.eq(0), pawn_defends.eq(0), spared.eq(0)]
        with m.If(state.seeks_aggressors()):
            m.d.sync += defended.eq(splits & board.danger.bit_select(target.as_value(), 1))
        with m.If(state.find_aggressors):
            m.d.sync += pawn_defends.eq(by_pawn)
        with m.If(defended):
            m.d.comb += lone_loss.eq(~several(board.pending & board.own))
        with m.If(state.find_losing):
            m.d.sync += spared.eq(~(pawn_defends | lone_loss))
        all_too_valuable = ~(self.present & cheap).any()
        m.d.comb += self.wrong_stage.eq(
            spared | all_too_valuable & (self.frame.pawn_defended | lone_loss)
        )

    def _checking(self) -> list[Value]:
        """For each kind of piece: it gives check from the target, which ``find_checks`` found."""
        target, king = self.move.target, self.opponent_king
        straight = (target.file == king.file) | (target.rank == king.rank)
        jump = ~straight & Cat(target.file[0], target.rank[0], king.file[0], king.rank[0]).xor()
        diagonal = ~straight & ~jump
        step = Mux(self.black, target.rank == king.rank + 1, king.rank == target.rank + 1)
        return [diagonal & step, jump, diagonal, straight, ~jump, Const(0)]
