"""What pulls the cells together: each net's shortest tree, and the urgent wires."""

from typing import NamedTuple

import numpy as np

from .die import Numbers, distance
from .jit import jit
from .netlist import Netlist

UNIT = 16
"""The mean pull of a branch of a tree."""


class Springs(NamedTuple):
    """A cell has those from ``first[cell]`` to ``first[cell + 1]``.

    Each is the other cell, the pull across the die, and the pull down it.
    """

    first: Numbers
    ends: Numbers


@jit
def trees(netlist: Netlist, slots: Numbers) -> tuple[int, Numbers]:
    """The length of the nets' minimum spanning trees, and their branches. Prim's algorithm."""
    branches = np.empty((len(netlist.pins) - len(netlist.nets) + 1, 2), np.int32)
    pins, places = netlist.pins.copy(), slots[netlist.pins]
    gaps, nearest = np.full(len(pins), 1 << 20, np.int32), np.empty_like(pins)
    length = count = 0
    for net in range(len(netlist.nets) - 1):
        end = netlist.nets[net + 1]
        for joined in range(netlist.nets[net], end - 1):
            place, pin, rest = places[joined], pins[joined], joined + 1
            for at in range(rest, end):
                gap = distance(place, places[at])
                nearest[at] = pin if gap < gaps[at] else nearest[at]
                gaps[at] = min(gap, gaps[at])
            best = rest + gaps[rest:end].argmin()
            for column in (pins, places, gaps, nearest):
                column[rest], column[best] = column[best], column[rest]
            branches[count, 0], branches[count, 1] = pins[rest], nearest[rest]
            length, count = length + gaps[rest], count + 1
    return length, branches


@jit
def gather(cells: int, pairs: Numbers, pulls: Numbers) -> Springs:
    """Lists each spring at both its cells."""
    first = np.zeros(cells + 1, np.int32)
    for cell in pairs.ravel():
        first[cell] += 1
    first = first.cumsum().astype(np.int32)
    ends = np.empty((pairs.size, 3), np.int32)
    for at in range(len(pairs)):
        for side in range(2):
            cell = pairs[at, side]
            first[cell] -= 1
            end = ends[first[cell]]
            end[0], end[1], end[2] = pairs[at, 1 - side], pulls[at, 0], pulls[at, 1]
    return Springs(first, ends)
