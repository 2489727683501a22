"""Reads the cells and wires of a design that nextpnr has packed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from .die import LOGIC, MULTIPLIER, NOTHING, RAM, TILE, Numbers, slot_of

Cell = dict[str, Any]

Shape = dict[int, int]
"""Cells that move together, each by its slot from the first one's."""

LOOSE, PAIRED, RIGID, CONTINUED = range(4)
"""How a cell is tied to its neighbours.

A ``PAIRED`` LUT and flip-flop move together. A ``RIGID`` cell, of a carry chain or a LUT RAM, moves
only with its whole tile. So does a ``CONTINUED`` one, whose carry comes from the tile before.
"""

NEEDS = {
    **dict.fromkeys(("TRELLIS_COMB", "TRELLIS_FF", "TRELLIS_RAMW"), LOGIC),
    "DP16KD": RAM,
    "MULT18X18D": MULTIPLIER,
}

DELAYS_PS = {"LOGIC": 240, "CCU2": 420, "DPRAM": 300, "MULT18X18D": 3930}
LAUNCHES_PS = {"TRELLIS_FF": 520, "IOLOGIC": 520, "DP16KD": 5830}
CARRY_PS, SUM_PS = 36, 410
"""Through a cell, from a clock, along a chain and out of one: nextpnr's, for speed grade 6."""

NEVER = -100_000
"""The launch of a cell without a clock, so that no path starts at a constant."""

LUT_RAM = {
    **{f"DPRAM_COMB{at}": 2 * at for at in range(4)},
    "RAMW_BLOCK0": 8,
    "RAMW_SLICE": 9,
    "RAMW_BLOCK1": 10,
}
"""The slots of its parts, by the ends of their names."""

BUILT_IN = "FCI", "DI", "WD", "WAD0", "WAD1", "WAD2", "WAD3"
"""These inputs of a LUT or flip-flop have a wire of their own, from a neighbour."""

CLOCKS = "CLK", "CLKA", "CLKB", "WCK", "CLKI", "CLKFB"

WIRE = np.dtype([(name, np.int32) for name in ("driver", "sink", "delay", "routed", "ends")])
"""From a cell to an input. ``delay`` is the sink's own, and ``ends`` says that it is clocked."""


class Netlist(NamedTuple):
    """All but the last three have a number for each cell.

    needs, fixed
        The kind of tile; or ``NOTHING``, for a cell that stays at that slot.
    ties
        See ``LOOSE``.
    clocking, enable
        A tile's flip-flops must agree in the first, and a slice's two in the second.
    launch
        When the output is ready at the earliest, in picoseconds.
    wires
        In the order in which signals travel.
    pins, nets
        The cells of each net, from ``nets[net]`` to ``nets[net + 1]``.
    """

    needs: Numbers
    fixed: Numbers
    ties: Numbers
    clocking: Numbers
    enable: Numbers
    launch: Numbers
    wires: Any
    pins: Numbers
    nets: Numbers


def _numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, np.int32)


def _ports(cell: Cell, direction: str) -> Iterator[tuple[str, int]]:
    for port, nets in cell["connections"].items():
        if nets and cell["port_directions"][port] == direction and port not in CLOCKS:
            yield port, nets[0]


def _kind(cell: Cell) -> str:
    is_lut = cell["type"] == "TRELLIS_COMB"
    return str(cell["parameters"].get("MODE", "LOGIC") if is_lut else cell["type"])


def _fixed(cell: Cell) -> int:
    site = cell["attributes"].get("BEL") or cell["attributes"].get("NEXTPNR_BEL")
    return slot_of(site) if site else 0


def _alike(cells: list[Cell], ports: str, parameters: str) -> Numbers:
    """Numbers the flip-flops from 1, alike if these are."""
    seen: dict[str, int] = {}

    def number(cell: Cell) -> int:
        nets = [cell["connections"].get(port) or None for port in ports.split()]
        settings = [cell["parameters"].get(name) for name in parameters.split()]
        return seen.setdefault(repr((nets, settings)), len(seen) + 1)

    return _numbers(number(cell) if cell["type"] == "TRELLIS_FF" else 0 for cell in cells)


class Reader:
    """Of the cells in nextpnr's JSON. Those that it has placed, such as pins, are in no shape."""

    def __init__(self, cells: dict[str, Cell]) -> None:
        self._names, self._cells = list(cells), list(cells.values())
        drivers = {
            net: at for at, cell in enumerate(self._cells) for _, net in _ports(cell, "output")
        }
        self._inputs = [
            (drivers[net], at, port, net)
            for at, cell in enumerate(self._cells)
            for port, net in _ports(cell, "input")
            if net in drivers
        ]
        self.shapes = self._find_shapes()

    def _is_built_in(self, sink: int, port: str) -> bool:
        return port in BUILT_IN and self._cells[sink]["type"].startswith("TRELLIS")

    def _find_shapes(self) -> list[Shape]:
        def following(port: str) -> dict[int, int]:
            return {driver: sink for driver, sink, at, _ in self._inputs if at == port}

        carries, flip_flops = following("FCI"), following("DI")
        lut_rams: dict[str, Shape] = defaultdict(dict)
        shapes, led = [], {*carries.values(), *flip_flops.values()}
        for at, (name, cell) in enumerate(zip(self._names, self._cells, strict=True)):
            stem, _, end = name.rpartition("$")
            if end in LUT_RAM:
                lut_rams[stem][LUT_RAM[end]] = at
            elif cell["type"] in NEEDS and at not in led:
                chain = [at]
                while chain[-1] in carries:
                    chain.append(carries[chain[-1]])
                first = cell["type"] == "TRELLIS_FF"
                shapes.append({first + 2 * step: link for step, link in enumerate(chain)})
        shapes += lut_rams.values()
        for shape in shapes:
            shape |= {slot + 1: flip_flops[at] for slot, at in shape.items() if at in flip_flops}
        return shapes

    def _ties(self) -> Numbers:
        ties = np.zeros(len(self._cells), np.int32)
        for shape in self.shapes:
            for slot, at in shape.items():
                continues = slot and not slot % TILE
                ties[at] = CONTINUED if continues else RIGID if max(shape) > 1 else len(shape) - 1
        return ties

    def _wires(self) -> Any:
        wires: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        order: TopologicalSorter[int] = TopologicalSorter()
        for driver, sink, port, _ in self._inputs:
            kind = _kind(self._cells[sink])
            ends = kind not in DELAYS_PS or port.startswith("W")
            delay = 0 if ends else CARRY_PS if port == "FCI" else DELAYS_PS[kind]
            delay += SUM_PS * (_kind(self._cells[driver]) == "CCU2" and port != "FCI")
            wires[driver].append((driver, sink, delay, not self._is_built_in(sink, port), ends))
            order.add(driver)
            if not ends:
                order.add(sink, driver)
        return np.array([wire for at in order.static_order() for wire in wires[at]], WIRE)

    def netlist(self) -> Netlist:
        nets: dict[int, list[int]] = {}
        for driver, sink, port, net in self._inputs:
            if not self._is_built_in(sink, port):
                nets.setdefault(net, [driver]).append(sink)
        cells = self._cells
        return Netlist(
            needs=_numbers(NEEDS.get(cell["type"], NOTHING) for cell in cells),
            fixed=_numbers(map(_fixed, cells)),
            ties=self._ties(),
            clocking=_alike(cells, "CLK LSR", "CLKMUX LSRMUX SRMODE GSR"),
            enable=_alike(cells, "CE", "CEMUX"),
            launch=_numbers(LAUNCHES_PS.get(_kind(cell), NEVER) for cell in cells),
            wires=self._wires(),
            pins=_numbers(pin for pins in nets.values() for pin in pins),
            nets=_numbers(np.cumsum([0, *map(len, nets.values())])),
        )
