"""Make and unmake."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.stack import Pointer, parent_of
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.castling import CASTLINGS, LONG, SHORT, Castling
from bellrook.hdl.rules.encoding import (
    FIFTY_MOVES,
    STANDARD,
    FromTo,
    Move,
    Piece,
    Rules,
    Square,
    Variant,
)

from .array import Edit


class PositionFrame(data.Struct):
    """
    last
        The move that led here.
    extra
        That move changed a third square, as castling and en passant do.
    reversible_plies
        How many plies back the same position could have stood.
    unique
        En passant is legal here, so no later position can be the same.
    expired
        The fifty moves are up.
    """

    last: Move
    extra: 1
    rules: Rules
    reversible_plies: 7
    unique: 1
    expired: 1


def is_short(castling: Move) -> Value:
    return castling.target.file[2]


def rook_post(castling: Move) -> Value:
    """The file on which the rook ends."""
    return Mux(is_short(castling), SHORT.rook_to, LONG.rook_to)


class Position(wiring.Component):
    """Turns moves into edits of the array, and keeps the rest of the position in step.

    A move takes one cycle each way, or two if it changes a third square.

    move, castles
        From the generator. The move is made in ``make``.
    extra
        That move needs ``make_extra``. This is known at once.
    clear
        Empties the board, and gives White the move.
    load, rules, given_variant
        Sets the rules' state and the ``variant``, and forgets all earlier positions.
    rebase
        Makes this position the root, ply 0.
    mark_unique
        Sets ``frame.unique``, for a move that was not found by searching.
    legal
        While unmaking: the move was legal.
    black
        Black is to move.
    king, opponent_king
        Where the mover's king stands, and the opponent's.
    castled
        The last move was a Chess960 castling.
    rook_file
        After any castling: where the rook started.
    last_squares
        The last move, as the table and the killers hold it.
    """

    state: In(State)
    move: In(Move)
    castles: In(1)
    clear: In(1)
    load: In(1)
    rules: In(Rules)
    given_variant: In(Variant)
    rebase: In(1)
    mark_unique: In(1)
    legal: In(1)
    edit: Out(Edit)
    extra: Out(1)
    black: Out(1)
    king: Out(Square)
    opponent_king: Out(Square)
    variant: Out(Variant, init=STANDARD)
    castled: Out(1)
    rook_file: Out(3)
    last_squares: Out(FromTo)
    pointer: Out(Pointer)
    frame: Out(PositionFrame)
    parent: Out(PositionFrame)

    def __init__(self, plies: int) -> None:
        super().__init__()
        self._plies = plies

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, frame, move = self.state, self.frame, self.move
        parent = parent_of(m, frame, self.pointer, state.make, self._plies)
        ply = Signal(range(self._plies))
        m.d.comb += [
            self.pointer.ply.eq(ply),
            self.pointer.below.eq((ply - Mux(state.unmake, 2, 1))[: len(ply)]),
            self.parent.eq(parent),
            self.extra.eq(move.is_castling() | move.is_en_passant() | self.castles),
        ]
        self._edit(m)
        self._edit_chess960_castling(m)

        def leaves(castling: Castling, file: Value) -> Value:
            rook = Square(Cat(file, Const(castling.rook // 8, 3)))
            king_moves = (move.piece == Piece.KING) & (self.black == castling.black)
            return king_moves | (move.origin == rook) | (move.target == rook)

        lost = frame.rules.rights.as_value() & Cat(map(leaves, CASTLINGS, self.variant.rook_files))
        zeroing = (move.piece == Piece.PAWN) | (move.captured != Piece.NONE)
        ticks = ~frame.expired
        fresh = zeroing | lost.any() | frame.unique | move.is_null()

        with m.If(state.make):
            m.d.sync += [
                ply.eq(ply + 1),
                self.black.eq(~self.black),
                frame.last.eq(move),
                frame.extra.eq(self.extra),
                frame.rules.rights.eq(frame.rules.rights.as_value() & ~lost),
                frame.rules.passant.eq(move.is_double_push()),
                frame.rules.passant_file.eq(move.target.file),
                frame.rules.clock.eq(Mux(zeroing, 0, frame.rules.clock + ticks)),
                frame.expired.eq(~zeroing & (frame.rules.clock >= FIFTY_MOVES - 1)),
                frame.reversible_plies.eq(Mux(fresh, 0, frame.reversible_plies + ticks)),
                frame.unique.eq(0),
            ]
        with m.Elif(state.unmake):
            m.d.sync += [ply.eq(ply - 1), self.black.eq(~self.black), frame.eq(parent)]
            # En passant is tried before any move that could lead to a repetition.
            with m.If(self.legal & frame.last.is_en_passant()):
                m.d.sync += frame.unique.eq(1)
        with m.Elif(self.load):
            m.d.sync += [
                frame.rules.eq(self.rules),
                frame.expired.eq(self.rules.clock >= FIFTY_MOVES),
                frame.reversible_plies.eq(0),
                frame.unique.eq(0),
            ]
        with m.Elif(self.mark_unique):
            m.d.sync += frame.unique.eq(1)

        last = frame.last
        with m.If(state.make):
            moved = Mux(move.placed == Piece.KING, move.target, self.king)
            m.d.sync += [self.opponent_king.eq(moved), self.king.eq(self.opponent_king)]
        with m.Elif(state.unmake):
            returned = Mux(last.piece == Piece.KING, last.origin, self.opponent_king)
            m.d.sync += [self.opponent_king.eq(self.king), self.king.eq(returned)]

        with m.If(self.load):
            m.d.sync += self.variant.eq(
                Mux(self.given_variant.chess960, self.given_variant, STANDARD)
            )
        with m.If(self.clear):
            m.d.sync += self.black.eq(0)
        with m.If(self.rebase):
            m.d.sync += ply.eq(0)
        return m

    def _edit(self, m: Module) -> None:
        state, edit, write, last = self.state, self.edit, self.edit.write, self.frame.last
        moving = state.make & ~self.move.is_null() | state.unmake & ~last.is_null()
        extra = state.make_extra | state.unmake_extra
        m.d.comb += [
            edit.clear.eq(self.clear),
            edit.enable.eq(moving | extra),
            write.turn.eq(state.make | state.unmake),
            self.rook_file.eq(self.variant.rook_file(~self.black, is_short(last))),
            self.last_squares.eq(Cat(last.origin, last.target)),
        ]

        with m.If(state.make):
            m.d.comb += [
                edit.origin.eq(self.move.origin),
                edit.target.eq(self.move.target),
                write.target.piece.eq(self.move.placed),
            ]
        with m.Elif(state.unmake):
            m.d.comb += [
                edit.origin.eq(last.origin),
                edit.target.eq(last.target),
                write.origin.piece.eq(last.piece),
                write.origin.own.eq(1),
                write.target.piece.eq(last.captured),
            ]
        with m.Elif(last.piece == Piece.KING):
            m.d.comb += [edit.origin.file.eq(self.rook_file), edit.target.file.eq(rook_post(last))]
            m.d.comb += [square.rank.eq(last.origin.rank) for square in (edit.origin, edit.target)]
            with m.If(state.make_extra):
                m.d.comb += write.target.piece.eq(Piece.ROOK)
            with m.If(state.unmake_extra):
                m.d.comb += write.origin.piece.eq(Piece.ROOK)
        with m.Else():
            taken = Cat(last.target.file, last.origin.rank)
            m.d.comb += [edit.origin.eq(taken), edit.target.eq(taken)]
            with m.If(state.unmake_extra):
                m.d.comb += [write.target.piece.eq(Piece.PAWN), write.target.own.eq(1)]

    def _edit_chess960_castling(self, m: Module) -> None:
        """King or rook may end where the other began, so both are lifted before either lands."""
        state, edit, write, last = self.state, self.edit, self.edit.write, self.frame.last
        castled = self.castled
        m.d.comb += castled.eq(
            self.variant.chess960 & self.frame.extra & (last.piece == Piece.KING)
        )
        with m.If(castled):
            m.d.comb += self.last_squares.eq(Cat(self.rook_file, last.origin.rank, self.king))
        with m.If(state.make & self.castles):
            m.d.comb += edit.target.file.eq(self.variant.rook_file(self.black, is_short(self.move)))
            m.d.comb += write.target.piece.eq(Piece.NONE)
        with m.If(castled & (state.make_extra | state.unmake_extra)):
            m.d.comb += edit.origin.file.eq(last.target.file)
            m.d.comb += write.origin.piece.eq(Mux(state.make_extra, Piece.KING, Piece.NONE))
        with m.If(castled & state.unmake):
            m.d.comb += edit.target.file.eq(self.rook_file)
            m.d.comb += [write.target.piece.eq(Piece.ROOK), write.target.own.eq(1)]
