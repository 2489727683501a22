"""The static exchange evaluation (SEE), from the attackers that one scan finds."""

from collections.abc import Sequence
from itertools import product

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import look_up
from bellrook.hdl.rules.bitboards import PAWN_RANKS, two_or_more, union
from bellrook.hdl.rules.encoding import PIECES, Move, Piece, Square
from bellrook.hdl.spec.exchange import ATTACKER_VALUES, VALUES

QUARTER = 16
"""So many squares are gathered in the cycle of the scan, and the rest of the way in the next."""

LAST_OF_VALUE = {value: at + 1 for at, value in enumerate(ATTACKER_VALUES)}
"""For each value, how many kinds of attacker are worth no more."""

Choices = Sequence[tuple[Value, int]]
"""Values, each with the condition under which it applies."""


def _beside(one: Value, other: Value) -> Value:
    return (one == other) | (one == other + 1) | (one + 1 == other)


class Exchange(wiring.Component):
    """Tells whether a risky ``move`` ``loses``, as ``exchange_loses`` does.

    scanning, reached
        The array is scanning from the move's target, and has reached these knights and sliders.
    own, pieces, black, king, opponent_king
        The position.
    loses
        In the next cycle, when ``move`` has its piece.
    """

    scanning: In(1)
    reached: In(64)
    move: In(Move)
    own: In(64)
    pieces: In(64).array(len(PIECES))
    black: In(1)
    king: In(Square)
    opponent_king: In(Square)
    loses: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        piece = self.move.piece
        theirs = self._attackers(m, ~self.own, self.opponent_king, ~self.black)
        pawn, knight, bishop, rook, rooks, queen, king = self._attackers(
            m, self.own, self.king, self.black
        )
        is_rook = piece == Piece.ROOK
        minors = knight & (piece != Piece.KNIGHT), bishop & (piece != Piece.BISHOP)
        majors = Mux(is_rook, rooks, rook), rooks & ~is_rook, queen & (piece != Piece.QUEEN)
        ours = [pawn, *minors, *majors, king]
        values = *VALUES, 0
        deficits = ((1 << max(value - taken, 0)) - 1 for taken in values for value in values)
        exceeds = look_up(m, "deficits", deficits, Cat(piece, self.move.captured))  # In unary.

        # Adders would be too slow, so each sum is compared for every value that its parts may have.
        def behind(*changes: Choices) -> Value:
            cases = (zip(*parts, strict=True) for parts in product(*changes))
            gains = ((Cat(conditions).all(), sum(gained)) for conditions, gained in cases)
            return union(
                applies & (gain < 0 or exceeds[gain])
                for applies, gain in gains
                if gain < len(exceeds)
            )

        won = [(union(theirs[:at]), value) for value, at in LAST_OF_VALUE.items()]
        won_next = [
            (two_or_more([Const(0), *theirs[:at]]), value) for value, at in LAST_OF_VALUE.items()
        ]
        dearer = zip(LAST_OF_VALUE, [0, *LAST_OF_VALUE.values()], strict=False)
        lost = [(~Cat(ours[:at]).any(), -value) for value, at in dearer]
        three = union(bit & two_or_more(theirs[:at]) for at, bit in enumerate(theirs) if at > 1)
        loses_later = behind(won, lost, won_next) | ~two_or_more(ours) | three
        goes_on = two_or_more(theirs) & behind(won, lost)
        m.d.comb += self.loses.eq(
            union(theirs) & (behind(won) | ~union(ours) | goes_on & loses_later)
        )
        return m

    def _attackers(self, m: Module, side: Value, king: Square, is_black: Value) -> list[Value]:
        """A side's, a cycle after the scan. Its pawns and king are known from their squares."""
        target, (pawns, *others, _) = self.move.target, self.pieces
        behind = (target.rank + Mux(is_black, 1, 7))[:3]
        row = (pawns & side & PAWN_RANKS).word_select(behind, 8)
        by_pawn = (row << 1 | row >> 1).bit_select(target.file, 1)
        by_king = _beside(king.file, target.file) & _beside(king.rank, target.rank)
        quarters = [
            [(self.reached & side & kind)[at : at + QUARTER] for at in range(0, 64, QUARTER)]
            for kind in others
        ]

        def held(value: Value) -> Value:
            register = Signal.like(value, name="attackers")
            with m.If(self.scanning):
                m.d.sync += register.eq(value)
            return register

        knight, bishop, rook, queen = (
            held(Cat(at.any() for at in kind)).any() for kind in quarters
        )
        rooks = rook & ~held(Cat(at.xor() for at in quarters[2])).xor()
        return [held(by_pawn), knight, bishop, rook, rooks, queen, held(by_king)]
