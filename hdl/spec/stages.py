"""The stages in which a position's moves are tried."""

from bellrook.hdl.rules.enums import IntEnum


class Stage(IntEnum, shape=3):
    """In order. The table's move comes before them all, and in check there is only ``REST``."""

    NOISY = 0  # Captures, promotions and en passant; with quiet ordering, no losing capture.
    KILLER = 1
    SECOND_KILLER = 2
    COUNTER_MOVE = 3
    SAFE = 4  # Quiet moves that lose no material on their target.
    REST = 5  # Whatever has not been tried.
    CHECKS = 6  # In place of moves that are pruned: those of them that attack the king directly.
    DONE = 7
