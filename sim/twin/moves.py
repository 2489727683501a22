"""The twin's move generator, which finds the chip's legal moves in the chip's order."""

import numpy as np

from bellrook.hdl.rules.castling import LONG, SHORT, span
from bellrook.hdl.rules.encoding import PROMOTIONS
from bellrook.sim.jit import jit, lowest_square

from .attacks import (
    KING_REACH,
    KNIGHT_REACH,
    LAST_RANKS,
    beside,
    diagonal_reach,
    forward,
    most_central,
    straight_reach,
)
from .history import read_history_squares
from .position import attackers, rook_square
from .state import (
    BISHOP,
    CHECKS,
    DONE,
    KILLER,
    KILLERS,
    KING,
    KNIGHT,
    LOSING_CAPTURES,
    NOISY,
    NONE,
    PAWN,
    QUEEN,
    QUIET_ORDER,
    REST,
    ROOK,
    SAFE,
    SECOND_KILLER,
    Core,
    Node,
)

PROMOTED = tuple(piece.value for piece in PROMOTIONS)
SHORT_TARGET, LONG_TARGET = SHORT.king_to, LONG.king_to
WALKS = np.array([[span(file, wing.king_to) for file in range(8)] for wing in (SHORT, LONG)])
ROOK_PATHS = np.array([[span(file, wing.rook_to) for file in range(8)] for wing in (SHORT, LONG)])


@jit
def _skipped_rank(black: int) -> int:
    return 0xFF << (40 if black else 16)


@jit
def _castling_rooks(core: Core, node: Node) -> int:
    """The rooks that may castle."""
    rooks, home, king = 0, 56 * node.black, node.own & node.pieces[KING]
    for long in range(2):
        if node.rights >> 2 * node.black + long & 1:
            rook = rook_square(core, node.black, long)
            walked = WALKS[long, lowest_square(king) & 7] << home
            crossed = (walked | ROOK_PATHS[long, rook & 7] << home) & ~king & ~(1 << rook)
            if not (crossed & (node.own | node.opponent) or walked & node.danger):
                rooks |= 1 << rook
    return rooks


@jit
def _castling_victims(core: Core, node: Node) -> int:
    """See ``Castler``."""
    rooks, home = _castling_rooks(core, node), 56 * node.black
    if core.chess960 and rooks:
        return node.opponent & node.pieces[KING]
    return ((rooks >> home + 7 & 1) << SHORT_TARGET | (rooks >> home & 1) << LONG_TARGET) << home


@jit
def _evasion_targets(node: Node) -> int:
    """A quick filter. Whatever it lets through is still tested by being made."""
    king, occupied = lowest_square(node.own & node.pieces[KING]), node.own | node.opponent
    checker = lowest_square(attackers(node, king, node.opponent, 1 - node.black))
    targets = KING_REACH[king] | 1 << checker | node.passant
    if straight_reach(king, occupied) >> checker & 1:
        targets |= straight_reach(king, occupied) & straight_reach(checker, occupied)
    elif diagonal_reach(king, occupied) >> checker & 1:
        targets |= diagonal_reach(king, occupied) & diagonal_reach(checker, occupied)
    return targets


@jit
def _victims(node: Node, noisy: bool, quiet: bool) -> int:
    """May include squares that turn out to have no aggressor."""
    empty = ~(node.own | node.opponent)
    pushes = forward(node.own & node.pieces[PAWN], node.black) & empty
    victims = node.attacks & (node.opponent | node.passant) | pushes & LAST_RANKS if noisy else 0
    if quiet:
        doubles = forward(pushes & _skipped_rank(node.black), node.black)
        victims |= (node.attacks | pushes | doubles) & empty
    return victims


@jit
def _aggressors(core: Core, node: Node, noisy: bool, quiet: bool) -> int:
    target, back, pawns = node.target, 1 - node.black, node.own & node.pieces[PAWN]
    if node.captured != NONE:
        return attackers(node, target, node.own, node.black)
    if node.pieces[KING] >> target & 1:
        return _castling_rooks(core, node) if core.chess960 else 0
    behind = forward(1 << target, back)
    found = beside(behind) & pawns if noisy and node.passant >> target & 1 else 0
    if noisy if LAST_RANKS >> target & 1 else quiet:
        skipped = behind & _skipped_rank(node.black) & ~(node.own | node.opponent)
        found |= (behind | forward(skipped, back)) & pawns
    if quiet:
        found |= attackers(node, target, node.own & ~pawns, node.black)
        if node.rights and LAST_RANKS >> target & 1:
            if _castling_victims(core, node) >> target & 1:
                found |= node.own & node.pieces[KING]
    return found


@jit
def _most_valuable(node: Node, squares: int) -> int:
    captured = NONE
    for kind in range(PAWN, KING):
        captured = kind if squares & node.opponent & node.pieces[kind] else captured
    return captured


@jit
def _defers_losing(core: Core, node: Node) -> bool:
    return core.techniques & (QUIET_ORDER if node.depth else LOSING_CAPTURES) != 0


@jit
def _losing(node: Node, aggressors: int) -> int:
    """The aggressors whose capture of a defended victim would lose material."""
    pieces, captured = node.pieces, node.captured
    guards = beside(forward(node.opponent & pieces[PAWN], 1 - node.black))
    if aggressors & aggressors - 1 and not guards >> node.target & 1:
        return 0
    costlier = pieces[QUEEN] if captured < QUEEN else 0
    costlier |= pieces[ROOK] if captured < ROOK else 0
    costlier |= pieces[KNIGHT] | pieces[BISHOP] if captured < KNIGHT else 0
    return costlier & aggressors


@jit
def _checking(node: Node) -> int:
    """The kinds of piece that would check from the target, which is in sight of the king."""
    pieces, king = node.pieces, node.opponent & node.pieces[KING]
    square = lowest_square(king)
    if KNIGHT_REACH[square] >> node.target & 1:
        return pieces[KNIGHT]
    if square & 7 == node.target & 7 or square >> 3 == node.target >> 3:
        return pieces[ROOK] | pieces[QUEEN]
    pawns = pieces[PAWN] if beside(forward(1 << node.target, node.black)) & king else 0
    return pawns | pieces[BISHOP] | pieces[QUEEN]


@jit
def _origin_of(move: int, target: int) -> int:
    return 1 << (move & 63) if move >> 6 == target else 0


@jit
def _tried_as_stored_moves(node: Node) -> int:
    """The aggressors that have been to the target already, as the table move or a killer."""
    tried = _origin_of(node.table_move, node.target)
    if node.stage > KILLER and node.captured == NONE:
        tried |= _origin_of(node.killer, node.target)
        if node.stage > SECOND_KILLER:
            tried |= _origin_of(node.second_killer, node.target)
    return tried


@jit
def _stage_aggressors(core: Core, node: Node) -> int:
    noisy, quiet = node.stage == NOISY or node.in_check != 0, node.stage != NOISY
    found = _aggressors(core, node, noisy, quiet)
    if not found:
        return 0
    read_history_squares(core, node)
    found &= ~_tried_as_stored_moves(node)
    if node.captured != NONE and not node.in_check:
        if _defers_losing(core, node):
            defended = node.danger >> node.target & 1
            # The chip never offers the king a defended victim, so it is no second aggressor.
            losing = _losing(node, found & ~node.pieces[KING]) if defended else 0
            found = losing if quiet else found & ~losing
            core.cycles += quiet or (found != 0 and losing != 0)
    if node.stage == CHECKS:
        found &= _checking(node)
    core.cycles += 1 if found else 2 + (node.victims != 0)
    return found


@jit
def _try_stored_move(core: Core, node: Node, move: int, any_kind: bool) -> None:
    """A table move or killer may be illegal here, so it only narrows what the generator offers."""
    node.target, node.aggressors = move >> 6, 0
    square = 1 << node.target
    blocked = node.own | (0 if any_kind else node.opponent & ~node.pieces[KING])
    if not square & blocked and node.own >> (move & 63) & 1:
        node.captured = _most_valuable(node, square)
        node.aggressors = _aggressors(core, node, any_kind, True) & 1 << (move & 63)
        if not any_kind:
            node.aggressors &= ~_tried_as_stored_moves(node)
    core.cycles += 2 if node.aggressors else 3 + (node.victims != 0)


@jit
def _stage_after(core: Core, node: Node) -> int:
    if node.stage >= REST or not node.depth:
        return DONE
    if node.futile:
        return CHECKS
    if node.stage < SECOND_KILLER and core.techniques & KILLERS:
        return node.stage + 1
    if node.stage < SAFE and core.techniques & QUIET_ORDER:
        return SAFE
    return CHECKS if node.skips_unsafe else REST


@jit
def start_moves(core: Core, node: Node) -> None:
    node.aggressors = node.promotion = node.history_squares = node.castles = 0
    if node.in_check:
        node.stage, node.victims = REST, _victims(node, True, True) & _evasion_targets(node)
        core.cycles += 2
    else:
        node.stage, node.victims = NOISY, _victims(node, True, False)
        if _defers_losing(core, node):
            pawns, black = node.pieces[PAWN], node.black
            shielded = pawns & beside(forward(pawns & node.opponent, 1 - black))
            node.victims &= ~shielded | beside(forward(pawns & node.own, black))
    node.next_stage = _stage_after(core, node)


@jit
def _start_next_stage(core: Core, node: Node) -> None:
    stage = node.stage = node.next_stage
    node.next_stage = _stage_after(core, node)
    read_history_squares(core, node)
    if stage < SAFE:
        _try_stored_move(core, node, node.killer if stage == KILLER else node.second_killer, False)
        return
    core.cycles += 2
    ordered = core.techniques & QUIET_ORDER != 0
    node.victims = _victims(node, ordered and stage != SAFE, True) | _castling_victims(core, node)
    if ordered and not node.futile:
        danger = node.danger & ~node.pieces[KING]
        node.victims &= ~danger if stage == SAFE else danger
    if stage == CHECKS:
        king, occupied = lowest_square(node.opponent & node.pieces[KING]), node.own | node.opponent
        sight = straight_reach(king, occupied) | diagonal_reach(king, occupied)
        node.victims &= sight | KNIGHT_REACH[king]
        node.best = node.alpha  # The moves left out are taken to be no better.
        core.cycles += 2


@jit
def _castle(core: Core, node: Node) -> None:
    """In Chess960, with the next of the rooks that are aggressors."""
    long = 1 - (
        node.aggressors >> rook_square(core, node.black, 0) & node.rights >> 2 * node.black & 1
    )
    node.aggressors &= ~(1 << rook_square(core, node.black, long))
    node.origin = lowest_square(node.own & node.pieces[KING])
    node.target = node.origin & 56 | (LONG_TARGET if long else SHORT_TARGET)
    node.piece, node.placed, node.castles = KING, KING, 1


@jit
def next_move(core: Core, node: Node) -> bool:
    """Puts the next move in ``node``. It may leave the king in check."""
    if node.castles:
        node.castles, node.target = 0, lowest_square(node.opponent & node.pieces[KING])
    if node.table_move_due:
        node.table_move_due = 0
        _try_stored_move(core, node, node.table_move, True)
    while not node.aggressors:
        if not node.victims:
            if node.next_stage == DONE:
                return False
            _start_next_stage(core, node)
            continue
        captured = _most_valuable(node, node.victims)
        group = node.victims & node.pieces[captured] if captured != NONE else node.victims
        node.captured, node.target = captured, most_central(group & node.history_squares or group)
        node.victims &= ~(1 << node.target)
        node.aggressors = _stage_aggressors(core, node)

    read_history_squares(core, node)
    if node.pieces[KING] >> node.target & 1:
        _castle(core, node)
        return True
    piece = KING
    for kind in range(QUEEN, NONE, -1):
        piece = kind if node.aggressors & node.pieces[kind] else piece
    node.piece = node.placed = piece
    node.origin = most_central(node.aggressors & node.pieces[piece])
    if piece == PAWN and LAST_RANKS >> node.target & 1:
        node.placed = PROMOTED[node.promotion]
        if (node.depth or node.in_check) and node.promotion < len(PROMOTED) - 1:
            node.promotion += 1
            return True
    node.promotion = 0
    node.aggressors &= ~(1 << node.origin)
    return True
