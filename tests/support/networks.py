"""Networks with random weights, and positions for the endings that are known by rule."""

import random
from dataclasses import replace

import chess

from bellrook.hdl.spec.network import MOST_BIAS_CP, MOST_OUTPUT, NARROW
from bellrook.hdl.weights.network import MOST_INPUT, SILENT, Bucket, Network
from positions import random_weights


def _with_network(seed, neurons, draw_input, draw_output, bias):
    def row(draw):
        return tuple(draw() for _ in range(neurons))

    buckets = (Bucket(row(draw_output), row(draw_output), bias()) for _ in SILENT.buckets)
    network = Network(tuple(row(draw_input) for _ in SILENT.inputs), tuple(buckets))
    return replace(random_weights(seed), terms={}, network=network)


def random_network(seed, neurons=NARROW):
    """Its neurons lie below, within and above the activation's range about equally often."""
    rng = random.Random(seed)
    return _with_network(
        seed,
        neurons,
        lambda: rng.randint(-14, 17),
        lambda: rng.randint(-MOST_OUTPUT, MOST_OUTPUT),
        lambda: rng.randint(-99, 99),
    )


def extreme_network(seed, sign, neurons=NARROW):
    """Every weight is at a limit. Accumulators wrap, and most products have this ``sign``."""
    rng = random.Random(seed)
    return _with_network(
        seed,
        neurons,
        lambda: rng.choice([MOST_INPUT, MOST_INPUT, -MOST_INPUT]),
        lambda: sign * MOST_OUTPUT * rng.choice([1] * 15 + [-1]),
        lambda: sign * MOST_BIAS_CP,
    )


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
