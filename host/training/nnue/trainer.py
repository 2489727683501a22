"""Fits a network to a file of positions, which it reads a part at a time."""

import io
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from bellrook.hdl.errors import ChipError
from bellrook.hdl.progress import Progress
from bellrook.hdl.rules.encoding import MAX_STATIC, PIECES
from bellrook.hdl.spec.network import BUCKETS, MOST_BIAS_CP, MOST_OUTPUT
from bellrook.hdl.toolchain.cache import cache_root
from bellrook.hdl.toolchain.fingerprint import fingerprint
from bellrook.hdl.weights.network import MOST_INPUT, TABLES, Bucket, Network
from bellrook.hdl.weights.sets import NAMED_WEIGHTS
from bellrook.hdl.weights.weights import HALF_BOARD, Weights
from bellrook.host.formats.files import Output
from bellrook.host.training.fit import as_array, rounded_weights
from bellrook.host.training.position_file import SAMPLE, PositionFile, Samples

from .backprop import Layers, Real, Whole, adam, backpropagation

HELD_OUT_EVERY = 50
"""Every fiftieth round of games is held out, whole, since the positions of one game are alike."""

MOST_TESTED = 1 << 21
"""Of the positions that are held out, so many give the loss closely enough."""

BLOCK, BLOCKS = 1 << 7, 1 << 14
"""So many positions are read in a row, and so many such blocks are shuffled together: 130 MB.

A game gives some 700 positions, and long blocks would let the network learn it by heart.
"""

BATCH, SHARES = 8192, 4
"""A batch has so many shares whatever the number of threads, which then cannot change a sum."""

WARM_UP_STEPS = 200

SHRINKING = 0.99


class Schedule(NamedTuple):
    """A layer's steps start at ``rate``, and shrink to nothing at the ``end``, a share of the run.

    The coarsest weights are settled first, so that the others can make up for their rounding.
    """

    most: int
    rate: float
    end: float


SCHEDULES = Layers(
    inputs=Schedule(MOST_INPUT, 0.4, 1.0),
    outputs=Schedule(MOST_OUTPUT, 0.12, 0.8),
    biases=Schedule(MOST_BIAS_CP, 0.3, 1.0),
    values=Schedule(1200, 0.5, 1.0),
)


@dataclass(frozen=True)
class Epoch:
    """One pass over the positions. A loss is the mean squared error in the chance of winning."""

    number: int
    trained: int
    held_out: int
    loss: float
    held_out_loss: float


def _zeros(neurons: int, *leading: int) -> Layers:
    inputs, outputs = (64 * len(TABLES), neurons), (BUCKETS, 2 * neurons)
    shapes = inputs, outputs, (BUCKETS,), (len(PIECES) * HALF_BOARD, 2)
    return Layers(*(np.zeros((*leading, *shape), Real) for shape in shapes))


def _first_weights(neurons: int, seed: int) -> Layers:
    weights, random = _zeros(neurons), np.random.default_rng(abs(seed))
    weights.inputs[:] = random.normal(0.5, 4, weights.inputs.shape)
    weights.outputs[:] = random.normal(0, 2, 2 * neurons)
    weights.values[:] = as_array(NAMED_WEIGHTS["pieces"]).T[: len(weights.values)]
    return weights


class Trainer:
    """Fits so many ``neurons`` to the first ``count`` positions.

    Each epoch but the last is saved in the cache, from where the same run will go on.
    """

    def __init__(
        self, file: PositionFile, count: int, neurons: int, epochs: int, seed: int
    ) -> None:
        self._file, self._count, self._epochs, self._seed = file, count, epochs, seed
        self._neurons, self._backpropagate = neurons, backpropagation(neurons)
        choices = file.digest(count), neurons, epochs, seed
        run = fingerprint([__package__, "bellrook.hdl.spec"], *choices)
        self._checkpoint, self._done = cache_root() / f"training-{run}.npz", 0
        self._weights, self._moments = _first_weights(neurons, seed), _zeros(neurons, 2)
        with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(self._checkpoint) as kept:
            done, *arrays = kept.values()
            layers = len(SCHEDULES)
            self._weights, self._moments = Layers(*arrays[:layers]), Layers(*arrays[layers:])
            self._done = int(done)
        self._gradients = _zeros(neurons, SHARES)
        self._round()

    def _round(self) -> None:
        inputs, *others = map(np.rint, self._weights)
        self._rounded = Layers(inputs.astype(Whole), *others)

    def _keep_in_range(self) -> None:
        """The chip refuses weights that could overflow a score. The fit makes up for the change."""
        while self.weights().most_cp >= MAX_STATIC:
            for layer in self._weights.outputs, self._weights.values:
                layer *= SHRINKING
            self._round()

    def run(self, progress: Progress, threads: int = 1) -> Iterator[Epoch]:
        while True:
            with ThreadPoolExecutor(threads) as pool:
                epoch = self._epoch(pool, progress)
            if self._done == self._epochs:
                self._checkpoint.unlink(missing_ok=True)
                yield epoch
                return
            state = io.BytesIO()
            np.savez(state, self._done, *self._weights, *self._moments)
            Output(self._checkpoint, replaces=True).write(state.getvalue())
            yield epoch

    def _parts(self, random: np.random.Generator) -> Iterator[Samples]:
        starts = random.permutation(np.arange(0, self._count, BLOCK))
        for at in range(0, len(starts), BLOCKS):
            blocks = np.sort(starts[at : at + BLOCKS]).tolist()
            ends = ((start, min(start + BLOCK, self._count)) for start in blocks)
            # As bytes, since NumPy would join records field by field.
            part = np.concatenate([self._file.read(*block).view("u1") for block in ends])
            yield part.view(SAMPLE)

    def _loss(self, pool: ThreadPoolExecutor, samples: Samples, chosen: Samples) -> float:
        """Of the ``chosen`` among the ``samples``. It leaves their gradient in shares."""

        def share(number: int) -> float:
            gradient = Layers(*(layer[number] for layer in self._gradients))
            for layer in gradient:
                layer.fill(0)
            return self._backpropagate(
                samples.take(chosen[number::SHARES]), self._rounded, gradient
            )

        return sum(pool.map(share, range(SHARES)))

    def _step(self, share_done: float) -> None:
        warm = min(share_done * self._epochs * self._count / BATCH / WARM_UP_STEPS + 0.01, 1)
        layers = self._weights, self._rounded, (layer.sum(0) for layer in self._gradients)
        for schedule, moments, *arrays in zip(SCHEDULES, self._moments, *layers, strict=True):
            cooled = (1 + math.cos(math.pi * min(share_done / schedule.end, 1))) / 2
            weights, rounded, gradient = map(np.ravel, arrays)
            rate, most = warm * schedule.rate * cooled, float(schedule.most)
            adam(weights, rounded, gradient, moments.reshape(2, -1), rate, most)

    def _epoch(self, pool: ThreadPoolExecutor, progress: Progress) -> Epoch:
        random = np.random.default_rng([abs(self._seed), self._done])
        seen, trained, loss, kept = 0, 0, 0.0, []
        for samples in self._parts(random):
            held = samples["game"] % HELD_OUT_EVERY == 0
            order = random.permutation(np.flatnonzero(~held))
            if seen - trained < MOST_TESTED:
                kept.append(samples[held])
            for start in range(0, len(order), BATCH):
                loss += self._loss(pool, samples, order[start : start + BATCH])
                self._step((self._done + (seen + start) / self._count) / self._epochs)
            self._keep_in_range()
            seen, trained = seen + len(samples), trained + len(order)
            progress(f"epoch {self._done + 1}: {seen / self._count:.0%}")
        testing = np.concatenate(kept)
        if not (trained and len(testing)):
            raise ChipError("there are too few games to hold some out; ask for more --positions")
        tested = self._loss(pool, testing, np.arange(len(testing))) / len(testing)
        self._done += 1
        return Epoch(self._done, trained, seen - trained, loss / trained, tested)

    def weights(self) -> Weights:
        inputs, outputs, biases, _ = (layer.astype(int).tolist() for layer in self._rounded)
        buckets = (
            Bucket(tuple(row[: self._neurons]), tuple(row[self._neurons :]), bias)
            for row, bias in zip(outputs, biases, strict=True)
        )
        pieces = rounded_weights(self._rounded.values.T.astype(float), slow=False)
        network = Network(tuple(map(tuple, inputs)), tuple(buckets))
        return Weights(pieces.material, pieces.squares, network=network)
