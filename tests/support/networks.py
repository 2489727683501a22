"""Networks with random weights, and positions for the endings that are known by rule."""

import random
from dataclasses import replace

import chess

from bellrook.hdl.rules.encoding import MAX_STATIC
from bellrook.hdl.spec.evaluators import NETWORK
from bellrook.hdl.spec.network import (
    FRACTION_BITS,
    MAX_ACTIVATION,
    MOST_BIAS_CP,
    MOST_OUTPUT,
    NARROW,
    WIDE,
)
from bellrook.hdl.weights.network import MOST_INPUT, SILENT, Bucket, Network
from bellrook.hdl.weights.sets import weights_on
from positions import random_weights

NARROW_WEIGHTS, WIDE_WEIGHTS = (weights_on(NETWORK, neurons) for neurons in (NARROW, WIDE))
"""The default ones of the presets ``DEFAULT`` and ``LARGE``."""


def random_network(seed, neurons=NARROW):
    """Its neurons lie below, within and above the activation's range about equally often."""
    rng, most = random.Random(seed), min(MOST_OUTPUT, MOST_OUTPUT * 64 // neurons)

    def row(low, high):
        return tuple(rng.randint(low, high) for _ in range(neurons))

    buckets = (
        Bucket(row(-most, most), row(-most, most), rng.randint(-99, 99)) for _ in SILENT.buckets
    )
    network = Network(tuple(row(-14, 17) for _ in SILENT.inputs), tuple(buckets))
    return replace(random_weights(seed), terms={}, network=network)


def extreme_network(seed, sign, neurons=NARROW):
    """Its accumulators and its score are as large as any accepted weights can make them.

    A neuron's input weights are all at one limit, and most products have this ``sign``.
    """
    rng = random.Random(seed)
    row = tuple(rng.choice([MOST_INPUT, MOST_INPUT, -MOST_INPUT]) for _ in range(neurons))
    pieces = replace(random_weights(seed), terms={})
    room = (MAX_STATIC - pieces.most_cp - MOST_BIAS_CP - 2 << FRACTION_BITS) // MAX_ACTIVATION

    def bucket():
        outputs = [sign * MOST_OUTPUT * rng.choice([1] * 15 + [-1]) for _ in range(2 * neurons)]
        for at in rng.sample(range(2 * neurons), max(2 * neurons - room // MOST_OUTPUT, 0)):
            outputs[at] = 0
        return Bucket(tuple(outputs[:neurons]), tuple(outputs[neurons:]), sign * MOST_BIAS_CP)

    buckets = tuple(bucket() for _ in SILENT.buckets)
    return replace(pieces, network=Network((row,) * len(SILENT.inputs), buckets))


BLACK_KING = chess.Piece(chess.KING, chess.BLACK)
ARMIES = "", "N", "B", "NN", "NNN", "NNNN", "BB", "BN", "BNN", "R", "Q", "RB", "P", "PP", "BP", "NP"


def ending_boards(count, seed):
    """Most have a lone king, often in a corner, and pawns that are often on the edge."""
    rng, boards = random.Random(seed), []
    while len(boards) < count:
        board, file = chess.Board(None), rng.choice([0, 7])
        near = [at for at in chess.SQUARES if chess.square_distance(at, 56 + file) <= 2]
        board.set_piece_at(rng.choice(near if rng.random() < 0.6 else chess.SQUARES), BLACK_KING)
        for piece in "K" + rng.choice(ARMIES) + rng.choice(["", "", "", "", "", "b", "n", "p"]):
            on_edge = piece == "P" and rng.random() < 0.8
            square = 8 * rng.randrange(1, 7) + file if on_edge else rng.randrange(64)
            board.set_piece_at(square, chess.Piece.from_symbol(piece))
        board.turn = rng.random() < 0.5
        if board.is_valid():
            boards.append(board.mirror() if rng.random() < 0.5 else board)
    return boards
