"""A network's loss and its gradient, in compiled code.

The arithmetic is the chip's, on weights that are whole numbers. The gradient is then applied to
the unrounded weights, as if rounding were not there (the *straight-through estimator*).
"""

import math
from typing import Any, NamedTuple, cast

import numba
import numpy as np

from bellrook.hdl.spec.network import BUCKET_SHIFT, FRACTION_BITS, MAX_ACTIVATION, AccumulatorValue
from bellrook.hdl.spec.terms import PHASES
from bellrook.hdl.weights.weights import HALF_BOARD
from bellrook.host.training.fit import LABEL_UNIT_CP
from bellrook.sim.jit import Function, lowest_square
from bellrook.sim.twin.position import ENTRIES, PHASE_OF_PIECE

Array = Any
Real = np.float32

QUICK_SHARE = 0.05
"""The piece-square values alone also count, as the search trusts them far from its window."""

SAFE_SUM = 0.6 * (1 << AccumulatorValue.width - 1)
STRAYING = 1e-7
"""This gradient draws back an accumulator past ``SAFE_SUM``, so that it does not wrap."""


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(function, fastmath=True, error_model="numpy", nogil=True))


class Layers(NamedTuple):
    """Weights, or a gradient. ``values`` has a middlegame and an endgame value for each entry."""

    inputs: Array
    outputs: Array
    biases: Array
    values: Array


@compiled
def _chance(score: float) -> float:
    return 1 / (1 + math.exp(-score / LABEL_UNIT_CP))


@compiled
def _list_pieces(sample: Any, pieces: Array) -> tuple[int, int]:
    """Gives each piece its row in each perspective, its entry and its sign.

    Returns the number of pieces, and the phase.
    """
    count = material = 0
    black, own = np.int64(sample.black), np.int64(sample.bitboards[6])
    for kind in range(6):
        bitboard: Any = np.int64(sample.bitboards[kind])
        while bitboard:
            square = lowest_square(bitboard)
            bitboard &= bitboard - 1
            is_opponent = ~own >> square & 1
            pieces[count, 0] = row = kind << 7 | is_opponent << 6 | square ^ 56 * black
            pieces[count, 1] = row ^ (64 | 56)
            pieces[count, 2] = HALF_BOARD * kind + ENTRIES[black ^ is_opponent, square]
            pieces[count, 3] = 1 - 2 * is_opponent
            count, material = count + 1, material + PHASE_OF_PIECE[kind + 1]
    return count, min(material >> 1, PHASES - 1)


@compiled
def _add_rows(accumulators: Array, side: int, inputs: Array, pieces: Array, count: int) -> None:
    accumulators[side] = 0
    for piece in range(count):
        row = np.uint64(pieces[piece, side])
        for neuron in range(inputs.shape[1]):
            accumulators[side, neuron] += inputs[row, neuron]


@compiled
def _spread(slopes: Array, side: int, inputs: Array, pieces: Array, count: int) -> None:
    for piece in range(count):
        row = np.uint64(pieces[piece, side])
        for neuron in range(inputs.shape[1]):
            inputs[row, neuron] += slopes[side, neuron]


@compiled
def backpropagate(samples: Array, order: Array, weights: Layers, gradient: Layers) -> float:
    """Adds to the ``gradient``. Returns the sum of the squared errors in the chance of winning."""
    inputs, outputs, biases, values = weights
    neurons, loss = inputs.shape[1], 0.0
    pieces, accumulators = np.empty((64, 4), np.int64), np.empty((2, neurons), Real)
    top, scale = Real(MAX_ACTIVATION), Real(1 / (1 << FRACTION_BITS))
    for at in order:
        count, phase = _list_pieces(samples[at], pieces)
        bucket, early = phase >> BUCKET_SHIFT, phase / PHASES
        quick, total = 0.0, Real(0)
        for piece in range(count):
            entry = pieces[piece, 2]
            quick += pieces[piece, 3] * (early * values[entry, 0] + (1 - early) * values[entry, 1])
        for side in range(2):
            _add_rows(accumulators, side, inputs, pieces, count)
            for neuron in range(neurons):
                activation = min(max(accumulators[side, neuron], Real(0)), top)
                total += activation * outputs[bucket, side, neuron]

        target = _chance(samples[at].score)
        chance, rough = _chance(quick + scale * total + biases[bucket]), _chance(quick)
        loss += (chance - target) ** 2
        slope = 2 * (chance - target) * chance * (1 - chance) / LABEL_UNIT_CP
        rough_slope = 2 * (rough - target) * rough * (1 - rough) / LABEL_UNIT_CP

        gradient.biases[bucket] += slope
        for piece in range(count):
            share = pieces[piece, 3] * (slope + QUICK_SHARE * rough_slope)
            gradient.values[pieces[piece, 2], 0] += early * share
            gradient.values[pieces[piece, 2], 1] += (1 - early) * share
        scaled = Real(slope * scale)
        for side in range(2):
            for neuron in range(neurons):
                accumulator = accumulators[side, neuron]
                activation = min(max(accumulator, Real(0)), top)
                gradient.outputs[bucket, side, neuron] += scaled * activation
                is_clipped = activation != accumulator
                back = Real(0) if is_clipped else scaled * outputs[bucket, side, neuron]
                back += Real(STRAYING) if accumulator > SAFE_SUM else Real(0)
                back -= Real(STRAYING) if accumulator < -SAFE_SUM else Real(0)
                accumulators[side, neuron] = back
            _spread(accumulators, side, gradient.inputs, pieces, count)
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
