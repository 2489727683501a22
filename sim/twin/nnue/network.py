"""The twin's network: its accumulator as moves change them, its score, and its registers."""

import numpy as np

from bellrook.hdl.protocol.packing import unpack
from bellrook.hdl.spec.network import (
    BUCKETS,
    FEATURES,
    FRACTION_BITS,
    MAX_ACTIVATION,
    NEURONS,
    OUTPUT_BITS,
    ROW_WORDS,
    InputWeight,
    NetworkRegister,
    OutputRow,
)
from bellrook.sim.jit import jit
from bellrook.sim.twin.state import Core, Node

from .vectors import output_sum, step


@jit
def feature(piece: int, square: int, black: int) -> int:
    """As White sees it."""
    return piece << 7 | black << 6 | square


AS_BLACK = 64 | 56
"""From Black's perspective, a feature differs in these bits."""


@jit
def update(core: Core, before: Node, after: Node, gain: int, loss: int, victim: int) -> None:
    new, old, rows = after.accumulator, before.accumulator, core.inputs
    step(new, old, rows, 0, gain, loss, victim)
    step(new, old, rows, 1, gain ^ AS_BLACK, loss ^ AS_BLACK, victim ^ AS_BLACK)


@jit
def network_score(core: Core, node: Node, bucket: int) -> int:
    total = output_sum(node.accumulator, core.outputs, node.black, 2 * bucket)
    return total + core.biases[2 * bucket] + core.biases[2 * bucket + 1] >> FRACTION_BITS


def _fields(bits: int, width: int) -> list[int]:
    return [bits >> width * neuron & (1 << width) - 1 for neuron in range(NEURONS)]


class NetworkRegisters:
    def __init__(self, core: Core) -> None:
        self._inputs, self._outputs, self._biases = core.inputs, core.outputs, core.biases
        self._bits = 0

    def write(self, index: int, value: int) -> None:
        if index == NetworkRegister.WORD:
            self._bits = (self._bits | value << 16 * ROW_WORDS) >> 16
        elif index == NetworkRegister.INPUT:
            sign, fields = 1 << InputWeight.width - 1, _fields(self._bits, InputWeight.width)
            self._inputs[value % FEATURES] = (np.array(fields) ^ sign) - sign
        else:
            negative, sizes = np.divmod(_fields(self._bits, OUTPUT_BITS + 1), 1 << OUTPUT_BITS)
            row, offset = value % (2 * BUCKETS), unpack(OutputRow, self._bits, "offset")
            self._outputs[row] = (1 - 2 * negative) * sizes
            self._biases[row] = offset + MAX_ACTIVATION * (negative @ sizes)
