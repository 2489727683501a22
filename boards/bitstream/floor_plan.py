"""Where in an ECP5 each core's block RAMs and multipliers go. The logic then follows them.

Left to itself, nextpnr scatters them. The network has a thousand wires to its RAMs, so that takes
more wire than a full chip has.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bellrook.boards.families import ECP5
from bellrook.hdl.spec.evaluators import NETWORK

from .top import Design

RAM, MULTIPLIER = ECP5.rams, "MULT18X18D"

NETWORK_RAMS = "evaluator.accumulator.rows", "evaluator.accumulator.stack"
SEARCH_RAMS = (
    *("evaluator.fast", "window", "node", "table", "private", "merits"),
    *("repetition", "position", "generator"),
)
"""In the order of their distance from the network."""


class Site(NamedTuple):
    """Columns count from the left, and rows from the top. ``kind`` ends nextpnr's name for it."""

    column: int
    row: int
    kind: str


@dataclass(frozen=True)
class Die:
    """RAMs and multipliers lie in rows, in groups of four that start at these ``columns``."""

    columns: tuple[int, ...]
    ram_rows: tuple[int, ...]
    multiplier_rows: tuple[int, ...]

    def rams(self) -> list[Site]:
        return self._sites(self.ram_rows, {2 * at: f"EBR{at}" for at in range(4)})

    def multipliers(self) -> list[Site]:
        return self._sites(self.multiplier_rows, {at: f"MULT18_{at}" for at in (0, 1, 4, 5)})

    def _sites(self, rows: Iterable[int], group: dict[int, str]) -> list[Site]:
        return sorted(
            Site(column + offset, row, kind)
            for row in rows
            for column in self.columns
            for offset, kind in group.items()
        )


DIES = {
    "25F": Die((*range(4, 23, 9), *range(33, 61, 9)), (25, 37), (13,)),
    "45F": Die((*range(4, 32, 9), *range(42, 79, 9)), (10, 34, 58), (22, 46)),
    "85F": Die((*range(4, 59, 9), *range(69, 115, 9)), (22, 46, 70, 82), (10, 34, 58)),
}


def die_of(design: Design) -> Die | None:
    """None if the design needs no floor plan, or the part is not known."""
    has_network = design.preset.evaluator.kind == NETWORK.kind
    return DIES.get(design.board.platform.device[-3:]) if has_network else None


def _side_by_side(*sliced: list[str]) -> list[str]:
    """Each list is a part cut into slices, from the first unit's on. Like slices come together."""
    places = {name: (at + 0.5) / len(part) for part in sliced for at, name in enumerate(part)}
    return sorted(places, key=places.__getitem__)


def _numbered(names: Iterable[str], pattern: str) -> list[str]:
    found = {name: int(match[1]) for name in names if (match := re.search(pattern, name))}
    return sorted(found, key=found.__getitem__)


def _plan_core(
    cells: dict[str, str], rams: list[Site], multipliers: list[Site]
) -> Iterator[tuple[str, Site]]:
    """The network takes the two lowest rows of RAMs, with its units from left to right."""
    names = [name for name, kind in cells.items() if kind == RAM]
    network = _side_by_side(*(_numbered(names, rf"{part}\.0\.(\d+)$") for part in NETWORK_RAMS))
    low = sorted({site.row for site in rams})[-2]
    taken = sorted(rams, key=lambda at: (max(low - at.row, 0), -at.column))[: len(network)]
    yield from zip(network, sorted(taken), strict=True)

    def rank(name: str) -> tuple[list[bool], str]:
        return [not name.split(".", 2)[2].startswith(part) for part in SEARCH_RAMS], name

    search = sorted(set(names) - set(network), key=rank)
    free = sorted(set(rams) - set(taken), key=lambda at: (at.row >= low, -at.column))
    chosen = sorted(free[: len(search)], key=lambda at: (-at.row, at.column))
    yield from zip(search, chosen, strict=True)

    names = [name for name, kind in cells.items() if kind == MULTIPLIER]
    products = _numbered(names, r"output\.pair(\d+)")
    nearest = sorted(multipliers, key=lambda at: (-at.row, -at.column))
    yield from zip(products, sorted(nearest[: len(products)]), strict=True)
    yield from zip(sorted(set(names) - set(products)), nearest[len(products) :], strict=False)


def plan(cells: dict[str, str], die: Die, cores: int) -> dict[str, Site]:
    """Gives each core an upright strip of the die. ``cells`` are the netlist's names and types.

    What is no core's, such as the link's queue, is left to nextpnr.
    """
    parts = [
        {name: kind for name, kind in cells.items() if name.startswith(f"chip.core{core}.")}
        for core in range(cores)
    ]
    rams, multipliers = die.rams(), die.multipliers()
    roomy = 5 * list(parts[0].values()).count(RAM) // 4
    strips = max(cores, len(rams) // roomy)

    def strip(sites: list[Site], at: int) -> list[Site]:
        return sites[len(sites) * at // strips : len(sites) * (at + 1) // strips]

    return {
        name: site
        for at, part in enumerate(parts, (strips - cores) // 2)
        for name, site in _plan_core(part, strip(rams, at), strip(multipliers, at))
    }


def pin_down(netlist: Path, die: Die, cores: int) -> None:
    """Writes the plan into Yosys's netlist, which must fit the die."""
    design = json.loads(netlist.read_text())
    cells = design["modules"]["top"]["cells"]
    for name, site in plan({name: at["type"] for name, at in cells.items()}, die, cores).items():
        cells[name]["attributes"]["BEL"] = f"X{site.column}/Y{site.row}/{site.kind}"
    netlist.write_text(json.dumps(design))
