"""Fits weights to labelled positions, by Newton's method on a logistic loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bellrook.hdl.errors import ChipError
from bellrook.hdl.rules.encoding import PIECES, Piece
from bellrook.hdl.spec.terms import PHASES, TERMS, TermWeight
from bellrook.hdl.weights.sets import NAMED_WEIGHTS
from bellrook.hdl.weights.weights import HALF_BOARD, Pair, Weights
from bellrook.sim.twin.features import FEATURES, SQUARE_FEATURES, features

Array = Any

LABEL_UNIT_CP = 200
"""So many of the labeller's centipawns multiply the odds of winning by e."""
RESULT_SHARE = 0.1
"""Of a position's target, this much is its game's result and the rest is its score."""
HELD_OUT_EVERY = 10
"""Every tenth game is held out, whole, since the positions of one game are alike."""

SMOOTHING = 2e-3
SHRINKING = 1e-5
"""Loss, summed over all positions, for each squared centipawn between two squares that touch,
and for each between a weight and plain material. They decide the weights that are seldom seen."""

HERDING = 3.0
CENTRE_CP = 15
"""The games end before a lone king is driven to the edge, so they cannot teach that. Instead the
king's endgame table is drawn, like ``SHRINKING`` but harder, to so much for each step inward."""

TEMPO_SHARE = 0.4
"""The labels credit the mover with tactics that a search finds by itself. So ``tempo`` takes that
up during the fit, and is then cut down. In self-play, this share beats the whole by 70 Elo."""

BATCH = 20_000
MOST_STEPS = 20
SETTLED_CP = 0.25

SHARES = [np.array([phase, PHASES - phase]) / PHASES for phase in range(PHASES)]
"""What each phase takes of a middlegame and of an endgame weight."""


def _chance(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _loss(logits: Array, targets: Array) -> float:
    return float(np.mean(np.logaddexp(0, logits) - targets * logits))


def as_array(weights: Weights) -> Array:
    """A middlegame and an endgame row, with a column for each of the twin's features."""
    squares = [weights.value(piece, index) for piece in PIECES for index in range(HALF_BOARD)]
    return np.array([*squares, *(weights.terms.get(term, (0, 0)) for term in TERMS)], float).T


class Examples:
    """Positions as features and targets, in batches of one phase each."""

    def __init__(self, samples: Array, *, slow: bool = True) -> None:
        rows, phases = features(samples["bitboards"], samples["black"])
        if not slow:
            rows[:, SQUARE_FEATURES:] = 0
        targets = (1 - RESULT_SHARE) * _chance(samples["score"] / LABEL_UNIT_CP)
        targets += RESULT_SHARE * (samples["result"] + 1) / 2
        self.batches = [
            (SHARES[phase], rows[part], targets[part])
            for phase in range(PHASES)
            for members in [np.flatnonzero(phases == phase)]
            for part in np.split(members, range(BATCH, len(members), BATCH))
        ]
        self.targets = np.concatenate([targets for _, _, targets in self.batches])

    def scores(self, weights: Array) -> Array:
        return np.concatenate([rows @ (share @ weights) for share, rows, _ in self.batches])

    def material(self) -> Array:
        """The mover's lead in each kind of piece, pawns first."""
        pieces = np.concatenate(
            [rows[:, : SQUARE_FEATURES - HALF_BOARD] for _, rows, _ in self.batches]
        )
        return pieces.reshape(len(pieces), -1, HALF_BOARD).sum(axis=2, dtype=np.int8)


def _regress(columns: Array, targets: Array) -> Array:
    """Plain logistic regression, for a few columns."""
    columns, found = columns.astype(float), np.zeros(columns.shape[1])
    for _ in range(8):
        chances = _chance(columns @ found)
        curvature = columns.T * (chances * (1 - chances)) @ columns + np.eye(len(found))
        found -= np.linalg.solve(curvature, columns.T @ (chances - targets) + found)
    return found


def _penalty() -> Array:
    """The matrix of the quadratic form that ``SMOOTHING`` and ``SHRINKING`` describe."""
    penalty = SHRINKING * np.eye(FEATURES)
    tables = np.arange(SQUARE_FEATURES).reshape(len(PIECES), 8, 4)
    for table in (tables[0, 1:7], *tables[1:]):
        for near, far in ((table[1:], table[:-1]), (table[:, 1:], table[:, :-1])):
            for pair in zip(near.flat, far.flat, strict=True):
                penalty[np.ix_(pair, pair)] += SMOOTHING * np.array([[1, -1], [-1, 1]])
    return np.kron(np.eye(2), penalty)


def _descend(examples: Examples, logits_per_cp: float) -> Array:
    prior, penalty = as_array(NAMED_WEIGHTS["material"]), _penalty()
    kings = np.arange(SQUARE_FEATURES - HALF_BOARD, SQUARE_FEATURES)
    prior[1, kings] = [CENTRE_CP * (at % 4 + min(at // 4, 7 - at // 4)) for at in range(HALF_BOARD)]
    penalty[FEATURES + kings, FEATURES + kings] += HERDING
    weights = prior.copy()
    for _ in range(MOST_STEPS):
        slope, curvature = penalty @ (weights - prior).ravel(), penalty.copy()
        for share, rows, targets in examples.batches:
            rows = rows * np.float32(logits_per_cp)
            chances = _chance(rows @ (share @ weights).astype(np.float32))
            slope += np.kron(share, (chances - targets).astype(np.float32) @ rows)
            rows *= np.sqrt(chances * (1 - chances))[:, None]
            curvature += np.kron(np.outer(share, share), rows.T @ rows)
        step = np.linalg.solve(curvature, slope).reshape(weights.shape)
        largest = np.abs(step).max()
        weights -= step / max(1, largest / 200)  # Far from the answer, a full step overshoots.
        if largest < SETTLED_CP:
            break
    return weights


def rounded_weights(array: Array, *, slow: bool) -> Weights:
    """Each table's median is its piece's material. The kings' cancel, so theirs is dropped."""

    def pairs(columns: Array) -> tuple[Pair, ...]:
        return tuple((round(middlegame), round(endgame)) for middlegame, endgame in columns.T)

    material, squares = {}, {}
    for piece, table in zip(
        PIECES, np.hsplit(array[:, :SQUARE_FEATURES], len(PIECES)), strict=True
    ):
        used = slice(4, -4) if piece == Piece.PAWN else slice(None)
        middle, bonus = np.median(table[:, used], axis=1, keepdims=True).round(), 0 * table
        bonus[:, used] = table[:, used] - middle
        (material[piece],), squares[piece] = pairs(middle), pairs(bonus)
    del material[Piece.KING]
    limit = 1 << TermWeight.width - 1
    terms = pairs(array[:, SQUARE_FEATURES:].clip(-limit, limit - 1))
    return Weights(material, squares, dict(zip(TERMS, terms, strict=True)) if slow else {})


@dataclass(frozen=True)
class Fit:
    """The losses are on the ``held_out`` positions; ``floor`` is that of a perfect fit."""

    weights: Weights
    trained: int
    held_out: int
    before: float
    after: float
    floor: float


def fit(samples: Array, before: Weights, *, slow: bool = True) -> Fit:
    """``before`` is only compared with. Without ``slow`` there are no terms but the pieces."""
    held = samples["game"] % HELD_OUT_EVERY == 0
    if held.all() or not held.any():
        raise ChipError("there are too few games to hold some out; ask for more --positions")
    training, testing = Examples(samples[~held], slow=slow), Examples(samples[held], slow=slow)
    logits_per_cp = _regress(training.material(), training.targets)[0] / 100
    if logits_per_cp * LABEL_UNIT_CP < 0.1:
        raise ChipError(
            "the labels give a pawn next to no value; ask for more --positions, "
            "or use another --labeller"
        )
    fitted = _descend(training, logits_per_cp)
    fitted[:, SQUARE_FEATURES + TERMS.index("tempo")] *= TEMPO_SHARE
    weights = rounded_weights(fitted, slow=slow)
    weights.check()

    def loss(judged: Weights) -> float:
        """At the scale that suits them best, so that no weights lose for their scale alone."""
        array = as_array(judged)
        [scale] = _regress(training.scores(array)[:, None], training.targets)
        return _loss(scale * testing.scores(array), testing.targets)

    perfect = _loss(np.log(testing.targets / (1 - testing.targets)), testing.targets)
    return Fit(weights, int((~held).sum()), int(held.sum()), loss(before), loss(weights), perfect)
