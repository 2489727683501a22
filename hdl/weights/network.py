"""A network's weights, and the registers that hold them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product
from typing import Any, Self

from bellrook.hdl.errors import ChipError
from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.layouts import MAX_RECORDS
from bellrook.hdl.rules.encoding import PIECES
from bellrook.hdl.spec.network import (
    BAND,
    BAND_WORDS,
    BUCKETS,
    FEATURE_BITS,
    FIRST_FEATURE,
    FRACTION_BITS,
    MAX_ACTIVATION,
    MOST_BIAS_CP,
    MOST_OUTPUT,
    NARROW,
    OUTPUT_BITS,
    InputWeight,
    NetworkRegister,
    Shape,
    Total,
)
from bellrook.hdl.spec.pages import Page

Row = tuple[int, ...]
"""A weight for each neuron."""

TABLES = tuple(f"{side}_{at.name.lower()}" for at, side in product(PIECES, ("own", "foe")))
"""Each has a row for every square. In this order the rows are those of the ``Feature``s."""

PERSPECTIVES = "mover", "opponent"
MOST_INPUT = (1 << InputWeight.width - 1) - 1


def _joined(fields: Iterable[int], width: int) -> int:
    mask = (1 << width) - 1
    return sum((field & mask) << width * at for at, field in enumerate(fields))


@dataclass(frozen=True)
class Bucket:
    """The output weights for a stretch of the game."""

    mover: Row
    opponent: Row
    bias: int

    @property
    def most_cp(self) -> int:
        weights = self.mover + self.opponent
        either_way = max(sum(at for at in weights if at > 0), -sum(at for at in weights if at < 0))
        return abs(self.bias) + (MAX_ACTIVATION * either_way >> FRACTION_BITS) + 1

    @property
    def offset(self) -> int:
        negative = sum(at for at in self.mover + self.opponent if at < 0)
        eighths = (self.bias << FRACTION_BITS) + MAX_ACTIVATION * negative
        return _joined([eighths], Total.width)


@dataclass(frozen=True)
class Network:
    """``inputs`` has the rows of all the ``TABLES``, one table after another.

    A network that is not ``squared`` comes from a file of format 2, and scores by that format's
    rules: its activations are only clipped, and a side that cannot mate may be ahead.
    """

    inputs: tuple[Row, ...]
    buckets: tuple[Bucket, ...]
    squared: bool = True

    @classmethod
    def from_document(cls, document: Mapping[str, Any], *, squared: bool) -> Self:
        rows = chain.from_iterable(document["inputs"][table] for table in TABLES)
        buckets = (
            Bucket(tuple(at["mover"]), tuple(at["opponent"]), at["bias"])
            for at in document["outputs"]
        )
        return cls(tuple(map(tuple, rows)), tuple(buckets), squared)

    def document(self) -> dict[str, Any]:
        inputs = {table: self.inputs[64 * at : 64 * at + 64] for at, table in enumerate(TABLES)}
        return {"inputs": inputs, "outputs": [vars(bucket) for bucket in self.buckets]}

    @property
    def neurons(self) -> int:
        return len(self.inputs[0])

    def widened(self, neurons: int) -> Self:
        """The same scores from so many neurons, of which the added ones have no weight."""
        if neurons < self.neurons:
            raise ChipError(
                f"this chip holds {neurons} neurons, but that network has {self.neurons}; give it "
                f"other weights, or if there is room, --neurons {self.neurons} (for a board, to "
                "`bellrook flash`)"
            )
        if not (zeros := (0,) * (neurons - self.neurons)):
            return self
        buckets = (Bucket(at.mover + zeros, at.opponent + zeros, at.bias) for at in self.buckets)
        return replace(self, inputs=tuple(at + zeros for at in self.inputs), buckets=(*buckets,))

    def _outputs(self) -> list[Row]:
        return [row for bucket in self.buckets for row in (bucket.mover, bucket.opponent)]

    def check(self) -> None:
        for what, rows, most in (
            ("input weights", self.inputs, MOST_INPUT),
            ("output weights", self._outputs(), MOST_OUTPUT),
            ("biases", [[bucket.bias for bucket in self.buckets]], MOST_BIAS_CP),
        ):
            if max(map(max, rows)) > most or min(map(min, rows)) < -most:
                raise ChipError(f"the network's {what} must lie from {-most} to {most}")
        if not self.squared and any(any(row[NARROW:]) for row in self._outputs()):
            raise ChipError(f"a network of more than {NARROW} neurons must be squared")

    def input_rows(self) -> list[int]:
        """The bits of the weights for each ``Feature``, up to the last piece's."""
        return [0] * FIRST_FEATURE + [_joined(row, InputWeight.width) for row in self.inputs]

    def output_rows(self) -> list[int]:
        """The bits of each row of ``OutputWeight``s."""
        rows = ((abs(at) | (at < 0) << OUTPUT_BITS for at in row) for row in self._outputs())
        return [_joined(row, OUTPUT_BITS + 1) for row in rows]

    def _bands(self) -> Iterator[tuple[NetworkRegister, int, int]]:
        for register, rows, first, width in (
            (NetworkRegister.INPUT, self.input_rows(), FIRST_FEATURE, InputWeight.width),
            (NetworkRegister.OUTPUT, self.output_rows(), 0, OUTPUT_BITS + 1),
        ):
            for row, band in product(range(first, len(rows)), range(Shape(self.neurons).bands)):
                yield register, band << FEATURE_BITS | row, rows[row] >> width * BAND * band
        for row, bucket in enumerate(self.buckets):
            yield NetworkRegister.OFFSET, row, bucket.offset

    @cached_property
    def uploads(self) -> tuple[jobs.Job, ...]:
        """For a chip of its own width. No band spans two jobs, as their order is not sure."""
        writes: list[tuple[int, int]] = []
        for register, address, bits in self._bands():
            writes += [(NetworkRegister.WORD, bits >> 16 * at) for at in range(BAND_WORDS)]
            writes.append((register, address))
        writes.append((NetworkRegister.SQUARED, self.squared))
        size = MAX_RECORDS - MAX_RECORDS % (BAND_WORDS + 1)
        parts = (writes[start : start + size] for start in range(0, len(writes), size))
        return tuple(job for part in parts for job in jobs.write(Page.NETWORK, part))


SILENT = Network(((0,),) * 64 * len(TABLES), (Bucket((0,), (0,), 0),) * BUCKETS, squared=False)
"""It adds nothing to any score."""
