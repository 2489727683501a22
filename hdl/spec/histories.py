"""The rules by which a search learns: its histories of quiet moves, and its corrections.

Like those in ``pruning``, they are written once for the host, the twin and the gateware's tables.
"""

from .constants import DEFAULTS, Constants

HISTORY_BITS = 16
MOST_HISTORY = (1 << HISTORY_BITS - 1) - 1
"""Every history is a signed number, which starts at zero."""

PIECE_TO_BITS = 10
"""A history or a counter-move belongs to a side's move of a piece to a target."""

THREAT_BITS = 2
"""A history may also depend on whether the opponent attacks the move's origin, and its target."""

RANK_BITS = 3
"""So many of a target's top bits set its place in the order."""

CORRECTION_KEY_BITS = 9
CORRECTION_SHIFT = 9
"""A correction is in centipawns once it is shifted down by this, so each is within 64."""

MOST_COUNTED_DEPTH, ERROR_BITS, LEAST_CORRECTION_SHIFT = 8, 8, 2
"""An update grows no more past this depth, this size of error, or a quarter of the way."""

BIT_LENGTHS = tuple(number.bit_length() for number in range(1 << ERROR_BITS))


def pulled(history: int, upwards: bool, shift: int) -> int:
    """Moves a history a share of the way to a limit. This *gravity* makes it forget old results."""
    if upwards:
        return history + (MOST_HISTORY - history >> shift)
    return history - (history - ~MOST_HISTORY >> shift)


def history_shift(depth: int, is_cutoff: bool, constants: Constants = DEFAULTS) -> int:
    """For ``pulled``, after a quiet move. Most moves fail, so a failure must count for little."""
    shift = constants.history_shift - BIT_LENGTHS[min(depth, MOST_COUNTED_DEPTH)]
    return shift if is_cutoff else shift + constants.failure_shift


def history_credit(history: int, constants: Constants = DEFAULTS) -> int:
    """The eighths of a ply by which its piece-to history has a move reduced less."""
    return history >> constants.credit_shift


def target_rank(history: int) -> int:
    """From 0. Targets of a higher rank are tried first."""
    return history - ~MOST_HISTORY >> HISTORY_BITS - RANK_BITS


def correction_shift(depth: int, error: int, constants: Constants = DEFAULTS) -> int:
    """For ``pulled``, when a search to this depth has ended so far from the static score."""
    size = BIT_LENGTHS[min(max(error, ~error), len(BIT_LENGTHS) - 1)]
    size += BIT_LENGTHS[min(depth, MOST_COUNTED_DEPTH)]
    return max(constants.correction_shift - size, LEAST_CORRECTION_SHIFT)
