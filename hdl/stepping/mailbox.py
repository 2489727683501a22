"""The board as a mailbox: 64 registers, of which a reader sees one at a time."""

from amaranth import Array as Table
from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.array import Edit
from bellrook.hdl.movegen.cell import Content
from bellrook.hdl.rules.bitboards import select
from bellrook.hdl.rules.encoding import Piece, Square

B1, B8 = 1, 57


class Occupant(data.Struct):
    piece: Piece
    black: 1

    def is_of(self, black: Value) -> Value:
        return (self.piece != Piece.NONE) & (self.black == black)


class Mailbox(wiring.Component):
    """Takes the same ``edit`` as the array, and shows the ``occupant`` on a ``square`` at once.

    ``knight_gone`` says that the b-file is empty on the first rank of the mover, who is ``black``.
    A long castling needs that, though the king never crosses it.
    """

    edit: In(Edit)
    black: In(1)
    square: In(Square)
    occupant: Out(Occupant)
    knight_gone: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        edit, occupants = (
            self.edit,
            [Signal(Occupant, name=f"occupant{square}") for square in range(64)],
        )
        next_mover = self.black ^ edit.write.turn

        def occupant_for(content: Content) -> Value:
            return Cat(content.piece, next_mover == content.own)

        at_origin = select(edit.origin, edit.enable, edit.clear)
        at_target = select(edit.target, edit.enable)
        left, placed = occupant_for(edit.write.origin), occupant_for(edit.write.target)
        for occupant, is_origin, is_target in zip(occupants, at_origin, at_target, strict=True):
            with m.If(is_origin | is_target):
                m.d.sync += occupant.eq(Mux(is_target, placed, left))

        m.d.comb += self.occupant.eq(
            Table(occupant.as_value() for occupant in occupants)[self.square.as_value()]
        )
        m.d.comb += self.knight_gone.eq(
            Mux(self.black, occupants[B8].piece, occupants[B1].piece) == Piece.NONE
        )
        return m
