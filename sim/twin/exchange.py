"""The static exchange evaluation (SEE): what the captures on one square come to."""

import numpy as np

from bellrook.sim.jit import jit

from .position import attackers
from .state import KING, NONE, Node

VALUES = np.array([0, 1, 3, 3, 5, 9, 100])


@jit
def _cheapest(node: Node, pieces: int) -> int:
    cheapest = NONE
    for kind in range(KING, NONE, -1):
        cheapest = kind if pieces & node.pieces[kind] else cheapest
    return cheapest


@jit
def capture_wins(node: Node, target: int) -> bool:
    """Whether the mover gains material by taking on ``target`` with the cheapest piece."""
    sides = attackers(node, target, node.own, node.black)
    sides |= attackers(node, target, node.opponent, 1 - node.black)
    side, sign, lead, victim = node.own, 1, 0, _cheapest(node, 1 << target)
    while sides & side and (lead > 0) != (sign > 0):
        lead, victim = lead + sign * VALUES[victim], _cheapest(node, sides & side)
        pieces = sides & side & node.pieces[victim]
        sides, side, sign = sides ^ pieces & -pieces, ~side, -sign
    return lead > 0
