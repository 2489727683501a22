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
    verified_depth: int = _tunable(12, 6, 24, "From this depth, real moves confirm a null move.")

    futility_depth: int = _tunable(4, 0, 10, "Greatest depth at which quiet moves can be futile.")
    futility_base: int = _tunable(15, -50, 200, "Margin that quiet moves are unlikely to gain.")
    futility_per_ply: int = _tunable(40, 10, 200, "That margin grows so much with each ply.")
    unsafe_move_depth: int = _tunable(2, 0, 6, "To this depth, unsafe moves must give check.")
    reverse_futility_depth: int = _tunable(7, 0, 14, "Greatest depth at which a lead is trusted.")
    reverse_futility_base: int = _tunable(0, -40, 120, "Lead that is unlikely to go at once.")
    reverse_futility_per_ply: int = _tunable(85, 40, 160, "That lead grows so much with each ply.")

    lmp_base: int = _tunable(40, 20, 100, "Tenths of the moves tried before late ones are pruned.")
    lmp_slope: int = _tunable(9, 2, 26, "Tenths of a move more, times the depth squared.")

    lmr_base: int = _tunable(90, 0, 240, "Hundredths of a ply taken off every late move.")
    lmr_slope: int = _tunable(45, 10, 90, "Hundredths more, times log(depth) * log(moves).")
    credit_shift: int = _tunable(11, 9, 12, "The higher, the less a history changes a reduction.")

    internal_depth: int = _tunable(
        4, 2, 10, "Least depth that is reduced for lack of a table move."
    )

    history_shift: int = _tunable(6, 5, 9, "The higher, the less a cutoff changes a history.")
    failure_shift: int = _tunable(4, 1, 6, "A failure counts less, by this power of two.")
    correction_shift: int = _tunable(13, 10, 15, "The higher, the more slowly corrections learn.")

    quiescence_moves: int = _tunable(2, 1, 8, "Most moves tried, lest many queens swamp a search.")
    shared_depth: int = _tunable(4, 1, 8, "Least depth that repays a probe of the shared table.")
    replacement_margin: int = _tunable(2, 0, 8, "A shared entry outlasts those shallower by more.")


DEFAULTS = Constants()

TUNABLE: dict[str, Constant] = {each.name: each.metadata["tunable"] for each in fields(Constants)}
