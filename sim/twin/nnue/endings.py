"""The endings that the network evaluator knows by rule."""

from bellrook.hdl.rules.bitboards import LIGHT_SQUARES
from bellrook.hdl.spec.endings import CORNER_CP, EDGE_CP, MATING_CP, NEAR_CP
from bellrook.sim.jit import jit, lowest_square, popcount
from bellrook.sim.twin.attacks import FILE_A, KING_REACH
from bellrook.sim.twin.state import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Node


@jit
def _lone_king(node: Node) -> int:
    """Its bitboard, or zero."""
    if node.own & node.own - 1 == 0:
        return node.own
    return node.opponent if node.opponent & node.opponent - 1 == 0 else 0


@jit
def _is_cornered(node: Node, lone: int) -> bool:
    """The king holds the corner of rook pawns, which no bishop reaches."""
    pawns, bishops = node.pieces[PAWN], node.pieces[BISHOP]
    file = 7 if pawns & FILE_A == 0 else 0
    corner = file + (0 if node.black ^ (lone == node.own) else 56)
    reaching = bishops & (LIGHT_SQUARES if LIGHT_SQUARES >> corner & 1 else ~LIGHT_SQUARES)
    near = lone & (KING_REACH[corner] | 1 << corner)
    return pawns & ~(FILE_A << file) == 0 and near != 0 and reaching == 0


@jit
def is_drawn(node: Node) -> bool:
    pieces = node.pieces
    if pieces[ROOK] | pieces[QUEEN]:
        return False
    if pieces[KNIGHT]:
        alone = not pieces[PAWN] | pieces[BISHOP]
        return alone and popcount(pieces[KNIGHT]) == 2 and _lone_king(node) != 0
    if pieces[PAWN]:
        return _lone_king(node) != 0 and _is_cornered(node, _lone_king(node))
    return not (pieces[BISHOP] & LIGHT_SQUARES and pieces[BISHOP] & ~LIGHT_SQUARES)


@jit
def can_mate(node: Node, side: int) -> bool:
    """Two knights can, if the other side has a pawn whose moves spare it stalemate."""
    pieces = node.pieces
    if side & (pieces[PAWN] | pieces[ROOK] | pieces[QUEEN]):
        return True
    knights, bishops = side & pieces[KNIGHT], side & pieces[BISHOP]
    colours = int(bishops & LIGHT_SQUARES != 0) + int(bishops & ~LIGHT_SQUARES != 0)
    return popcount(knights) + colours >= 2


@jit
def mating_bonus(node: Node) -> int:
    lone, pieces = _lone_king(node), node.pieces
    if not lone:
        return 0
    light, dark = pieces[BISHOP] & LIGHT_SQUARES != 0, pieces[BISHOP] & ~LIGHT_SQUARES != 0
    hunted, other = lowest_square(lone), lowest_square(pieces[KING] & ~lone)
    file, rank = hunted & 7, hunted >> 3
    if pieces[ROOK] | pieces[QUEEN] or (light and dark):
        push = EDGE_CP * (max(3 - file, file - 4) + max(3 - rank, rank - 4))
    elif pieces[KNIGHT] and pieces[BISHOP]:
        push = CORNER_CP * abs(file - (rank if light else 7 - rank))
    else:
        return 0
    bonus = MATING_CP + push + NEAR_CP * (14 - abs(file - (other & 7)) - abs(rank - (other >> 3)))
    return -bonus if lone == node.own else bonus
