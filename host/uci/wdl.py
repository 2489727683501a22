"""The chances of a win, a draw and a loss that go with a score, for ``UCI_ShowWDL``."""

import math
from typing import Any, NamedTuple

import chess

from bellrook.host.control.results import Score

CERTAIN_CP = 2000
"""A larger score changes nothing."""


class Model(NamedTuple):
    """A win is a logistic curve of the score, and a loss its mirror image.

    A lead of ``margin`` centipawns wins half the games, and each ``spread`` more multiplies the
    odds by e. Both go from their ``bare`` values with two pieces on the board to ``full`` with 32.
    """

    bare_margin: float
    full_margin: float
    bare_spread: float
    full_spread: float

    def wins(self, cp: Any, pieces: Any) -> Any:
        """The share of games won, for numbers or for arrays of them."""
        fullness = (pieces - 2) / 30
        margin = self.bare_margin * (self.full_margin / self.bare_margin) ** fullness
        spread = self.bare_spread * (self.full_spread / self.bare_spread) ** fullness
        return 1 / (1 + math.e ** ((margin - cp) / spread))


FITTED = Model(bare_margin=399, full_margin=38, bare_spread=138, full_spread=51)
"""From `make wdl`. docs/strength.md says how well it fits."""


def chances(score: Score, board: chess.Board) -> tuple[int, int, int]:
    """In thousandths, for the side to move."""
    if score.mate is not None:
        return (1000, 0, 0) if score.mate > 0 else (0, 0, 1000)
    if board.is_stalemate() or board.is_fifty_moves() or board.is_repetition():
        return 0, 1000, 0
    cp, pieces = max(-CERTAIN_CP, min(score.cp or 0, CERTAIN_CP)), board.occupied.bit_count()
    wins, losses = (
        0 if board.has_insufficient_material(side) else round(1000 * FITTED.wins(lead, pieces))
        for side, lead in ((board.turn, cp), (not board.turn, -cp))
    )
    return wins, 1000 - wins - losses, losses
