"""The rules for pruning, reducing and ordering moves, each written once.

The host calls these functions, the twin compiles them, and the gateware holds their margins and
depths as tables. So they take only numbers, and use only Python that Numba knows.
"""

import math

from .constants import DEFAULTS, Constants

NOT_MATE_BITS = 14
"""A bound that needs more bits than these and a sign may be a mate score."""

MOST_COUNTED = 15
"""A reduction grows no more past this depth, or this many moves."""

MOST_HISTORY = 63
"""A quiet move's piece-to history lies from 0 to this."""

LOGS = tuple(math.log(max(number, 1)) for number in range(MOST_COUNTED + 1))


def may_prune(null_window: bool, in_check: bool, beta: int) -> bool:
    """Whether the static score may prune a position before the horizon, by the next three rules."""
    return null_window and not in_check and -(1 << NOT_MATE_BITS) <= beta < 1 << NOT_MATE_BITS


def is_reverse_futile(depth: int, static: int, beta: int, constants: Constants) -> bool:
    """Whether the mover is so far ahead that the static score stands for the search."""
    margin = reverse_futility_margin(depth, constants)
    return depth <= constants.reverse_futility_depth and static >= beta + margin


def tries_null_move(depth: int, static: int, beta: int, pieces: int, constants: Constants) -> bool:
    """``pieces`` counts the mover's, but for pawns and the king. With few, zugzwang is likely."""
    enough = pieces > 1 or (pieces == 1 and depth <= constants.lone_piece_depth)
    return enough and depth >= constants.null_move_depth and static >= beta


def is_futile(depth: int, static: int, alpha: int, pieces: int, constants: Constants) -> bool:
    """Whether the mover is so far behind that a quiet move is skipped unless it gives check."""
    margin = futility_margin(depth, constants)
    return pieces > 0 and depth <= constants.futility_depth and static + margin <= alpha


def skips_unsafe_moves(depth: int, pieces: int, constants: Constants) -> bool:
    """Whether losing captures and moves to attacked squares are skipped unless they give check."""
    return pieces > 0 and depth <= constants.unsafe_move_depth


def futility_margin(depth: int, constants: Constants = DEFAULTS) -> int:
    """Centipawns that quiet moves are not expected to gain in ``depth`` plies."""
    return constants.futility_base + constants.futility_per_ply * depth


def reverse_futility_margin(depth: int, constants: Constants = DEFAULTS) -> int:
    """Centipawns that the mover is not expected to lose in ``depth`` plies."""
    return constants.reverse_futility_per_ply * depth


def null_depth(depth: int, constants: Constants = DEFAULTS) -> int:
    """The depth left to the opponent after a null move."""
    return max(depth - constants.null_move_reduction - depth // constants.null_move_divisor, 0)


def reduction(depth: int, tried: int, constants: Constants = DEFAULTS) -> int:
    """Plies taken off a move that comes after ``tried`` others, if nothing else is known of it."""
    if depth < 2 or tried < 2:
        return 0
    lateness = LOGS[min(depth, MOST_COUNTED)] * LOGS[min(tried, MOST_COUNTED)]
    return int(constants.lmr_base / 100 + 100 * lateness / constants.lmr_divisor)


def history_reduction(history: int, constants: Constants) -> int:
    """The plies by which its piece-to history has a late quiet move reduced more: 1, 0 or -1."""
    return int(history < constants.lmr_poor_history) - int(history >= constants.lmr_good_history)


def late_move_reduction(
    depth: int, tried: int, by_history: int, is_pv_node: bool, constants: Constants
) -> int:
    """Plies taken off a move that comes after the killers, and neither gives nor answers check.

    ``by_history`` is the move's ``history_reduction``, or 0. The reply always keeps one ply.
    """
    plies = reduction(depth, tried, constants)
    if plies == 0:
        return 0
    return max(min(plies + by_history - int(is_pv_node), depth - 2), 0)


def extends_check(depth: int, is_unsafe: bool) -> bool:
    """Whether a move that gives check costs no depth. An unsafe one does, but in the last ply."""
    return not is_unsafe or depth <= 1


def updated_history(history: int, is_cutoff: bool, constants: Constants) -> int:
    """A quiet move's piece-to history, once the move has been searched."""
    change = constants.history_bonus if is_cutoff else -1
    return min(max(history + change, 0), MOST_HISTORY)
