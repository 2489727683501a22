"""The search's tunable constants. To add one, add a line to ``Constants``.

The gateware is built with the ``DEFAULTS``. The twin and the host take other values at run time,
which is how ``bellrook compare`` tries and tunes them.
"""

from dataclasses import dataclass, field, fields
from typing import NamedTuple


class Constant(NamedTuple):
    """``lowest`` and ``highest`` bound the values that are worth a try. All of those are safe."""

    default: int
    lowest: int
    highest: int
    reason: str


def _tunable(default: int, lowest: int, highest: int, reason: str) -> int:
    return field(default=default, metadata={"tunable": Constant(default, lowest, highest, reason)})


@dataclass(frozen=True)
class Constants:
    """Depths are in plies, and margins in centipawns."""

    null_move_depth: int = _tunable(2, 1, 8, "Least depth at which a null move saves work.")
    null_move_reduction: int = _tunable(4, 1, 8, "Plies that a null move takes off the depth.")
    null_move_divisor: int = _tunable(4, 1, 12, "It takes off another for so many plies of depth.")
    lone_piece_depth: int = _tunable(7, 0, 16, "No deeper null move with one piece: zugzwang.")

    futility_depth: int = _tunable(4, 0, 10, "Greatest depth at which quiet moves can be futile.")
    futility_base: int = _tunable(20, -50, 200, "Margin that quiet moves are unlikely to gain.")
    futility_per_ply: int = _tunable(70, 10, 200, "That margin grows so much with each ply.")
    unsafe_move_depth: int = _tunable(2, 0, 6, "To this depth, unsafe moves must give check.")
    reverse_futility_depth: int = _tunable(7, 0, 14, "Greatest depth at which a lead is trusted.")
    reverse_futility_per_ply: int = _tunable(70, 10, 200, "Lead that is unlikely to go in a ply.")

    lmr_base: int = _tunable(70, 0, 200, "Hundredths of a ply taken off every late move.")
    lmr_divisor: int = _tunable(220, 100, 500, "Hundredths that divide log(depth) * log(moves).")
    lmr_poor_history: int = _tunable(4, 0, 16, "Below this history, a move is reduced a ply more.")
    lmr_good_history: int = _tunable(24, 16, 64, "From this history, it is reduced a ply less.")

    history_start: int = _tunable(8, 0, 32, "Piece-to history of a move that has not been tried.")
    history_bonus: int = _tunable(8, 1, 32, "What a cutoff adds to it. A failure takes off 1.")

    quiescence_moves: int = _tunable(2, 1, 8, "Most moves tried, lest many queens swamp a search.")
    shared_depth: int = _tunable(4, 1, 8, "Least depth that repays a probe of the shared table.")
    replacement_margin: int = _tunable(2, 0, 8, "A shared entry outlasts those shallower by more.")


DEFAULTS = Constants()

TUNABLE: dict[str, Constant] = {each.name: each.metadata["tunable"] for each in fields(Constants)}
