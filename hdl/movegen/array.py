"""The 8x8 array: 64 cells and the wires between them."""

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.tiling import lay_out
from bellrook.hdl.rules.bitboards import (
    DIRECTIONS,
    KNIGHT_JUMPS,
    RANKS,
    around,
    beside,
    select,
    shift,
    union,
)
from bellrook.hdl.rules.encoding import PIECES, Square

from .cell import Cell, Scan, Write

BITBOARDS = (
    *("occupied", "own", "pending", "danger"),
    *("attacked", "supported", "reached", "pawn_hit", "push_hit"),
)


class Edit(data.Struct):
    """A change to the board: ``write`` to two squares if ``enable``, or empty all on ``clear``."""

    origin: Square
    target: Square
    write: Write
    enable: 1
    clear: 1


class Board(wiring.Signature):
    """The array's bitboards; ``Cell`` says what each means."""

    def __init__(self) -> None:
        super().__init__(
            {"pieces": Out(64).array(len(PIECES)), **{name: Out(64) for name in BITBOARDS}}
        )


def relayed_ray(sent: Value, empty: Value, files: int, ranks: int) -> Value:
    """Where a ray arrives, when each empty cell passes it on to the next, as in Belle.

    Every second cell also hears from two cells back, so a ray crosses the board in four gates.
    """

    def arrives(file: int, rank: int) -> Value:
        line = ((file - files * back, rank - ranks * back) for back in range(1, 8))
        return heard([8 * y + x for x, y in line if 0 <= x < 8 and 0 <= y < 8])

    def heard(behind: list[int]) -> Value:
        if not behind:
            return Const(0, 1)
        if len(behind) % 2:
            return sent[behind[0]] | empty[behind[0]] & heard(behind[1:])
        near, far, *rest = behind
        return (sent[near] | empty[near] & sent[far]) | (empty[near] & empty[far]) & heard(rest)

    return Cat(arrives(file, rank) for rank in range(8) for file in range(8))


def flooded_ray(sent: Value, empty: Value, files: int, ranks: int) -> Value:
    """The same in three doubling steps on whole bitboards, which a simulator does quickly."""
    for reach in (1, 2, 4):
        sent |= empty & shift(sent, files * reach, ranks * reach)
        empty &= shift(empty, files * reach, ranks * reach)
    return shift(sent, files, ranks)


class Array(wiring.Component):
    """Holds the pieces, and carries out one ``edit`` or one ``scan`` in each cycle.

    The result shows on ``board`` one cycle later.

    black
        Black is to move.
    focus
        The victim of an aggressors scan, or the king in an evasions or checks scan.
    passant, castling, barred, saved_pending, saved_danger
        Bitboards for the cells' ports of those names.
    """

    edit: In(Edit)
    scan: In(Scan)
    black: In(1)
    focus: In(Square)
    passant: In(64)
    castling: In(64)
    barred: In(64)
    saved_pending: In(64)
    saved_danger: In(64)
    board: Out(Board())

    def __init__(self, *, tiled: bool) -> None:
        super().__init__()
        self._tiled = tiled

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.cells = cells = lay_out(Cell, tiled=self._tiled)
        edit, scan = self.edit, self.scan

        m.d.comb += [
            cells.write.eq(edit.write),
            cells.scan.eq(scan),
            cells.selected.eq(select(edit.origin, edit.enable, edit.clear) | cells.at_target),
            cells.at_target.eq(select(edit.target, edit.enable)),
            cells.at_focus.eq(select(self.focus, ~(scan.danger | scan.victims))),
            cells.last_rank.eq(RANKS[0] | RANKS[7]),
        ]
        for name in ("passant", "castling", "barred", "saved_pending", "saved_danger"):
            m.d.comb += getattr(cells, name).eq(getattr(self, name))
        for name in BITBOARDS:
            m.d.comb += getattr(self.board, name).eq(getattr(cells, name))
        m.d.comb += [
            out.eq(held) for out, held in zip(self.board.pieces, cells.pieces, strict=True)
        ]

        empty = ~cells.occupied
        ray = relayed_ray if self._tiled else flooded_ray
        for arrival, (files, ranks) in zip(cells.rays, DIRECTIONS, strict=True):
            sent = cells.send_diagonal if files and ranks else cells.send_straight
            relays = cells.relay_diagonal if files and ranks else cells.relay_straight
            m.d.comb += arrival.eq(ray(sent, relays, files, ranks))

        # Pawn signals run against the mover's direction when the opponent or a victim sends them.
        south = self.black ^ (scan.danger | scan.aggressors)

        def onward(bitboard: Value) -> Value:
            return Mux(south, shift(bitboard, 0, -1), shift(bitboard, 0, 1))

        step = onward(cells.send_pawn)
        skipped = Mux(self.black, RANKS[5], RANKS[2])
        m.d.comb += [
            cells.knight_hit.eq(union(shift(cells.send_knight, *jump) for jump in KNIGHT_JUMPS)),
            cells.king_hit.eq(around(cells.send_king)),
            cells.pawn_hit.eq(beside(step)),
            cells.push_hit.eq(step | onward(step & empty & skipped)),
        ]
        return m
