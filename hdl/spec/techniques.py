"""The search's techniques and their constants, which the chip, the twin and the host share."""

import math
from enum import IntFlag, auto

from amaranth.lib import data

SEARCH_VERSION = 1
"""Goes up with each change to what the chip searches or scores. A host refuses any other."""

MOST_TECHNIQUES = 32
"""The protocol has room for so many switches."""


class Technique(IntFlag):
    """A preset may leave each out, and the host may switch each off. See docs/chip-search.md"""

    PVS = auto()
    TABLE = auto()
    TABLE_CUTS = auto()
    KILLERS = auto()
    QUIET_ORDER = auto()
    NULL_MOVE = auto()
    REDUCTIONS = auto()
    FUTILITY = auto()
    REVERSE_FUTILITY = auto()
    LOSING_CAPTURES = auto()
    CHECK_EXTENSION = auto()
    INSUFFICIENT_MATERIAL = auto()
    HISTORY = auto()
    LATE_MOVES = auto()


Switches = data.StructLayout({str(technique.name).lower(): 1 for technique in Technique})
"""The same in gateware: a bit for each technique that is on."""

PLAIN = Technique(0)
EVERY_TECHNIQUE = ~PLAIN

ORDERING = Technique.TABLE | Technique.KILLERS | Technique.QUIET_ORDER | Technique.HISTORY

EXACT = Technique.PVS | ORDERING
"""These change the order of the search, and never its score."""

STATIC_PRUNING = Technique.NULL_MOVE | Technique.FUTILITY | Technique.REVERSE_FUTILITY
"""These need the static score before the horizon too."""

PLANNED = STATIC_PRUNING | ORDERING
"""These need the chip's ``plan`` state."""

SIFTED = ORDERING | Technique.FUTILITY | Technique.LOSING_CAPTURES
"""These need its ``Stages`` and ``StageFilter``."""

TEAMWORK = Technique.PVS | Technique.TABLE | Technique.TABLE_CUTS
"""Cores need all these to divide a job between them."""

CALM_BITS = 14
"""The static score says nothing of a bound that is too large for these and a sign, as a mate is."""

SHARED_DEPTH = 3
"""From this depth, and with a full window at any, a position is looked up in the shared store."""

TEAMWORK_DEPTH = 4
"""From this depth, cores that have the same job keep out of each other's way."""

ELDERS = 2
"""With a null window, so many moves may well refute a position, and so are never deferred."""

KEPT_PLIES = 2
"""An entry of the shared store outlasts results that are shallower by more, until it ages."""

NULL_MOVE_DEPTH = 2
"""The least depth at which the null move is tried."""

LONE_PIECE_DEPTH = 7
"""The greatest, for a side with one piece beside its pawns. So a deep search sees a zugzwang."""

SHALLOW_DEPTH = 2
"""Up to this depth, futility drops the risky moves that give no check."""

MOST_CAPTURES = 2
"""Out of check, quiescence tries no more, so that a board full of queens cannot swamp it."""

FAILURE_BITS = 5
"""History counts the safe moves that fail. Each time the count wraps, a target loses its favour."""

FIRST_MERIT, REWARD, MOST_MERIT = 8, 8, 63
"""A quiet move's merit starts at the first. It gains the second by a cutoff, or else loses one."""

POOR_MERIT, GOOD_MERIT = 4, 24
"""A late move below the first is reduced by a ply more, and one from the second by a ply less."""

MOST_COUNTED = 15
"""A reduction grows no more past this depth, or this many moves."""

TRUSTED_CLOCK = 80
"""A key leaves out the fifty-move clock, so from here on a stored score may not apply."""

FUTILE_DEPTH = 4
REVERSE_FUTILE_DEPTH = 7
"""The greatest depths at which the two kinds of futility prune."""


def futility_margin(depth: int) -> int:
    """Centipawns that quiet moves are not expected to gain in ``depth`` plies."""
    return 20 + 70 * depth


def reverse_futility_margin(depth: int) -> int:
    """Centipawns that the mover is not expected to lose in ``depth`` plies."""
    return 70 * depth


def null_depth(depth: int) -> int:
    """The depth left to the opponent after a null move."""
    return max(depth - 4 - depth // 4, 0)


def reduction(depth: int, tried: int) -> int:
    """Plies taken off a quiet move that comes after ``tried`` others."""
    if depth < 2 or tried < 2:
        return 0
    return int(0.7 + math.log(min(depth, MOST_COUNTED)) * math.log(min(tried, MOST_COUNTED)) / 2.2)
