"""The twin's static exchange evaluation: the attackers that the chip's scan would find."""

from bellrook.hdl.spec.exchange import (
    ATTACKER_BITS,
    SECOND_ROOK,
    VALUES,
    backers,
    exchange_loses,
)
from bellrook.sim.jit import jit, popcount

from .attacks import (
    KING_REACH,
    KNIGHT_REACH,
    diagonal_reach,
    pawn_attacks,
    straight_reach,
)
from .state import BISHOP, KING, KNIGHT, NONE, PAWN, QUEEN, ROOK, Node


@jit
def _kinds(node: Node, pieces: int) -> int:
    rooks = pieces & node.pieces[ROOK]
    kinds = SECOND_ROOK if rooks and popcount(rooks) % 2 == 0 else 0
    for kind in range(PAWN, KING + 1):
        kinds |= ATTACKER_BITS[kind] if pieces & node.pieces[kind] else 0
    return kinds


@jit
def _both_sides(node: Node, target: int, x_rays: bool) -> tuple[int, int]:
    """With ``x_rays``, a slider is seen through any others that move along the same line."""
    pieces, occupied, square = node.pieces, node.own | node.opponent, 1 << target
    straight, diagonal = pieces[ROOK] | pieces[QUEEN], pieces[BISHOP] | pieces[QUEEN]
    found = straight & straight_reach(target, occupied & ~straight if x_rays else occupied)
    found |= diagonal & diagonal_reach(target, occupied & ~diagonal if x_rays else occupied)
    found |= KNIGHT_REACH[target] & pieces[KNIGHT] | KING_REACH[target] & pieces[KING]
    ours = found | pawn_attacks(square, 1 - node.black) & pieces[PAWN]
    theirs = found | pawn_attacks(square, node.black) & pieces[PAWN]
    return _kinds(node, ours & node.own), _kinds(node, theirs & node.opponent)


@jit
def move_loses(node: Node, piece: int, victim: int, target: int) -> bool:
    """Of a risky move."""
    ours, theirs = _both_sides(node, target, victim != NONE)
    return exchange_loses(VALUES[victim] - VALUES[piece], backers(piece, ours), theirs)


@jit
def capture_wins(node: Node, target: int) -> bool:
    """Whether the mover gains material by taking on ``target`` with its cheapest piece."""
    ours, theirs = _both_sides(node, target, True)
    piece = victim = NONE
    for kind in range(KING, NONE, -1):
        piece = kind if ours & ATTACKER_BITS[kind] else piece
        victim = kind if node.pieces[kind] >> target & 1 else victim
    if piece == KING:
        return not theirs
    left = ours & ~ATTACKER_BITS[PAWN] if piece == PAWN else backers(piece, ours)
    return not exchange_loses(VALUES[victim] - VALUES[piece] - 1, left, theirs)
