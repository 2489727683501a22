"""Measures what a core costs: its logic cells, and its cycles on the benchmark's positions."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from amaranth.hdl import Fragment
from amaranth.lib import wiring

from bellrook.boards.bitstream.build import LOG, cell_counts, synthesise
from bellrook.boards.catalog import find_board
from bellrook.hdl.core.core import Core
from bellrook.hdl.link.link import Link
from bellrook.hdl.presets import DEFAULT, LARGE
from bellrook.hdl.toolchain.export import to_rtlil
from bellrook.hdl.toolchain.tools import find_tool
from bellrook.host.diagnostics.bench_cycles import SIGNATURE_DEPTH, count_on_sim


def logic_cells(component: wiring.Component) -> int:
    """Of one block alone, synthesised as for the ULX3S and packed by nextpnr."""
    board = find_board("ulx3s-85f")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "top.il").write_text(to_rtlil(component, "top"))
        synthesise(board.family, folder)
        arguments = *board.device, "--json", "top.json", "--out-of-context", "--pack-only"
        find_tool(board.family.router).run(*arguments, folder=folder, log=folder / LOG)
        return cell_counts(folder / LOG, board.family.cells)[0]


def part_of_core(name: str) -> wiring.Component:
    parts = {
        label: next(origin for origin in inner.origins if isinstance(origin, wiring.Component))
        for inner, label, _ in Fragment.get(Core(LARGE, tiled=True), None).subfragments
    }
    if name not in parts:
        sys.exit(f"a core has no part {name!r}; choose from {', '.join(sorted(parts))}")
    return parts[name]


def sizes(part: str | None) -> None:
    if part:
        print(f"{part}: {logic_cells(part_of_core(part)):,} logic cells")
        return
    print(f"core: {logic_cells(Core(DEFAULT, tiled=True)):,} logic cells")
    print(f"link: {logic_cells(Link(DEFAULT)):,} logic cells")


def cycles() -> None:
    """Those in which the gateware searches the benchmark's positions."""
    count = count_on_sim(LARGE, partial(print, file=sys.stderr), depth=SIGNATURE_DEPTH)
    print(f"to depth {SIGNATURE_DEPTH}: {count.cycles:,} cycles, {count.chip_nodes:,} nodes")


def main() -> None:
    figures: dict[str, Callable[[], None]] = {"sizes": lambda: sizes(given.part), "cycles": cycles}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", nargs="?", choices=figures, help="by default both")
    parser.add_argument("--part", help="for sizes: only this part of a core, such as pruner")
    given = parser.parse_args()
    for name in [given.figure] if given.figure else figures:
        figures[name]()


if __name__ == "__main__":
    main()
