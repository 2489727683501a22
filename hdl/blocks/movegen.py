"""The move generator, standing alone."""

from typing import Any

from amaranth import Cat, Module, Mux, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.generator import MoveGenerator
from bellrook.hdl.movegen.position import Position
from bellrook.hdl.primitives.feed import Wires
from bellrook.hdl.rules.bitboards import union, when
from bellrook.hdl.rules.encoding import PIECES
from bellrook.hdl.spec.block_ports import ChessPosition, LegalMove

from .sequencer import Sequencer
from .setter import Setter


class MoveGeneratorBlock(wiring.Component):
    """Takes a ``position``, and gives each legal ``move`` once, and then one that is the ``end``.

    The position is read where it lies, and is taken only once it is set up. The block powers up
    idle, so ``reset`` may be left low. Built without ``chess960``, it ignores that flag.

    after
        While a move is valid: the position after it. At the end, the position itself.
    in_check
        While a move or the end is valid: the side that has these moves is in check.
    """

    reset: In(1)
    position: In(stream.Signature(ChessPosition))
    move: Out(stream.Signature(LegalMove))
    after: Out(ChessPosition)
    in_check: Out(1)

    def __init__(self, *, chess960: bool = True, tiled: bool = True) -> None:
        super().__init__()
        self._chess960, self._tiled = chess960, tiled

    def elaborate(self, platform: object) -> Module:
        wires = Wires(self)
        feed, pass_on, given = wires.feed, wires.pass_on, self.position.payload
        setter = wires.add("setter", Setter())
        sequencer = wires.add("sequencer", Sequencer(), reset=self.reset)
        keeper = wires.add("keeper", Position(plies=1))
        generator = wires.add("generator", MoveGenerator(plies=1, tiled=self._tiled))
        step, state = sequencer.step, sequencer.state

        feed(setter, position=given, restart=step.idle)
        feed(setter.drop, ready=step.set_up)
        feed(self.position, ready=step.load)

        feed(sequencer, waiting=self.position.valid, dropping=setter.drop.valid)
        feed(sequencer, taken=self.move.ready, extra=keeper.extra, had_extra=keeper.frame.extra)
        pass_on(generator, sequencer, "checked exposed found progress parent")

        feed(keeper, state=state, clear=step.idle, load=step.load)
        pass_on(generator, keeper, "move castles")
        pass_on(given, keeper.rules, "rights passant passant_file")
        feed(
            keeper.given_variant,
            chess960=given.chess960 & self._chess960,
            rook_files=given.rook_files,
        )
        wires.tie_off(keeper.rules, "clock")
        wires.tie_off(keeper, "rebase mark_unique legal")

        pass_on(keeper, generator, "edit black king opponent_king variant pointer")
        feed(generator, state=state, rules=keeper.frame.rules, in_check=sequencer.in_check)
        feed(generator, given=setter.drop.payload, take=step.set_up, main_search=1)
        wires.tie_off(generator, "given_castles steering outranked")

        self._give(wires, sequencer, keeper, generator)
        return wires.checked()

    def _give(
        self, wires: Wires, sequencer: Sequencer, keeper: Position, generator: MoveGenerator
    ) -> None:
        feed, step = wires.feed, sequencer.step
        last, rules = keeper.frame.last, keeper.frame.rules
        feed(self.move, valid=step.offer & ~generator.exposed | step.end)
        feed(
            self.move.payload,
            origin=last.origin,
            target=Mux(keeper.castled, keeper.last_squares.origin, last.target),
            promotion=when(last.placed != last.piece, last.placed),
            end=step.end,
        )
        feed(self, in_check=sequencer.in_check)
        feed(self.after, squares=_squares(generator.board, keeper.black), black=keeper.black)
        feed(self.after, passant_file=when(rules.passant, rules.passant_file))
        wires.pass_on(rules, self.after, "rights passant")
        wires.pass_on(keeper.variant, self.after, "chess960 rook_files")


def _squares(board: Any, black: Value) -> Value:
    kinds = list(zip(PIECES, board.pieces, strict=True))
    planes = [
        union(bitboard for piece, bitboard in kinds if piece.value >> bit & 1) for bit in range(3)
    ]
    planes.append(Mux(black, board.own, board.occupied & ~board.own))
    return Cat(plane[square] for square in range(64) for plane in planes)
