"""A network's loss and its gradient, in compiled code.

The arithmetic is the chip's, on weights that are whole numbers. The gradient is then applied to
the unrounded weights, as if rounding were not there (the *straight-through estimator*).
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bellrook.hdl.spec import network
from bellrook.hdl.spec.network import AS_BLACK, BUCKET_SHIFT, FRACTION_BITS, MAX_ACTIVATION
from bellrook.hdl.spec.terms import PHASES
from bellrook.hdl.weights.weights import HALF_BOARD
from bellrook.host.training.compiling import bits, compiled
from bellrook.host.training.fit import LABEL_UNIT_CP
from bellrook.sim.jit import Array, jit, lowest_square
from bellrook.sim.twin.position import ENTRIES, PHASE_OF_PIECE

Real, Whole = np.float32, np.int16

PIECES_SHARE = 0.05
"""The piece-square values alone also count, so that they remain the values of the pieces."""

squared = jit(network.squared)


class Layers(NamedTuple):
    """Weights, or a gradient. ``values`` has a middlegame and an endgame value for each entry."""

    inputs: Any
    outputs: Any
    biases: Any
    values: Any


@jit
def _chance(score: Any) -> float:
    return 1 / (1 + math.exp(-score / LABEL_UNIT_CP))


@jit
def _list_pieces(sample: Any, pieces: Array) -> tuple[int, int]:
    """Gives each piece its row in the mover's perspective, and its entry among the values.

    Returns the number of pieces, and the phase.
    """
    count = material = 0
    black, own = bits(sample.black), bits(sample.bitboards[6])
    for kind in range(6):
        bitboard = bits(sample.bitboards[kind])
        while bitboard:
            square = lowest_square(bitboard)
            bitboard &= bitboard - 1
            is_opponent = ~own >> square & 1
            pieces[count, 0] = kind << 7 | is_opponent << 6 | square ^ 56 * black
            pieces[count, 1] = HALF_BOARD * kind + ENTRIES[black ^ is_opponent, square]
            count, material = count + 1, material + PHASE_OF_PIECE[kind + 1]
    return count, min(material >> 1, PHASES - 1)


@jit
def _sign(row: int) -> Any:
    return Real(-1) if row & 64 else Real(1)


@cache
def backpropagation(neurons: int) -> Callable[[Array, Layers, Layers], float]:
    """The function for one width, which runs twice as fast as one for any width would.

    It adds the samples' gradient to the last argument, and returns the sum of their squared errors
    in the chance of winning.
    """

    @jit
    def forward(accumulators: Array, inputs: Array, pieces: Array, count: int) -> None:
        accumulators[:] = 0
        for piece in range(count):
            mover, opponent = inputs[pieces[piece, 0]], inputs[pieces[piece, 0] ^ AS_BLACK]
            for neuron in range(neurons):
                accumulators[neuron] += mover[neuron]
                accumulators[neurons + neuron] += opponent[neuron]
        for neuron in range(2 * neurons):
            accumulators[neuron] = min(max(accumulators[neuron], Whole(0)), Whole(MAX_ACTIVATION))

    @jit
    def backward(slopes: Array, inputs: Array, pieces: Array, count: int) -> None:
        for piece in range(count):
            mover, opponent = inputs[pieces[piece, 0]], inputs[pieces[piece, 0] ^ AS_BLACK]
            for neuron in range(neurons):
                mover[neuron] += slopes[neuron]
            for neuron in range(neurons):
                opponent[neuron] += slopes[neurons + neuron]

    @compiled
    def backpropagate(samples: Array, weights: Layers, gradient: Layers) -> float:
        pieces, clipped = np.empty((64, 2), np.uint16), np.empty(2 * neurons, Whole)
        activations, slopes = np.empty(2 * neurons, Real), np.empty(2 * neurons, Real)
        loss, scale = 0.0, Real(1 / (1 << FRACTION_BITS))
        for at in range(len(samples)):
            count, phase = _list_pieces(samples[at], pieces)
            bucket, early = phase >> BUCKET_SHIFT, Real(phase / PHASES)
            outputs, late = weights.outputs[bucket], Real(1) - early
            fast = total = Real(0)
            for piece in range(count):
                value = weights.values[pieces[piece, 1]]
                fast += _sign(pieces[piece, 0]) * (early * value[0] + late * value[1])
            forward(clipped, weights.inputs, pieces, count)
            for neuron in range(2 * neurons):
                activations[neuron] = Whole(squared(clipped[neuron]))
                total += activations[neuron] * outputs[neuron]

            target, rough = _chance(samples[at].score), _chance(fast)
            chance = _chance(fast + scale * total + weights.biases[bucket])
            loss += (chance - target) ** 2
            slope = 2 * (chance - target) * chance * (1 - chance) / LABEL_UNIT_CP
            rough_slope = 2 * (rough - target) * rough * (1 - rough) / LABEL_UNIT_CP

            gradient.biases[bucket] += slope
            for piece in range(count):
                share = _sign(pieces[piece, 0]) * Real(slope + PIECES_SHARE * rough_slope)
                gradient.values[pieces[piece, 1], 0] += early * share
                gradient.values[pieces[piece, 1], 1] += late * share
            scaled, output_slopes = Real(slope * scale), gradient.outputs[bucket]
            for neuron in range(2 * neurons):
                output_slopes[neuron] += scaled * activations[neuron]
                rise = Real(clipped[neuron]) if clipped[neuron] < MAX_ACTIVATION else Real(0)
                slopes[neuron] = scaled * outputs[neuron] * rise * Real(2 / MAX_ACTIVATION)
            backward(slopes, gradient.inputs, pieces, count)
        return loss

    return backpropagate


@compiled
def adam(
    weights: Array, rounded: Array, gradient: Array, moments: Array, rate: float, most: float
) -> None:
    """One step of Kingma and Ba's method, on flat arrays."""
    step, limit = Real(rate), Real(most)
    for at in range(len(weights)):
        slope = gradient[at]
        mean = moments[0, at] = Real(0.9) * moments[0, at] + Real(0.1) * slope + Real(1e-20)
        square = Real(0.999) * moments[1, at] + Real(0.001) * slope * slope + Real(1e-20)
        moments[1, at] = square
        weights[at] = min(max(weights[at] - step * mean / np.sqrt(square), -limit), limit)
        rounded[at] = np.rint(weights[at])
