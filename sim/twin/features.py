"""What the twin's evaluation sees in a position, as numbers that its weights multiply."""

from typing import Any

import numpy as np

from bellrook.hdl.rules.encoding import PIECES
from bellrook.hdl.weights.weights import HALF_BOARD
from bellrook.sim.jit import Array, entry_point, load, lowest_square, popcount

from .evaluation import TERM_COUNT, both_counts, phase_of
from .position import ENTRIES, PHASE_OF_PIECE, find_attacks
from .state import KING, NODE, PAWN

SQUARE_FEATURES = len(PIECES) * HALF_BOARD
FEATURES = SQUARE_FEATURES + TERM_COUNT


@entry_point
def _measure(nodes: Array, bitboards: Any, black: Any, found: Any, phases: Any) -> None:
    node = nodes[0]
    for at in range(len(bitboards)):
        node.own, node.opponent, node.black, node.material = bitboards[at, KING], 0, black[at], 0
        for piece in range(PAWN, KING + 1):
            squares = node.pieces[piece] = bitboards[at, piece - PAWN]
            node.opponent |= squares & ~node.own
            node.material += PHASE_OF_PIECE[piece] * popcount(squares)
            while squares:
                square = lowest_square(squares)
                squares &= squares - 1
                mine = node.own >> square & 1
                entry = HALF_BOARD * (piece - PAWN) + ENTRIES[int(mine == node.black), square]
                found[at, entry] += 2 * mine - 1
        find_attacks(node)
        ours, theirs = both_counts(node)
        for term in range(TERM_COUNT):
            found[at, SQUARE_FEATURES + term] = ours[term] - theirs[term]
        phases[at] = phase_of(node)


def features(bitboards: Any, black: Any) -> tuple[Any, Any]:
    """A row for each position, and its phase. ``bitboards`` are pawns to kings, then the mover's.

    A row is the mover's count less the opponent's for each entry of each piece's table, and then
    for each term.
    """
    found, phases = np.zeros((len(bitboards), FEATURES), np.int8), np.zeros(len(bitboards), np.int8)
    given = np.zeros(1, NODE), bitboards.astype(np.int64), black.astype(np.int64), found, phases
    load("features", {_measure: given})
    _measure(*given)
    return found, phases
