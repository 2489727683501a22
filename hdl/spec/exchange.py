"""The static exchange evaluation (SEE): whether a move loses material on its own target.

Like the rules in ``pruning``, it takes only numbers, so that the host and the twin can share it.
A side's *attackers* of the target are a set of bits, cheapest first: a pawn, a knight, a bishop, a
rook, a second rook, a queen and the king. That is what one scan of the array can tell at once.
"""

VALUES = 0, 1, 3, 3, 5, 9, 0
"""In pawns, by the code of a piece. A king counts nothing, as it goes to no attacked square."""

ATTACKER_VALUES = 1, 3, 3, 5, 5, 9, 99

ATTACKER_BITS = 0, 1, 2, 4, 8, 32, 64
"""By the code of a piece."""

ROOK, SECOND_ROOK = 4, 16
"""The rook's code, and the bit of a second one. The chip sets it if their number is even."""


def is_risky(piece: int, victim: int) -> bool:
    """Whether the move loses material if the piece is taken for nothing."""
    return VALUES[piece] > VALUES[victim]


def _cheapest(attackers: int) -> int:
    value = 0
    for at in range(len(ATTACKER_VALUES) - 1, -1, -1):
        value = ATTACKER_VALUES[at] if attackers >> at & 1 else value
    return value


def backers(piece: int, attackers: int) -> int:
    """The mover's attackers that are left when a risky move is made. A pawn's is a push."""
    if piece == ROOK and attackers & SECOND_ROOK:
        return attackers & ~SECOND_ROOK
    return attackers & ~ATTACKER_BITS[piece] if VALUES[piece] > 1 else attackers


def exchange_loses(lead: int, ours: int, theirs: int) -> bool:
    """Whether the mover ends behind, if its ``lead`` is this once its piece has been taken.

    Each side takes with its cheapest attacker, and may stop. An exchange that goes on past two
    more captures for each side counts as lost.
    """
    for _ in range(2):
        if lead >= 0 or not theirs:
            return False
        lead, theirs = lead + _cheapest(theirs), theirs & theirs - 1
        if lead < 0 or not ours:
            return True
        lead, ours = lead - _cheapest(ours), ours & ours - 1
    return theirs != 0
