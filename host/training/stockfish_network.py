"""Scores positions by a network file of Stockfish 15.1, some hundred times as fast as UCI would.

The file's layout and the arithmetic are those that Stockfish's trainer documents as HalfKAv2_hm.
Only scores come out of this module; no weight of that network reaches one of ours.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bellrook.hdl.errors import ChipError
from bellrook.sim.jit import Array, lowest_square, popcount

from .compiling import bits, compiled

KNOWN = bytes.fromhex("202ff37a f22e101c")
"""A file starts with its version and a hash of its architecture, and then describes itself."""

START = np.dtype([("known", "V8"), ("description_bytes", "<u4")])

NEURONS, BUCKETS, FIRST, SECOND = 1024, 8, 16, 32
"""The width of a perspective, and then for each bucket those of the two hidden layers."""

PLANES = 11
"""Five kinds of piece for each side, and one plane for both kings."""

FEATURES = 32 * PLANES * 64

LAYERS = np.dtype(
    [
        ("hash", "<u4"),
        ("first_biases", "<i4", FIRST),
        ("first", "i1", (FIRST, NEURONS)),
        ("second_biases", "<i4", SECOND),
        ("second", "i1", (SECOND, SECOND)),
        ("last_bias", "<i4"),
        ("last", "i1", SECOND),
    ]
)
BODY = np.dtype(
    [
        ("hash", "<u4"),
        ("biases", "<i2", NEURONS),
        ("rows", "<i2", (FEATURES, NEURONS)),
        ("piece_values", "<i4", (FEATURES, BUCKETS)),
        ("layers", LAYERS, BUCKETS),
    ]
)
"""What follows the network's description, to the end of the file."""

UNITS_A_PAWN = 361
MATERIAL = 0, 781, 825, 1276, 2538, 0
"""In those units, from pawn to king."""


class _Perspectives(NamedTuple):
    """For each side and each square of its king, the last ``pieces`` seen and what they sum to.

    The next position of a search differs in a few pieces, so only those are looked up.
    """

    pieces: Array
    accumulators: Array
    piece_values: Array


@compiled
def _update(seen: _Perspectives, rows: Array, values: Array, sample: Any, black: int) -> int:
    """Brings one side's perspective up to date with the ``sample``. Returns its place."""
    own = bits(sample.bitboards[6]) ^ -(black ^ bits(sample.black))
    king = lowest_square(bits(sample.bitboards[5]) & own)
    place, flip = 64 * black + king, 56 * black | (0 if king & 4 else 7)
    first = PLANES * 64 * (4 * (7 - ((king ^ flip) >> 3)) + 7 - ((king ^ flip) & 7))
    accumulator, value = seen.accumulators[place], seen.piece_values[place]
    for plane in range(PLANES + 1):
        pieces = bits(sample.bitboards[plane >> 1]) & (own ^ -(plane & 1))
        changed, seen.pieces[place, plane] = pieces ^ seen.pieces[place, plane], pieces
        while changed:
            square = lowest_square(changed)
            changed &= changed - 1
            feature = first + 64 * min(plane, PLANES - 1) + (square ^ flip)
            row, sign = rows[feature], np.int16(2 * (pieces >> square & 1) - 1)
            for neuron in range(NEURONS):
                accumulator[neuron] += sign * row[neuron]
            for bucket in range(BUCKETS):
                value[bucket] += sign * values[feature, bucket]
    return place


@compiled
def _dot(weights: Array, inputs: Array) -> int:
    total = np.int32(0)
    for at in range(len(weights)):
        total = np.int32(total + weights[at] * inputs[at])
    return int(total)


@compiled
def _hidden_layers(layers: Any, inputs: Array, hidden: Array) -> int:
    last = FIRST - 1  # This neuron skips the second layer.
    for neuron in range(last):
        total = layers.first_biases[neuron] + _dot(layers.first[neuron], inputs)
        hidden[neuron] = min(total * total >> 19, 127)
        hidden[last + neuron] = min(max(total >> 6, 0), 127)
    score: int = layers.last_bias
    for neuron in range(SECOND):
        total = layers.second_biases[neuron] + _dot(layers.second[neuron], hidden)
        score += layers.last[neuron] * min(max(total >> 6, 0), 127)
    skipping: int = layers.first_biases[last] + _dot(layers.first[last], inputs)
    return score + int(np.sign(skipping)) * (abs(skipping) * 9600 // 8128)


@compiled
def _values(seen: _Perspectives, rows: Array, values: Array, layers: Array, samples: Array) -> Any:
    found, half = np.empty(len(samples)), NEURONS // 2
    inputs, hidden = np.empty((2, half), np.uint8), np.zeros(SECOND, np.uint8)
    for at in range(len(samples)):
        sample, pieces, lead = samples[at], 0, 0
        for kind in range(6):
            pieces += popcount(bits(sample.bitboards[kind]))
        bucket = (pieces - 1) // 4
        for side in range(2):
            place = _update(seen, rows, values, sample, bits(sample.black) ^ side)
            accumulator, products = seen.accumulators[place], inputs[side]
            for neuron in range(half):
                low = min(max(accumulator[neuron], np.int16(0)), np.int16(127))
                high = min(max(accumulator[half + neuron], np.int16(0)), np.int16(127))
                products[neuron] = np.uint16(low * high) >> 7
            lead += (1 - 2 * side) * seen.piece_values[place, bucket]
        found[at] = (lead / 2 + _hidden_layers(layers[bucket], inputs.ravel(), hidden)) / 16
    return found


def _read_body(path: Path) -> Any:
    cure = "give --labeller such a file, or else an engine, which may be any"
    try:
        if (offset := path.stat().st_size - BODY.itemsize) >= START.itemsize:
            [(known, description_bytes)] = np.fromfile(path, START, count=1).tolist()
            if known == KNOWN and offset == START.itemsize + description_bytes:
                return np.fromfile(path, BODY, offset=offset)[0]
    except OSError as error:
        raise ChipError(f"cannot read {path} ({error.strerror}); {cure}") from None
    raise ChipError(f"{path} is no whole network file of Stockfish 15.1; {cure}")


class StockfishNetwork:
    def __init__(self, path: Path) -> None:
        body = _read_body(path)
        self._weights = body["rows"].copy(), body["piece_values"].copy(), body["layers"].copy()
        self._seen = _Perspectives(
            np.zeros((128, PLANES + 1), np.int64),
            np.tile(body["biases"], (128, 1)),
            np.zeros((128, BUCKETS), np.int32),
        )

    def evaluations(self, samples: Array) -> Array:
        """In the mover's centipawns: what Stockfish's ``eval`` calls the NNUE evaluation."""
        values: Array = _values(self._seen, *self._weights, samples)
        return values * (100 / UNITS_A_PAWN)

    def scores(self, samples: Array) -> Array:
        """The same, but a lead counts more among many pieces, as it does in Stockfish's search."""
        material = np.bitwise_count(samples["bitboards"][:, :6]) @ MATERIAL
        scale: Array = (1064 + 106 * material / 5120) / 1024 * 195 / 211
        return self.evaluations(samples) * scale
