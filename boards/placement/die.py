"""The tiles of an ECP5, and the slots in them.

A slot is a number. From the top, its bits are the tile's row and column, one of the tile's eight
LUTs, and whether it is that LUT or the flip-flop behind it. So a tile is a run of slots, and so are
tiles side by side. A block RAM or a multiplier takes the first slot of a tile.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .jit import inner

Numbers = NDArray[np.int32]

TILE, COLUMNS, ROWS = 16, 128, 96
ROW = TILE * COLUMNS

NOTHING, LOGIC, RAM, MULTIPLIER = range(4)
"""What a tile offers."""

GROUP = 9
"""RAMs and multipliers come four to so many columns."""

RAM_COLUMNS, MULTIPLIER_COLUMNS = (0, 2, 4, 6), (0, 1, 4, 5)


@dataclass(frozen=True)
class Die:
    """Logic fills the die up to its last column and row, but for the rows of RAMs and multipliers.

    ``groups`` are the columns at which their groups start.
    """

    last_column: int
    last_row: int
    groups: tuple[int, ...]
    ram_rows: tuple[int, ...]
    multiplier_rows: tuple[int, ...]

    @property
    def multipliers(self) -> int:
        return len(self.multiplier_rows) * len(self.groups) * len(MULTIPLIER_COLUMNS)

    def tiles(self) -> Numbers:
        """What each offers, in the order of their slots."""
        tiles = np.full((ROWS, COLUMNS), NOTHING, np.int32)
        tiles[2 : self.last_row + 1, 2 : self.last_column + 1] = LOGIC
        for kind, rows, columns in (
            (RAM, self.ram_rows, RAM_COLUMNS),
            (MULTIPLIER, self.multiplier_rows, MULTIPLIER_COLUMNS),
        ):
            tiles[rows, :] = NOTHING
            tiles[np.ix_(np.array(rows), np.add.outer(self.groups, columns).ravel())] = kind
        return tiles.ravel()

    def site(self, slot: int, cell_type: str) -> str:
        """nextpnr's name for a slot."""
        row, column, lut = slot // ROW, slot % ROW // TILE, slot % TILE // 2
        within = column - max((start for start in self.groups if start <= column), default=0)
        in_slice = f"SLICE{'ABCD'[lut // 2]}"
        name = {
            "TRELLIS_COMB": f"{in_slice}.K{lut % 2}",
            "TRELLIS_FF": f"{in_slice}.FF{lut % 2}",
            "TRELLIS_RAMW": f"{in_slice}.RAMW",
            "DP16KD": f"EBR{within // 2}",
            "MULT18X18D": f"MULT18_{within}",
        }[cell_type]
        return f"X{column}/Y{row}/{name}"


DIES = {
    "25F": Die(70, 48, (*range(4, 23, GROUP), *range(33, 61, GROUP)), (25, 37), (13,)),
    "45F": Die(88, 69, (*range(4, 32, GROUP), *range(42, 79, GROUP)), (10, 34, 58), (22, 46)),
    "85F": Die(
        124, 93, (*range(4, 59, GROUP), *range(69, 115, GROUP)), (22, 46, 70, 82), (10, 34, 58)
    ),
}
DIES["12F"] = DIES["25F"]
"""By the end of a part's name."""


def slot_of(site: str) -> int:
    """The first in the tile of one of nextpnr's sites."""
    column, row = map(int, re.findall(r"\d+", site)[:2])
    return ROW * row + TILE * column


@inner
def span(one: int, other: int) -> tuple[int, int]:
    """The tiles between two slots, across the die and down it."""
    across = (one >> 4 & COLUMNS - 1) - (other >> 4 & COLUMNS - 1)
    return abs(across), abs((one >> 11) - (other >> 11))


@inner
def distance(one: int, other: int) -> int:
    across, down = span(one, other)
    return across + down
