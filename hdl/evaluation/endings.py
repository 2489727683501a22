"""The endings that are known by rule: dead draws, and the mating of a lone king."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.array import Board
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import FILES, FULL, LIGHT_SQUARES, several
from bellrook.hdl.rules.encoding import Score, Square
from bellrook.hdl.spec.endings import CORNER_CP, EDGE_CP, MATING_CP, NEAR_CP
from bellrook.hdl.spec.terms import PHASE_BITS


def _apart(one: Value, other: Value) -> Value:
    return abs(one - other)[:3]


def _from_centre(line: Value) -> Value:
    return Mux(line[2], line[:2], ~line[:2])


class Endings(wiring.Component):
    """Looks at the board in ``find_attacks``. The inputs are those of an ``Evaluator``.

    The outputs are valid from ``find_captures`` on.

    drawn
        Neither side can win.
    mating
        One side can mate a lone king.
    bonus
        What that adds to the mover's score.
    may_win, may_lose
        The mover has the pieces to mate with; the opponent has.
    """

    state: In(State)
    board: In(Board())
    black: In(1)
    king: In(Square)
    opponent_king: In(Square)
    phase: In(PHASE_BITS)
    drawn: Out(1)
    mating: Out(1)
    bonus: Out(Score)
    may_win: Out(1)
    may_lose: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pawns, knights, bishops, rooks, queens, kings = self.board.pieces
        others = self.board.occupied & ~kings
        mover_lone = ~(others & self.board.own).any()
        lone = mover_lone | ~(others & ~self.board.own).any()
        hunted = Square(Mux(mover_lone, self.king, self.opponent_king))
        light, dark = (bishops & LIGHT_SQUARES).any(), (bishops & (FULL ^ LIGHT_SQUARES)).any()
        heavy, knight, pawn = (rooks | queens).any(), knights.any(), pawns.any()

        # A pawn on the a-file promotes on a light square if it is White's.
        on_a, on_h = ((pawns & (FULL ^ FILES[file])) == 0 for file in (0, 7))
        pawns_black = self.black ^ mover_lone
        near_corner = (
            Cat(hunted.file[1:] ^ on_h.replicate(2), hunted.rank[1:] ^ (~pawns_black).replicate(2))
            == 0
        )
        cornered = lone & (on_a | on_h) & near_corner & ~Mux(on_h ^ pawns_black, dark, light)

        dead = Signal()
        even_knights = Signal()
        lone_mover = Signal()
        push = Signal(Score)  # As wide as ``bonus``, whose bits must not be copies of each other.
        by_one_bishop = ~heavy & (light ^ dark)
        with m.If(self.state.find_attacks):
            m.d.sync += [
                dead.eq(~heavy & ~knight & Mux(pawn, cornered, ~(light & dark))),
                even_knights.eq(lone & ~heavy & ~pawn & ~light & ~dark & ~knights.xor()),
                self.mating.eq(lone & (heavy | light & dark | knight & (light | dark))),
                self.may_win.eq(self._can_mate(self.board.own)),
                self.may_lose.eq(self._can_mate(~self.board.own)),
            ]
            with m.If(lone):
                m.d.sync += lone_mover.eq(mover_lone)
                m.d.sync += push.eq(self._push(mover_lone, by_one_bishop, light))
        m.d.comb += [
            self.drawn.eq(dead | even_knights & (self.phase <= 1)),
            self.bonus.eq(Mux(self.mating, Mux(lone_mover, -push, push), 0)),
        ]
        return m

    def _can_mate(self, side: Value) -> Value:
        """Two knights can, if the other side has a pawn whose moves spare it stalemate."""
        pawns, knights, bishops, rooks, queens, _ = (side & kind for kind in self.board.pieces)
        light, dark = (bishops & LIGHT_SQUARES).any(), (bishops & (FULL ^ LIGHT_SQUARES)).any()
        two_minors = light & dark | knights.any() & (light | dark) | several(knights)
        return (pawns | rooks | queens).any() | two_minors

    def _push(self, mover_lone: Value, by_one_bishop: Value, light: Value) -> Value:
        """The light corners, a8 and h1, are those furthest from the diagonal through a1."""

        def driven(king: Square) -> Value:
            corner = Mux(light, _apart(king.file, king.rank), _apart(king.file, ~king.rank))
            edge = _from_centre(king.file) + _from_centre(king.rank)
            return Mux(by_one_bishop, CORNER_CP * corner, EDGE_CP * edge)

        near = ~_apart(self.king.file, self.opponent_king.file) + ~_apart(
            self.king.rank, self.opponent_king.rank
        )
        return (
            MATING_CP
            + NEAR_CP * near
            + Mux(mover_lone, driven(self.king), driven(self.opponent_king))
        )
