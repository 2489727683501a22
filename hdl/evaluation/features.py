"""The slow evaluation's counts: mobility, pawn structure, files, king safety and threats."""

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.array import Board
from bellrook.hdl.primitives.tiling import lay_out
from bellrook.hdl.rules.bitboards import (
    CENTRE,
    LIGHT_SQUARES,
    PAWN_RANKS,
    RANKS,
    beside,
    beyond,
    count,
    files_of,
    flip,
    rank_of,
    shift,
    union,
    when,
)
from bellrook.hdl.spec.terms import ESCORT_REACH, MOST, TERMS

from .cell import EvalCell

COMPARED = "tempo", "threats", "drawish"
"""These need both sides at once. Their count for the mover is already less the opponent's."""


Counts = data.StructLayout({term: signed(MOST[term].bit_length() + 1) for term in TERMS})
"""Each has just the bits that the two sides' difference needs, and may wrap beyond them."""


class Place(data.Struct):
    """A king's file and rank, each as one bit in eight. That takes less logic than a bitboard."""

    file: 8
    rank: 8


class Army(data.Struct):
    """The kinds of pieces that a side has."""

    minors: 2  # Of knights, light bishops and dark bishops.
    rook: 1
    pawn: 1


def place_of(king: Value) -> Value:
    return Cat(files_of(king), *(rank_of(king, rank).any() for rank in range(8)))


def widened(line: Value, reach: int = 1) -> Value:
    """The files, or ranks, within ``reach`` of one."""
    return union([line, *(line << at | line >> at for at in range(1, reach + 1))])[:8]


def escort(passed: Value, king: Place, opponent_king: Place) -> Value:
    """``passed_escort`` plus 21, which cancels between the sides. All head north."""

    def near(place: Place, rank: int) -> Value:
        return Cat(
            widened(place.rank, reach)[rank + 1]
            & (rank_of(passed, rank) & widened(place.file, reach)).any()
            for reach in ESCORT_REACH
        )

    def steps(within: Value) -> Value:
        """Each of the three bits implies the next, so they need no adder."""
        return Cat(within.xor(), within[1])

    ours, theirs = (
        [steps(near(place, rank)) for rank in (4, 5, 6)] for place in (king, opponent_king)
    )
    fifth, sixth, seventh = (mine + ~other for mine, other in zip(ours, theirs, strict=True))
    return fifth + (sixth << 1) + (seventh << 2)


def drawish(army: Army, opponent: Army) -> Value:
    """The side's count less the other's. It is a table, so that synthesis makes no adders."""

    def surplus(kinds: int) -> int:
        lead = 3 * (kinds & 3) + 5 * (kinds >> 2 & 1) - 3 * (kinds >> 3 & 3) - 5 * (kinds >> 5)
        return lead if abs(lead) <= 3 else 0

    kinds = Cat(army.minors, army.rook, opponent.minors, opponent.rook)
    lead = Cat(
        Const(sum((surplus(at) >> bit & 1) << at for at in range(64)), 64).bit_select(kinds, 1)
        for bit in range(3)
    ).as_signed()
    return Mux(Mux(lead[-1], opponent.pawn, army.pawn), 0, lead)


class FeatureCounter(wiring.Component):
    """The 64 evaluation cells and their wires: counts each term for one side.

    ``load`` takes in the ``board`` for the mover, or for the opponent if ``opponent``. That
    side's attacks must be on ``board.attacked``. ``counts`` follow one cycle later. Those of
    ``COMPARED`` hold only for the mover, and if the load before was the opponent's.
    """

    board: In(Board())
    black: In(1)
    opponent: In(1)
    load: In(1)
    counts: Out(Counts)

    def __init__(self, *, tiled: bool) -> None:
        super().__init__()
        self._tiled = tiled

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.cells = cells = lay_out(EvalCell, tiled=self._tiled)
        pawns, knights, bishops, rooks, _, kings = self.board.pieces
        own = Mux(self.opponent, self.board.occupied & ~self.board.own, self.board.own)
        southward = self.black ^ self.opponent

        # Pawns and kings are turned so that the side's pawns always head north. The other bitboards
        # are only compared with whole files or with each other, so they can stay as they are.
        def northward(bitboard: Value) -> Value:
            return Mux(southward, flip(bitboard), bitboard)

        m.d.comb += [
            cells.load.eq(self.load),
            cells.next_pawn.eq(northward(pawns & own) & PAWN_RANKS),
            cells.next_opponent_pawn.eq(northward(pawns & ~own) & PAWN_RANKS),
            cells.next_any_pawn.eq(pawns & PAWN_RANKS),
            cells.next_rook.eq(rooks & own),
            cells.next_bishop.eq(bishops & own),
            cells.next_own.eq(own),
            cells.next_opponent.eq(cells.own),
            cells.next_attack.eq(self.board.attacked),
            cells.next_opponent_attack.eq(cells.attack),
        ]

        king, opponent_king = Signal(Place), Signal(Place)
        opponent_king_rank = Signal(8)  # Not turned.
        knight = Signal()
        army, opponent_army = Signal(Army), Signal(Army)
        with m.If(self.load):
            for held, bitboard in ((king, kings & own), (opponent_king, kings & ~own)):
                place = Place(place_of(bitboard))
                m.d.sync += held.eq(Cat(place.file, Mux(southward, place.rank[::-1], place.rank)))
            m.d.sync += [
                opponent_king_rank.eq(place.rank),
                knight.eq((knights & own).any()),
                opponent_army.eq(army),
            ]

        files = files_of(cells.pawn)
        on_file = files.replicate(8)
        opponent_ahead = beyond(cells.opponent_pawn, -1)
        home = when(king.rank[:2].any(), widened(king.file)).replicate(8)
        near_ranks = widened(opponent_king_rank)
        light, dark = (cells.bishop & LIGHT_SQUARES).any(), (cells.bishop & ~LIGHT_SQUARES).any()
        m.d.comb += [
            cells.pawn_ahead.eq(beyond(cells.pawn, -1)),
            cells.opponent_pawn_ahead.eq(opponent_ahead | beside(opponent_ahead)),
            cells.pawn_on_file.eq(on_file),
            cells.opponent_pawn_on_file.eq(files_of(cells.opponent_pawn).replicate(8)),
            cells.pawn_on_next_file.eq(beside(on_file)),
            cells.supported.eq(beside(cells.pawn | beyond(cells.pawn, 1))),
            cells.stop_attacked.eq(shift(beside(cells.opponent_pawn), 0, -2)),
            cells.shelter.eq(home & (RANKS[1] | RANKS[2])),
            cells.near_opponent_king.eq(Cat(when(near, Const(0xFF, 8)) for near in near_ranks)),
            cells.centre.eq(CENTRE),
            army.minors.eq(count(Cat(knight, light, dark))),
            army.rook.eq(files_of(cells.rook).any()),
            army.pawn.eq(files.any()),
        ]

        # A king's ring spans three ranks and three files, so folding by three loses none of it.
        ring = [
            union(rank_of(cells.king_attack, rank) for rank in range(at, 8, 3))
            & widened(opponent_king.file)
            & ~when(opponent_king_rank[at::3].any(), opponent_king.file)
            for at in range(3)
        ]
        fifth, sixth, seventh = (count(rank_of(cells.passed, rank)) for rank in (4, 5, 6))
        counts = {
            "mobility": count(cells.mobility),
            "control": count(Cat(rank_of(cells.control, rank)[2:6] for rank in range(2, 6))),
            "passed_advance": fifth + (sixth << 1) + (seventh << 2),
            "bishop_pair": light & dark,
            "king_attack": count(Cat(row[at::3].any() for row in ring for at in range(3))),
            "tempo": 1,
            "threats": count(Cat(files_of(cells.threat), ~files_of(cells.opponent_threat))) - 8,
            "passed_escort": escort(cells.passed, king, opponent_king),
            "drawish": drawish(army, opponent_army),
        }
        for term in TERMS:
            port, by_file = self.counts[term], term not in counts
            m.d.comb += port.eq(count(files_of(getattr(cells, term))) if by_file else counts[term])
        return m
