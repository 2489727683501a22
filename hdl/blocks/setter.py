"""Sets a position up as the host does: the sides take turns to drop a piece, or else pass."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.arbiter import first
from bellrook.hdl.rules.bitboards import rank_of, select, when
from bellrook.hdl.rules.encoding import Move, Piece, Square
from bellrook.hdl.spec.block_ports import ChessPosition


class Setter(wiring.Component):
    """Offers a ``drop`` until all pieces are ``placed`` and the right side is to move.

    restart
        The board is empty, with White to move. ``position`` must hold still from then on.
    black
        The next drop is Black's.
    """

    position: In(ChessPosition)
    restart: In(1)
    drop: Out(stream.Signature(Move))
    placed: Out(64)
    black: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        squares, drop = self.position.squares, self.drop.payload
        left = Signal(64)
        ours = Signal(64)
        square = Signal(Square)
        blacks = Cat(square.black for square in squares)
        m.d.comb += [
            left.eq(Cat(square.piece != Piece.NONE for square in squares) & ~self.placed),
            ours.eq(left & Mux(self.black, blacks, ~blacks)),
            square.rank.eq(first([rank_of(ours, rank).any() for rank in range(8)], range(8))),
            square.file.eq(first(ours.word_select(square.rank, 8), range(8))),
            drop.origin.eq(square),
            drop.target.eq(square),
            drop.placed.eq(when(ours.any(), squares[square.as_value()].piece)),
            self.drop.valid.eq(left.any() | (self.black != self.position.black)),
        ]
        with m.If(self.restart):
            m.d.sync += [self.placed.eq(0), self.black.eq(0)]
        with m.Elif(self.drop.valid & self.drop.ready):
            m.d.sync += self.placed.eq(self.placed | select(square, ours.any()))
            m.d.sync += self.black.eq(~self.black)
        return m
