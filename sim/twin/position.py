"""The twin's position: who attacks what, and how a move changes it."""

import numpy as np

from bellrook.hdl.rules.castling import LONG, SHORT
from bellrook.hdl.rules.encoding import FIFTY_MOVES, Piece
from bellrook.hdl.rules.zobrist import EXTRA
from bellrook.hdl.spec.terms import PHASE_UNITS
from bellrook.hdl.weights.weights import table_index
from bellrook.sim.jit import jit, lowest_square

from .attacks import (
    KING_REACH,
    KNIGHT_REACH,
    diagonal_reach,
    pawn_attacks,
    straight_reach,
)
from .nnue.network import feature, update
from .rays import spread
from .state import BISHOP, KING, KNIGHT, NONE, PAWN, QUEEN, ROOK, Core, Node

PHASE_OF_PIECE = np.array([PHASE_UNITS.get(piece, 0) for piece in Piece])
ENTRIES = np.array(
    [[table_index(at & 7, at >> 3 ^ flip) for at in range(64)] for flip in (0, 7)], np.uint8
)
"""Each square's place in a piece's table, for White and for Black."""

SHORT_POST, LONG_POST = SHORT.rook_to, LONG.rook_to


@jit
def attackers(node: Node, square: int, side: int, black: int) -> int:
    """The pieces of ``side``, which are Black's if ``black``, that attack ``square``."""
    pieces, occupied = node.pieces, node.own | node.opponent
    return side & (
        pawn_attacks(1 << square, 1 - black) & pieces[PAWN]
        | KNIGHT_REACH[square] & pieces[KNIGHT]
        | diagonal_reach(square, occupied) & (pieces[BISHOP] | pieces[QUEEN])
        | straight_reach(square, occupied) & (pieces[ROOK] | pieces[QUEEN])
        | KING_REACH[square] & pieces[KING]
    )


@jit
def _attacks(node: Node, side: int, black: int) -> int:
    pieces, occupied = node.pieces, node.own | node.opponent
    reached = pawn_attacks(side & pieces[PAWN], black)
    reached |= KING_REACH[lowest_square(side & pieces[KING])]
    straight, diagonal = pieces[ROOK] | pieces[QUEEN], pieces[BISHOP] | pieces[QUEEN]
    return reached | spread(side & straight, side & diagonal, side & pieces[KNIGHT], ~occupied)


@jit
def find_attacks(node: Node) -> None:
    """What each side attacks, which most positions go on to need. It takes both kings."""
    node.attacks = _attacks(node, node.own, node.black)
    node.danger = _attacks(node, node.opponent, 1 - node.black)
    node.in_check = node.danger & node.own & node.pieces[KING] != 0


@jit
def is_legal(child: Node) -> bool:
    """After ``find_attacks``."""
    return not child.attacks & child.opponent & child.pieces[KING]


@jit
def is_en_passant(node: Node) -> bool:
    return node.piece == PAWN and node.captured == NONE and (node.origin ^ node.target) & 1 == 1


@jit
def rook_square(core: Core, black: int, long: int) -> int:
    """Where the rook of that castling starts."""
    square: int = 56 * black + core.rook_files[2 * black + long]
    return square


@jit
def squares_of(core: Core, node: Node) -> tuple[int, int]:
    """Of ``node``'s move, as in ``FromTo``."""
    if node.castles:
        rook = rook_square(core, node.black, ~node.target >> 2 & 1)
        return rook, lowest_square(node.opponent & node.pieces[KING])
    return node.origin, node.target


@jit
def make_null(core: Core, node: Node, child: Node) -> None:
    """A pass is the drop of nothing on an empty square."""
    node.origin = node.target = lowest_square(~(node.own | node.opponent))
    node.piece = node.captured = node.placed = NONE
    node.castles = 0
    make(core, node, child)


@jit
def _count_in(core: Core, child: Node, sign: int, piece: int, square: int, black: int) -> None:
    entry = 32 * piece + ENTRIES[black, square]
    child.endgame += sign * core.piece_endgame[entry]
    child.slope += sign * core.piece_slope[entry]


@jit
def _key_in(child: Node, word: int, piece: int, black: int) -> None:
    child.key ^= word
    child.part_keys[0 if piece == PAWN else 1 + black] ^= word


@jit
def make(core: Core, node: Node, child: Node) -> None:
    """Writes the position after ``node``'s move into ``child``."""
    origin, target, black = node.origin, node.target, node.black
    piece, captured, placed = node.piece, node.captured, node.placed
    pieces = child.pieces
    kept = ~(1 << origin | 1 << target)
    for kind in range(PAWN, KING + 1):
        pieces[kind] = node.pieces[kind] & kept | (1 << target if kind == placed else 0)
    child.opponent = node.own & ~(1 << origin) | (1 << target if placed != NONE else 0)
    child.own = node.opponent & ~(1 << target)
    child.black = 1 - black

    child.endgame, child.slope = -node.endgame, -node.slope
    child.material = (
        node.material + PHASE_OF_PIECE[placed] - PHASE_OF_PIECE[piece] - PHASE_OF_PIECE[captured]
    )
    _count_in(core, child, 1, piece, origin, black)
    _count_in(core, child, -1, placed, target, black)
    _count_in(core, child, -1, captured, target, 1 - black)

    child.key = node.key
    for part in range(len(node.part_keys)):
        child.part_keys[part] = node.part_keys[part]
    _key_in(child, core.key_words[black, 64 * piece + origin], piece, black)
    _key_in(child, core.key_words[black, 64 * placed + target], placed, black)
    _key_in(child, core.key_words[1 - black, 64 * captured + target], captured, 1 - black)

    if core.vectors and not core.perft:
        gain, loss = feature(placed, target, black), feature(piece, origin, black)
        update(core, node, child, gain, loss, feature(captured, target, 1 - black))

    child.passant = 0
    if is_en_passant(node):
        taken = origin & 56 | target & 7
        pieces[PAWN] &= ~(1 << taken)
        child.own &= ~(1 << taken)
        _count_in(core, child, -1, PAWN, taken, 1 - black)
        update(core, child, child, 0, 0, feature(PAWN, taken, 1 - black))
        _key_in(child, core.key_words[black, 64 * EXTRA + target], PAWN, black)
    elif piece == PAWN and abs(target - origin) == 16:
        child.passant = 1 << (origin + target >> 1)
    elif piece == KING and (node.castles or abs(target - origin) == 2):
        short = target >> 2 & 1
        corner = rook_square(core, black, 1 - short)
        post = origin & 56 | (SHORT_POST if short else LONG_POST)
        pieces[ROOK] = pieces[ROOK] & ~(1 << corner) | 1 << post
        child.opponent = child.opponent & ~(1 << corner) | 1 << post | 1 << target
        _count_in(core, child, 1, ROOK, corner, black)
        _count_in(core, child, -1, ROOK, post, black)
        update(core, child, child, feature(ROOK, post, black), feature(ROOK, corner, black), 0)
        _key_in(child, core.key_words[black, 64 * EXTRA + (corner ^ 8 * short)], ROOK, black)

    child.rights = node.rights & ~(core.rights_at[origin] | core.rights_at[target])
    zeroing = piece == PAWN or captured != NONE
    ticks = node.clock < FIFTY_MOVES
    child.clock = 0 if zeroing else node.clock + ticks
    fresh = zeroing or node.unique or placed == NONE or child.rights != node.rights
    child.reach = 0 if fresh else node.reach + ticks
    child.unique = 0
