"""A network's loss and its gradient, in compiled code.

The arithmetic is the chip's, on weights that are whole numbers. The gradient is then applied to
the unrounded weights, as if rounding were not there (the *straight-through estimator*).
"""

import math
from typing import Any, NamedTuple, cast

import numba
import numpy as np

from bellrook.hdl.spec.network import BUCKET_SHIFT, FRACTION_BITS, TOP_LEVEL, Sum
from bellrook.hdl.spec.terms import PHASES
from bellrook.hdl.weights.weights import HALF_BOARD
from bellrook.host.training.fit import LABEL_UNIT_CP
from bellrook.sim.jit import Function, lowest_square
from bellrook.sim.twin.position import ENTRIES, UNITS

Array = Any
Real = np.float32

QUICK_SHARE = 0.05
"""The pieces' worth alone also counts, as the search trusts that far from its window."""

SAFE_SUM = 0.6 * (1 << Sum.width - 1)
STRAYING = 1e-7
"""A sum beyond that is drawn back with this gradient, so that even odd positions do not wrap."""


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(function, fastmath=True, error_model="numpy", nogil=True))


class Layers(NamedTuple):
    """Weights, or a gradient. ``worth`` has a middlegame and an endgame value for each entry."""

    inputs: Array
    outputs: Array
    biases: Array
    worth: Array


@compiled
def _chance(score: float) -> float:
    return 1 / (1 + math.exp(-score / LABEL_UNIT_CP))


@compiled
def _list_men(sample: Any, men: Array) -> tuple[int, int]:
    """Gives each man its row in the two views, its entry and its sign. Returns count and phase."""
    count = units = 0
    black, own = np.int64(sample.black), np.int64(sample.bitboards[6])
    for kind in range(6):
        bitboard: Any = np.int64(sample.bitboards[kind])
        while bitboard:
            square = lowest_square(bitboard)
            bitboard &= bitboard - 1
            foe = ~own >> square & 1
            men[count, 0] = row = kind << 7 | foe << 6 | square ^ 56 * black
            men[count, 1] = row ^ (64 | 56)
            men[count, 2] = HALF_BOARD * kind + ENTRIES[black ^ foe, square]
            men[count, 3] = 1 - 2 * foe
            count, units = count + 1, units + UNITS[kind + 1]
    return count, min(units >> 1, PHASES - 1)


@compiled
def _add_rows(sums: Array, view: int, inputs: Array, men: Array, count: int) -> None:
    sums[view] = 0
    for man in range(count):
        row = np.uint64(men[man, view])
        for unit in range(inputs.shape[1]):
            sums[view, unit] += inputs[row, unit]


@compiled
def _spread(slopes: Array, view: int, inputs: Array, men: Array, count: int) -> None:
    for man in range(count):
        row = np.uint64(men[man, view])
        for unit in range(inputs.shape[1]):
            inputs[row, unit] += slopes[view, unit]


@compiled
def backpropagate(samples: Array, order: Array, weights: Layers, gradient: Layers) -> float:
    """Adds to the ``gradient``. Returns the sum of the squared errors in the chance of winning."""
    inputs, outputs, biases, worth = weights
    units, loss = inputs.shape[1], 0.0
    men, sums = np.empty((64, 4), np.int64), np.empty((2, units), Real)
    top, scale = Real(TOP_LEVEL), Real(1 / (1 << FRACTION_BITS))
    for at in order:
        count, phase = _list_men(samples[at], men)
        bucket, early = phase >> BUCKET_SHIFT, phase / PHASES
        quick, total = 0.0, Real(0)
        for man in range(count):
            entry = men[man, 2]
            quick += men[man, 3] * (early * worth[entry, 0] + (1 - early) * worth[entry, 1])
        for view in range(2):
            _add_rows(sums, view, inputs, men, count)
            for unit in range(units):
                total += min(max(sums[view, unit], Real(0)), top) * outputs[bucket, view, unit]

        target = _chance(samples[at].score)
        chance, rough = _chance(quick + scale * total + biases[bucket]), _chance(quick)
        loss += (chance - target) ** 2
        slope = 2 * (chance - target) * chance * (1 - chance) / LABEL_UNIT_CP
        rough_slope = 2 * (rough - target) * rough * (1 - rough) / LABEL_UNIT_CP

        gradient.biases[bucket] += slope
        for man in range(count):
            share = men[man, 3] * (slope + QUICK_SHARE * rough_slope)
            gradient.worth[men[man, 2], 0] += early * share
            gradient.worth[men[man, 2], 1] += (1 - early) * share
        scaled = Real(slope * scale)
        for view in range(2):
            for unit in range(units):
                value = sums[view, unit]
                level = min(max(value, Real(0)), top)
                gradient.outputs[bucket, view, unit] += scaled * level
                back = scaled * outputs[bucket, view, unit] if level == value else Real(0)
                back += Real(STRAYING) if value > SAFE_SUM else Real(0)
                sums[view, unit] = back - (Real(STRAYING) if value < -SAFE_SUM else Real(0))
            _spread(sums, view, gradient.inputs, men, count)
    return loss


@compiled
def adam(
    weights: Array, rounded: Array, gradient: Array, moments: Array, rate: float, most: float
) -> None:
    """One step of Kingma and Ba's method, on flat arrays. It clears the ``gradient``."""
    step, limit = Real(rate), Real(most)
    for at in range(len(weights)):
        slope, gradient[at] = gradient[at], 0
        mean = moments[0, at] = Real(0.9) * moments[0, at] + Real(0.1) * slope + Real(1e-20)
        square = Real(0.999) * moments[1, at] + Real(0.001) * slope * slope + Real(1e-20)
        moments[1, at] = square
        weights[at] = min(max(weights[at] - step * mean / np.sqrt(square), -limit), limit)
        rounded[at] = np.rint(weights[at])
