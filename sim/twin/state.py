"""The twin's registers and stack."""

from typing import NamedTuple

import numpy as np

from bellrook.hdl.rules.encoding import Piece
from bellrook.hdl.spec.network import BUCKETS, FEATURES, UNITS
from bellrook.hdl.spec.sizes import HISTORY_PLIES, MAX_PLIES, MOST_TABLE_BITS
from bellrook.hdl.spec.stages import Stage
from bellrook.hdl.spec.techniques import Technique
from bellrook.sim.jit import Records

NONE, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = (piece.value for piece in Piece)
NOISY, KILLER, SECOND_KILLER, SAFE, REST, CHECKS, DONE = (stage.value for stage in Stage)
(
    PVS,
    TABLE,
    TABLE_CUTS,
    KILLERS,
    QUIET_ORDER,
    NULL_MOVE,
    REDUCTIONS,
    FUTILITY,
    REVERSE_FUTILITY,
    LOSING_CAPTURES,
    CHECK_EXTENSION,
    INSUFFICIENT_MATERIAL,
    HISTORY,
    LATE_MOVES,
) = (technique.value for technique in Technique)


def _numbers(names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names.split()]


NODE = np.dtype(
    [
        ("pieces", np.int64, 7),  # A bitboard for each piece; that of NONE is unused.
        *_numbers("own foe black rights passant clock"),  # `passant` is a bitboard.
        *_numbers("key reach unique"),  # As in Repetition and PositionFrame.
        *_numbers("endgame slope material"),  # As in FastEvaluator.
        ("sums", np.int16, (2, UNITS)),  # As in Accumulator: White's view, and Black's.
        *_numbers("network_waits"),  # The cycles for which the chip's network is not yet ready.
        *_numbers("attacks danger"),  # What the mover and its opponent attack; see `find_attacks`.
        *_numbers("alpha beta best weighed"),
        *_numbers("depth in_check tried reduced scout"),  # As in NodeFrame.
        *_numbers("hash_move best_move searched raised"),  # As in TableFrame,
        *_numbers("shared unfinished second_pass"),  # and these too.
        *_numbers("stage upcoming table_due futile shallow"),  # As in StageFrame.
        *_numbers("try_null killer second_killer favoured"),
        *_numbers("victims aggressors promotion"),  # The moves still to come.
        *_numbers("origin target piece captured placed"),  # The move being tried.
        *_numbers("castles"),  # As in MoveGenerator.
    ],
    align=True,
)
"""One ply of the stack. A move copies the position to the next, so unmaking costs nothing."""

CORE = np.dtype(
    [
        *_numbers("positions stopped score origin target placed"),  # The result.
        *_numbers("stack_plies slow_evaluation network table_bits check_bits"),
        *_numbers("lazy_margin teamwork age"),
        *_numbers("perft evaluate look_up terms budget cancel techniques job_alpha"),  # The job.
        *_numbers("ply top played again running"),  # Where the search is, so that it can be paused.
        *_numbers("cycles"),  # What the chip would have spent.
        *_numbers("latency access"),  # As in MemoryTiming.
        *_numbers("chess960"),  # As in Variant,
        ("rook_files", np.int64, 4),  # and these too.
        ("rights_at", np.int64, 64),  # The rights that a move from or to each square ends.
        ("killers", np.int64, (MAX_PLIES, 2)),
        ("favoured", np.int64, 2),  # As in Favourites,
        *_numbers("failures"),  # and this too.
        ("merits", np.int8, (2, 8, 64)),
        ("table", np.int64, 1 << MOST_TABLE_BITS),
        ("key_words", np.int64, (2, 8 * 64)),
        ("history", np.int64, HISTORY_PLIES),
        ("piece_endgame", np.int16, 256),
        ("piece_slope", np.int16, 256),
        ("term_weights", np.int8, 256),
        ("inputs", np.int8, (FEATURES, UNITS)),
        ("outputs", np.int16, (2 * BUCKETS, UNITS)),
        ("biases", np.int64, 2 * BUCKETS),
    ],
    align=True,
)

TURNS = 1 << 10


class Store(NamedTuple):
    """What cores share: the memory's ``words``, and which of its ``turns`` are taken.

    A turn is the time of one access. The ``turns`` are a ring, in which each has its own number.
    """

    words: Records
    turns: Records
