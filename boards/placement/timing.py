"""Which wires the clock waits for."""

import numpy as np
from numpy.typing import NDArray

from .die import COLUMNS, ROWS, Numbers, distance
from .jit import jit
from .netlist import Netlist

WIRE_PS = np.array([480 + 75 * min(span, 6) + 60 * span for span in range(COLUMNS + ROWS)])
"""By the tiles that a wire spans."""

LATE_INPUT = 0.02
"""An input of a cell counts e times less for each such share of the period that it has to spare."""


@jit
def arrivals(netlist: Netlist, slots: Numbers) -> tuple[Numbers, Numbers]:
    """The picoseconds by which each cell's output is ready, and each wire has had its effect."""
    ready, arrives = netlist.launch.copy(), np.empty(len(netlist.wires), np.int32)
    for at, wire in enumerate(netlist.wires):
        span = distance(slots[wire.driver], slots[wire.sink])
        arrives[at] = ready[wire.driver] + wire.routed * WIRE_PS[span] + wire.delay
        if not wire.ends:
            ready[wire.sink] = max(ready[wire.sink], arrives[at])
    return ready, arrives


@jit
def urgency(netlist: Netlist, slots: Numbers, slow_path: float) -> NDArray[np.float64]:
    """Each wire's share in the slow paths.

    The shares flow back from the paths' ends, and at each cell go mostly to its latest input.
    """
    wires, (ready, arrives) = netlist.wires, arrivals(netlist, slots)
    period = arrives.max()
    shares, at_inputs, at_ends = np.empty(len(wires)), np.zeros(len(ready)), 0.0
    for at, wire in enumerate(wires):
        if wire.ends:
            shares[at] = np.exp((arrives[at] - period) / period / slow_path)
            at_ends += shares[at]
        else:
            shares[at] = np.exp((arrives[at] - ready[wire.sink]) / period / LATE_INPUT)
            at_inputs[wire.sink] += shares[at]

    flow = np.zeros(len(ready))
    for at in range(len(wires) - 1, -1, -1):
        wire = wires[at]
        shares[at] *= 1 / at_ends if wire.ends else flow[wire.sink] / at_inputs[wire.sink]
        flow[wire.driver] += shares[at]
    return shares
