"""Where the nets want more wires than the die has, across it or down it."""

import numpy as np
from numpy.typing import NDArray

from .die import COLUMNS, ROW, ROWS, TILE, Numbers

EASY, STEEP = 35, 20
"""Past so many wires through a tile in one direction, each further so many add a wire's cost."""

MEMORY = 0.8
"""The share of the count that lasts from step to step."""


class Congestion:
    """A branch's length is spread evenly over the rectangle that it spans.

    Both that and the mean over a rectangle take only its four corners, in tables of running sums.
    """

    def __init__(self) -> None:
        self._wires = np.zeros((2, ROWS + 1, COLUMNS + 1))

    def costs(self, branches: Numbers) -> NDArray[np.float64]:
        """Of a tile's length of each branch, across and down. ``branches`` are pairs of slots."""
        columns, rows = branches.T % ROW // TILE, branches.T // ROW
        left, right = np.minimum(*columns), np.maximum(*columns) + 1
        top, bottom = np.minimum(*rows), np.maximum(*rows) + 1
        corners = (top, left, 1), (bottom, right, 1), (top, right, -1), (bottom, left, -1)
        places = [((COLUMNS + 1) * row + column, sign) for row, column, sign in corners]
        area, costs = (right - left) * (bottom - top), []
        for wires, length in zip(self._wires, (right - left - 1, bottom - top - 1), strict=True):
            steps = sum(np.bincount(at, sign * length / area, wires.size) for at, sign in places)
            wires += (1 - MEMORY) * (np.reshape(steps, wires.shape).cumsum(0).cumsum(1) - wires)
            excess = np.pad(np.maximum(wires - EASY, 0), (1, 0)).cumsum(0).cumsum(1)[:-1, :-1]
            within = sum(sign * excess.ravel()[at] for at, sign in places)
            costs.append(1 + within / area / STEEP)
        return np.asarray(np.stack(costs, axis=1) / np.mean(costs))
