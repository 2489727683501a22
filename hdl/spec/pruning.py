"""The rules for pruning, reducing and ordering moves, each written once.

The host calls these functions, the twin compiles them, and the gateware holds their margins and
depths as tables. So they take only numbers, and use only Python that Numba knows.
"""

import math

from .constants import DEFAULTS, Constants

NOT_MATE_BITS = 14
"""A bound that needs more bits than these and a sign may be a mate score."""

MOST_DEPTH, MOST_TRIED = 15, 31
"""A reduction grows no more past this depth, and a position's moves are counted up to this."""

PLY_BITS = 3
"""Reductions are added up in eighths of a ply."""

DEPTH_LOGS = tuple(math.log(max(depth, 1)) for depth in range(MOST_DEPTH + 1))
TRIED_LOGS = tuple(math.log((tried | 1) - 0.5) for tried in range(MOST_TRIED + 1))
"""Moves count in pairs, which halves the chip's table."""


def is_not_mate(score: int) -> bool:
    return -(1 << NOT_MATE_BITS) <= score < 1 << NOT_MATE_BITS


def may_prune(null_window: bool, in_check: bool, beta: int) -> bool:
    """Whether a position before the horizon may be pruned, by the rules down to ``move_limit``."""
    return null_window and not in_check and is_not_mate(beta)


def is_reverse_futile(depth: int, static: int, beta: int, constants: Constants) -> bool:
    """Whether the mover is so far ahead that the static score stands for the search."""
    margin = reverse_futility_margin(depth, constants)
    return depth <= constants.reverse_futility_depth and static >= beta + margin


def tries_null_move(depth: int, static: int, beta: int, constants: Constants) -> bool:
    """This and the next four rules need a mover with more than pawns, or zugzwang is too likely."""
    return depth >= constants.null_move_depth and static >= beta


def verifies_null_move(depth: int, constants: Constants) -> bool:
    """Whether a null move that reaches beta only lowers the depth to its own, for the real moves.

    So a zugzwang, in which every real move is worse than none, is found by a deeper search.
    """
    return depth >= constants.verified_depth and null_depth(depth, constants) > 0


def is_futile(depth: int, static: int, alpha: int, constants: Constants) -> bool:
    """Whether the mover is so far behind that a quiet move is skipped unless it gives check."""
    return depth <= constants.futility_depth and static + futility_margin(depth, constants) <= alpha


def skips_unsafe_moves(depth: int, constants: Constants) -> bool:
    """Whether the moves that lose material are skipped unless they give check."""
    return depth <= constants.unsafe_move_depth


def move_limit(depth: int, constants: Constants = DEFAULTS) -> int:
    """After so many moves, a quiet move is skipped unless it gives check."""
    return (constants.lmp_base + constants.lmp_slope * depth * depth) // 10


def futility_margin(depth: int, constants: Constants = DEFAULTS) -> int:
    """Centipawns that quiet moves are not expected to gain in ``depth`` plies."""
    return constants.futility_base + constants.futility_per_ply * depth


def reverse_futility_margin(depth: int, constants: Constants = DEFAULTS) -> int:
    """Centipawns that the mover is not expected to lose in ``depth`` plies."""
    return constants.reverse_futility_base + constants.reverse_futility_per_ply * depth


def null_depth(depth: int, constants: Constants = DEFAULTS) -> int:
    """The depth left to the opponent after a null move."""
    return max(depth - constants.null_move_reduction - depth // constants.null_move_divisor, 0)


def lateness(depth: int, tried: int, constants: Constants = DEFAULTS) -> int:
    """Eighths of a ply to take off a move that comes after ``tried`` others."""
    product = DEPTH_LOGS[min(depth, MOST_DEPTH)] * TRIED_LOGS[min(tried, MOST_TRIED)]
    return int((constants.lmr_base + constants.lmr_slope * product) * (1 << PLY_BITS) / 100)


def late_move_reduction(
    depth: int, tried: int, credit: int, is_pv_node: bool, constants: Constants
) -> int:
    """Plies taken off a move that comes after the good captures. A check gets one of them back.

    ``credit`` is the move's ``history_credit``, or 0.
    """
    if tried < 2:
        return 0
    plies = (lateness(depth, tried, constants) - credit >> PLY_BITS) - int(is_pv_node)
    return max(min(plies, depth - 1), 0)


def reduces_internally(depth: int, should_have_move: bool, constants: Constants) -> bool:
    """Whether a position with no table move gets a ply less: an *internal iterative reduction*.

    A PV node, or the reply to a reduced move, should have one. If it matters, it is searched again.
    """
    return should_have_move and depth >= constants.internal_depth


def extends_check(depth: int, is_unsafe: bool) -> bool:
    """Whether a move that gives check costs no depth. An unsafe one does, but in the last ply."""
    return not is_unsafe or depth <= 1
