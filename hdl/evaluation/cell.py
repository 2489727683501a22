"""One square of the slow evaluation."""

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.tiling import LaneCell

HELD = (
    "pawn",
    "opponent_pawn",
    "any_pawn",
    "rook",
    "bishop",
    "own",
    "opponent",
    "attack",
    "opponent_attack",
)
"""What the cell remembers of its square, for the side being judged."""

WIRES = (
    "pawn_ahead",  # A friendly pawn stands further up the file.
    "opponent_pawn_ahead",  # A hostile pawn stands further up this file or the next.
    "pawn_on_file",
    "opponent_pawn_on_file",
    "pawn_on_next_file",
    "supported",  # A friendly pawn on the next file is level with this square, or behind it.
    "stop_attacked",  # A hostile pawn attacks the square in front.
    "shelter",  # This is in front of a king at home.
    "near_opponent_king",  # The hostile king is on this rank or the next.
    "centre",
)
"""What it hears from other squares."""

FEATURES = (
    "mobility",
    "control",
    "doubled",
    "isolated",
    "backward",
    "passed",
    "open_file",
    "half_open_file",
    "king_shelter",
    "king_attack",
    "threat",
    "opponent_threat",
)


class EvalCell(LaneCell):
    """``lanes`` squares, side by side. No lane depends on another.

    On ``load`` each of ``HELD`` takes the value of its ``next_`` port. Each of ``FEATURES`` then
    says at once, from those and the ``WIRES``, whether the square counts towards that term.
    """

    @staticmethod
    def ports(lanes: int) -> dict[str, wiring.Member]:
        return {
            "load": In(1),
            **{f"next_{name}": In(lanes) for name in HELD},
            **{name: In(lanes) for name in WIRES},
            **{name: Out(lanes) for name in HELD + FEATURES},
        }

    def elaborate(self, platform: object) -> Module:
        m = Module()
        with m.If(self.load):
            m.d.sync += [getattr(self, name).eq(getattr(self, f"next_{name}")) for name in HELD]

        left_behind = self.pawn & self.pawn_on_next_file & ~self.supported
        unblocked_rook = self.rook & ~self.pawn_on_file
        guarded_pawn = self.any_pawn & self.attack & self.opponent_attack
        m.d.comb += [
            self.mobility.eq(self.attack & ~self.own),
            self.control.eq(self.attack & self.centre),
            self.doubled.eq(self.pawn & self.pawn_ahead),
            self.isolated.eq(self.pawn & ~self.pawn_on_next_file),
            self.backward.eq(left_behind & self.stop_attacked),
            self.passed.eq(self.pawn & ~self.pawn_ahead & ~self.opponent_pawn_ahead),
            self.open_file.eq(unblocked_rook & ~self.opponent_pawn_on_file),
            self.half_open_file.eq(unblocked_rook & self.opponent_pawn_on_file),
            self.king_shelter.eq(self.pawn & self.shelter),
            self.king_attack.eq(self.attack & self.near_opponent_king),
            self.threat.eq(self.opponent & self.attack & ~guarded_pawn),
            self.opponent_threat.eq(self.own & self.opponent_attack & ~guarded_pawn),
        ]
        return m
