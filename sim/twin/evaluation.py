"""The twin's static evaluation."""

import numpy as np

from bellrook.hdl.rules import bitboards
from bellrook.hdl.spec.terms import ESCORT_REACH, PHASE_BITS, PHASES, TERMS
from bellrook.sim.jit import flip_ranks, jit, lowest_square, popcount

from .attacks import FILE_A, KING_REACH, as_signed, beside, south
from .state import BISHOP, KING, KNIGHT, PAWN, ROOK, Core, Node

CENTRE, LIGHT_SQUARES = bitboards.CENTRE, bitboards.LIGHT_SQUARES
SHELTER_RANKS = bitboards.RANKS[1] | bitboards.RANKS[2]
TERM_COUNT = len(TERMS)


def _zone(square: int, reach: int) -> int:
    files, ranks = (
        sum(lines[max(at - reach, 0) : at + reach + 1])
        for lines, at in ((bitboards.FILES, square % 8), (bitboards.RANKS, square // 8))
    )
    return as_signed(files & ranks)


KING_ZONES = np.array([[_zone(square, reach) for square in range(64)] for reach in ESCORT_REACH])


@jit
def phase_of(node: Node) -> int:
    return min(node.material >> 1, PHASES - 1)


@jit
def fast_score(node: Node) -> int:
    return node.endgame + (node.slope * phase_of(node) >> PHASE_BITS)


@jit
def _behind(pawns: int) -> int:
    span = south(pawns)
    span |= span >> 8
    span |= span >> 16
    return span | span >> 32


@jit
def _files(bitboard: int) -> int:
    bitboard |= bitboard >> 32
    bitboard |= bitboard >> 16
    return (bitboard | bitboard >> 8) & 0xFF


@jit
def _escort(passed: int, king: int, opponent_king: int) -> int:
    stops, lead = passed >> 32 << 40, 0
    if stops:
        for reach in range(len(KING_ZONES)):
            lead += _advance(stops & KING_ZONES[reach, king])
            lead -= _advance(stops & KING_ZONES[reach, opponent_king])
    return lead


@jit
def _advance(stops: int) -> int:
    """1, 2 and 4 for the last three ranks, if they have a set square."""
    return (
        int(stops >> 40 & 0xFF != 0) + 2 * int(stops >> 48 & 0xFF != 0) + 4 * int(stops >> 56 != 0)
    )


@jit
def _force(node: Node, side: int) -> int:
    pieces, bishops = node.pieces, node.pieces[BISHOP] & side
    minors = int(bishops & LIGHT_SQUARES != 0) + int(bishops & ~LIGHT_SQUARES != 0)
    return 3 * (minors + int(pieces[KNIGHT] & side != 0)) + 5 * int(pieces[ROOK] & side != 0)


@jit
def counts(node: Node, side: int, black: int, attacked: int, defended: int) -> tuple[int, ...]:
    """One side's count for each of ``TERMS``. ``defended`` is what the other side attacks."""
    pieces, opponents = node.pieces, (node.own | node.opponent) & ~side
    pawns, opponent_pawns, king = pieces[PAWN] & side, pieces[PAWN] & opponents, pieces[KING] & side
    opponent_king = lowest_square(pieces[KING] & opponents)
    prey = opponents & ~(opponent_pawns & defended)
    surplus = 0 if pawns else _force(node, side) - _force(node, opponents)
    if black:
        pawns, opponent_pawns = flip_ranks(pawns), flip_ranks(opponent_pawns)
        king = flip_ranks(king)
    files, opponent_files = _files(pawns), _files(opponent_pawns)
    behind, behind_opponents = _behind(pawns), _behind(opponent_pawns)
    unsupported = pawns & ~beside(pawns | flip_ranks(_behind(flip_ranks(pawns))))
    backward = _files(unsupported & south(south(beside(opponent_pawns)))) & beside(files)
    passed = pawns & ~(behind | behind_opponents | beside(behind_opponents))
    rooks, bishops = _files(pieces[ROOK] & side) & ~files, pieces[BISHOP] & side
    home = _files(king & 0xFFFF) * FILE_A
    return (
        popcount(attacked & ~side),
        popcount(attacked & CENTRE),
        popcount(_files(pawns & behind)),
        popcount(files & ~beside(files)),
        popcount(backward),
        popcount(passed),
        popcount(passed >> 32) + popcount(passed >> 40) + 2 * popcount(passed >> 48),
        popcount(rooks & ~opponent_files),
        popcount(rooks & opponent_files),
        int(bishops & LIGHT_SQUARES != 0 and bishops & ~LIGHT_SQUARES != 0),
        popcount(_files(pawns & (home | beside(home)) & SHELTER_RANKS)),
        popcount(attacked & KING_REACH[opponent_king]),
        int(black == node.black),
        popcount(_files(attacked & prey)),
        _escort(passed, lowest_square(king), opponent_king ^ 56 * black),
        surplus if 0 < surplus <= 3 else 0,
    )


@jit
def both_counts(node: Node) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The mover's and the opponent's."""
    ours = counts(node, node.own, node.black, node.attacks, node.danger)
    return ours, counts(node, node.opponent, 1 - node.black, node.danger, node.attacks)


@jit
def slow_score(core: Core, node: Node) -> int:
    ours, theirs = both_counts(node)
    score, phase = 0, phase_of(node)
    for term in range(TERM_COUNT):
        if core.terms >> term & 1:
            score += (ours[term] - theirs[term]) * core.term_weights[PHASES * term + phase]
    return score
