"""Picks the best victim or the best aggressor."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.rules.bitboards import rank_of, union, when
from bellrook.hdl.rules.encoding import FILE_ORDER, PIECES, RANK_ORDER, Piece, Square

# A king is never a victim and an empty square never an aggressor, so each can be what is left
# when none of these kinds is found.
KINDS = PIECES[:-1]


def first(flags: Sequence[Value], order: Sequence[int]) -> Value:
    """The earliest index in ``order`` whose flag is set, or else the last."""
    if not (half := len(order) // 2):
        return Const(order[0], 3)
    early, late = order[:half], order[half:]
    return Mux(union(flags[at] for at in early), first(flags, early), first(flags, late))


def only_first(flags: Sequence[Value], order: Sequence[int]) -> Value:
    """The same, one-hot; zero if no flag is set."""
    return Cat(
        flag & ~Cat(flags[earlier] for earlier in order[: order.index(index)]).any()
        for index, flag in enumerate(flags)
    )


class Arbiter(wiring.Component):
    """Picks the most valuable of the ``candidates``, or the least if ``cheapest``, at once.

    ``RANK_ORDER`` and then ``FILE_ORDER`` break ties. ``square`` and ``piece`` mean nothing unless
    ``found``. ``pieces`` are the board's bitboards from pawn to king. ``present`` says, sooner than
    ``piece``, which of ``KINDS`` are among the candidates.

    Tiled, each rank picks its own winner while the ranks are compared, which is the shorter path in
    silicon. Otherwise the choice narrows over whole bitboards, which simulates faster.
    """

    candidates: In(64)
    pieces: In(64).array(len(PIECES))
    cheapest: In(1)
    found: Out(1)
    present: Out(len(KINDS))
    square: Out(Square)
    piece: Out(Piece)

    def __init__(self, *, tiled: bool) -> None:
        super().__init__()
        self._tiled = tiled

    def _best_kind(self, kinds: Sequence[Value]) -> list[Value]:
        """One-hot over ``KINDS`` and the rest, given which of those kinds are present."""
        beaten = [
            Mux(self.cheapest, Cat(kinds[:index]).any(), Cat(kinds[index + 1 :]).any())
            for index in range(len(KINDS))
        ]
        winners = [here & ~lost for here, lost in zip(kinds, beaten, strict=True)]
        return [*winners, ~Cat(kinds).any()]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        groups = [self.candidates & bitboard for bitboard in self.pieces[: len(KINDS)]]
        groups.append(self.candidates)

        def narrow(parts: Sequence[Value], kind: Sequence[Value]) -> Value:
            return union(when(chosen, part) for chosen, part in zip(kind, parts, strict=True))

        def ranks(bitboard: Value) -> list[Value]:
            return [rank_of(bitboard, rank).any() for rank in range(8)]

        def best_file(rank: int) -> Value:
            kind = self._best_kind([rank_of(group, rank).any() for group in groups[:-1]])
            rows = [rank_of(bitboard, rank) for bitboard in self.pieces[: len(KINDS)]]
            return first(rank_of(self.candidates, rank) & narrow([*rows, 0xFF], kind), FILE_ORDER)

        m.d.comb += self.present.eq(Cat(group.any() for group in groups[: len(KINDS)]))
        kind = self._best_kind(list(self.present))
        if self._tiled:
            best_rank = narrow([only_first(ranks(group), RANK_ORDER) for group in groups], kind)
            squares = [Cat(best_file(rank), Const(rank, 3)) for rank in range(8)]
            square = narrow(squares, list(best_rank))
        else:
            winners = narrow(groups, kind)
            rank = first(ranks(winners), RANK_ORDER)
            file = first((winners >> Cat(Const(0, 3), rank))[:8], FILE_ORDER)
            square = when(self.found, Cat(file, rank))

        codes = [Value.cast(piece) for piece in KINDS]
        left = Mux(self.cheapest, Piece.KING, Piece.NONE)
        m.d.comb += [
            self.found.eq(self.candidates.any()),
            self.square.eq(square),
            self.piece.eq(narrow([*codes, left], kind)),
        ]
        return m
