"""Offers castling, which no signal of the array finds."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import rank_of, union, when
from bellrook.hdl.rules.castling import LONG, SHORT, span
from bellrook.hdl.rules.encoding import Rights, Square, Variant

from .array import Board


def _span(file: Value, end: int) -> Value:
    return Const(sum(span(at, end) << 8 * at for at in range(8)), 64).word_select(file, 8)


class Castler(wiring.Component):
    """Marks a victim and an aggressor for each castling that is allowed.

    In standard chess these are the king's target and the king. That would not do in Chess960, where
    the king may stay put, or go where it could also step. There the victim is the opposing king,
    which no other move takes, and the aggressors are the rooks.

    target
        The victim of an aggressors scan.
    at_opponent_king
        That victim is the opposing king.
    quiet
        That scan wants quiet moves.
    marks
        The squares that this cycle's scan is to make pending.
    marks_opponent_king
        A victims scan is to make the opposing king pending, too.
    chosen
        In ``pick_aggressor``: the move is a Chess960 castling.
    king_to
        Where that castling takes the king.
    """

    state: In(State)
    board: In(Board())
    black: In(1)
    king: In(Square)
    rights: In(Rights)
    variant: In(Variant)
    target: In(Square)
    at_opponent_king: In(1)
    quiet: In(1)
    marks: Out(64)
    marks_opponent_king: Out(1)
    chosen: Out(1)
    king_to: Out(Square)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, board, chess960 = self.state, self.board, self.variant.chess960
        home = self.black.replicate(3)
        king = Mux(chess960, self.king.file, SHORT.king)
        seeking = state.find_aggressors & self.quiet

        rights = self.rights.as_value().word_select(self.black, 2)
        allowed = Signal(2)
        row = []
        for index, wing in enumerate((SHORT, LONG)):
            rook = self.variant.rook_file(self.black, Const(wing is SHORT))
            at_king, at_rook = ((Const(1) << file)[:8] for file in (king, rook))
            walked = _span(king, wing.king_to)
            crossed = (walked | _span(rook, wing.rook_to)) & ~at_king & ~at_rook
            hindered = crossed & self._home(board.occupied) | walked & self._home(board.danger)
            m.d.comb += allowed[index].eq(rights[index] & ~hindered.any())

            standard = when(state.find_victims, 1 << wing.king_to)
            standard |= when(
                seeking & (self.target == Square(Cat(Const(wing.king_to, 3), home))), at_king
            )
            marks = Mux(chess960, when(seeking & self.at_opponent_king, at_rook), standard)
            row.append(when(allowed[index], marks))

        short_rook = self.variant.rook_file(self.black, Const(1))
        short = self._home(board.pending & board.own).bit_select(short_rook, 1) & rights[0]
        m.d.comb += [
            self.marks[:8].eq(when(~self.black, union(row))),
            self.marks[56:].eq(when(self.black, union(row))),
            self.marks_opponent_king.eq(chess960 & state.find_victims & allowed.any()),
            self.chosen.eq(chess960 & self.at_opponent_king),
            self.king_to.file.eq(Mux(short, SHORT.king_to, LONG.king_to)),
            self.king_to.rank.eq(home),
        ]
        return m

    def _home(self, bitboard: Value) -> Value:
        """The mover's first rank."""
        return Mux(self.black, rank_of(bitboard, 7), rank_of(bitboard, 0))
