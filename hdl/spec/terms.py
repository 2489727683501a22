"""What the evaluator measures, and the sizes of its weights."""

from amaranth import signed

from bellrook.hdl.rules.encoding import Piece

MOST = {
    "mobility": 63,
    "control": 16,
    "doubled": 8,
    "isolated": 4,
    "backward": 8,
    "passed": 8,
    "passed_advance": 32,
    "open_file": 8,
    "half_open_file": 8,
    "bishop_pair": 1,
    "king_shelter": 3,
    "king_attack": 8,
    "tempo": 1,
    "threats": 8,
    "passed_escort": 42,
    "drawish": 3,
}
"""The most by which the two sides' counts can differ."""

TERMS = tuple(MOST)
"""The slow evaluation's terms, in the order of their weights. docs/evaluation.md defines them."""

ESCORT_REACH = 1, 2, 3
"""A king scores for each of these numbers of steps that takes it in front of a passed pawn."""

TermWeight = signed(8)

PHASE_BITS = 4
PHASES = 1 << PHASE_BITS

PHASE_UNITS = {Piece.KNIGHT: 1, Piece.BISHOP: 1, Piece.ROOK: 3, Piece.QUEEN: 6}
"""The phase is half the units on the board, at most 15. A game starts with 32."""


def taper(middlegame: int, endgame: int, phase: int) -> int:
    return endgame + ((middlegame - endgame) * phase >> PHASE_BITS)
