"""A network's weights, and the registers that hold them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, product
from typing import Any, Self

from bellrook.hdl.errors import ChipError
from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.layouts import MAX_RECORDS
from bellrook.hdl.protocol.packing import pack
from bellrook.hdl.rules.encoding import PIECES
from bellrook.hdl.spec.network import (
    BUCKETS,
    FIRST_FEATURE,
    FRACTION_BITS,
    MAX_ACTIVATION,
    MOST_BIAS_CP,
    MOST_OUTPUT,
    NEURONS,
    OUTPUT_BITS,
    ROW_WORDS,
    InputWeight,
    NetworkRegister,
    OutputRow,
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


def _output_bits(row: Row, bias_cp: int) -> int:
    weights = _joined((abs(at) | (at < 0) << OUTPUT_BITS for at in row), OUTPUT_BITS + 1)
    offset = (bias_cp << FRACTION_BITS) + MAX_ACTIVATION * sum(at for at in row if at < 0)
    return pack(OutputRow, weights=weights, offset=offset)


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


@dataclass(frozen=True)
class Network:
    """``inputs`` has the rows of all the ``TABLES``, one table after another."""

    inputs: tuple[Row, ...]
    buckets: tuple[Bucket, ...]

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> Self:
        rows = chain.from_iterable(document["inputs"][table] for table in TABLES)
        return cls(
            tuple(map(tuple, rows)),
            tuple(
                Bucket(tuple(at["mover"]), tuple(at["opponent"]), at["bias"])
                for at in document["outputs"]
            ),
        )

    def document(self) -> dict[str, Any]:
        inputs = {table: self.inputs[64 * at : 64 * at + 64] for at, table in enumerate(TABLES)}
        return {"inputs": inputs, "outputs": [vars(bucket) for bucket in self.buckets]}

    def check(self) -> None:
        outputs = [row for bucket in self.buckets for row in (bucket.mover, bucket.opponent)]
        for what, rows, most in (
            ("input weights", self.inputs, MOST_INPUT),
            ("output weights", outputs, MOST_OUTPUT),
            ("biases", [[bucket.bias for bucket in self.buckets]], MOST_BIAS_CP),
        ):
            if max(map(max, rows)) > most or min(map(min, rows)) < -most:
                raise ChipError(f"the network's {what} must lie from {-most} to {most}")

    def input_rows(self) -> list[int]:
        """The bits of an ``InputRow`` for each ``Feature``, up to the last piece's."""
        return [0] * FIRST_FEATURE + [_joined(row, InputWeight.width) for row in self.inputs]

    def output_rows(self) -> list[int]:
        """The bits of each ``OutputRow``."""
        halves = (((at.mover, at.bias), (at.opponent, 0)) for at in self.buckets)
        return [_output_bits(*half) for half in chain.from_iterable(halves)]

    def _rows(self) -> Iterator[tuple[NetworkRegister, int, int]]:
        for feature, bits in enumerate(self.input_rows()[FIRST_FEATURE:], FIRST_FEATURE):
            yield NetworkRegister.INPUT, feature, bits
        for address, bits in enumerate(self.output_rows()):
            yield NetworkRegister.OUTPUT, address, bits

    def uploads(self) -> Iterator[jobs.Job]:
        """No row is split between jobs, as a chip may do them in any order."""
        writes: list[tuple[int, int]] = []
        for register, address, bits in self._rows():
            writes += [(NetworkRegister.WORD, bits >> 16 * at) for at in range(ROW_WORDS)]
            writes.append((register, address))
        size = MAX_RECORDS - MAX_RECORDS % (ROW_WORDS + 1)
        for start in range(0, len(writes), size):
            yield from jobs.write(Page.NETWORK, writes[start : start + size])


_ZEROS = (0,) * NEURONS
SILENT = Network((_ZEROS,) * 64 * len(TABLES), (Bucket(_ZEROS, _ZEROS, 0),) * BUCKETS)
"""It adds nothing to any score."""
