"""Simulated annealing: cells change places by chance, and ever fewer changes for the worse pass."""

import json
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from bellrook.hdl.errors import BuildError

from .congestion import Congestion
from .die import NOTHING, Die, Numbers
from .moves import DRAWS, Layout, shake
from .netlist import Netlist, Reader
from .regions import owners_of, scatter
from .springs import UNIT, Springs, gather, trees
from .timing import arrivals, urgency

STEPS, SWEEPS, HOT, COLD = 700, 80, 25.0, 1.0
"""The temperatures are in tiles of wire. Much hotter, and the cores would melt into each other."""

BLOCKS_SET = 4.5
"""Above this, RAMs and multipliers are kept far hotter, or their many wires would pin them down."""

FARTHEST, NEAREST, ACCEPTED = 20, 2, 0.35
"""The reach of a move shrinks between these, so that this share of the moves is made."""

HASTE, MOST_HASTE, MEMORY = 0.1, 16, 0.92
"""What a wire's urgency adds to its pull, for each cell of the design and at most; how it lasts."""

HASTY = 3.0
"""Above this temperature urgency counts for less, as it would spoil the plan of the whole."""

POLISHES, POLISH_SWEEPS, POLISH_HEAT, POLISH_REACH = 200, 15, 0.5, 3
POLISH_HASTE, POLISH_MEMORY = 0.4, 0.995
"""The same for the polish. There is no most, and a wire that was once slow is long remembered."""

LUCK = -np.log((np.arange(DRAWS) + 0.5) / DRAWS)


def _springs(netlist: Netlist, slots: Numbers, congestion: Congestion, haste: Numbers) -> Springs:
    _, branches = trees(netlist, slots)
    pulls = (UNIT * congestion.costs(slots[branches])).round().astype(np.int32)
    hasty, haste = netlist.wires[haste > 1], haste[haste > 1]
    pairs = np.concatenate([branches, np.column_stack([hasty["driver"], hasty["sink"]])])
    return gather(len(slots), pairs, np.concatenate([pulls, np.column_stack([haste, haste])]))


def anneal(netlist: Netlist, layout: Layout, chance: Random, note: Callable[[str], None]) -> None:
    slots, congestion = layout.slots, Congestion()
    urgent, reach = np.zeros(len(netlist.wires)), float(FARTHEST)
    for step, heat in enumerate(np.geomspace(HOT, COLD, STEPS), 1):
        urgent = MEMORY * urgent + (1 - MEMORY) * urgency(netlist, slots)
        haste = HASTE * min(HASTY / heat, 1) * len(slots) * urgent * netlist.wires["routed"]
        pulls = (UNIT * np.minimum(haste, MOST_HASTE)).astype(np.int32)
        springs = _springs(netlist, slots, congestion, pulls)
        heats = heat, heat * max(heat / BLOCKS_SET, 1) ** 2
        allowed = (UNIT * np.outer(heats, LUCK)).astype(np.int32)
        made = shake(
            netlist, layout, springs, allowed, round(reach), SWEEPS, chance.getrandbits(62)
        )
        reach = min(max(reach * (1 - ACCEPTED + made), NEAREST), FARTHEST)
        if not step % 20:
            note(f"step {step} of {STEPS}: {_figures(netlist, slots)}")


def polish(netlist: Netlist, layout: Layout, chance: Random) -> Numbers:
    """Shortens the few slowest paths at any cost in wire. Returns the slots that did that best."""
    slots, congestion = layout.slots, Congestion()
    allowed = (UNIT * np.outer((POLISH_HEAT, POLISH_HEAT), LUCK)).astype(np.int32)
    urgent = np.zeros(len(netlist.wires))
    best, shortest = slots.copy(), arrivals(netlist, slots)[1].max()
    for _ in range(POLISHES):
        urgent = POLISH_MEMORY * urgent + (1 - POLISH_MEMORY) * urgency(netlist, slots)
        haste = POLISH_HASTE * len(slots) * urgent * netlist.wires["routed"]
        springs = _springs(netlist, slots, congestion, (UNIT * haste).astype(np.int32))
        shake(
            netlist, layout, springs, allowed, POLISH_REACH, POLISH_SWEEPS, chance.getrandbits(62)
        )
        if (period := arrivals(netlist, slots)[1].max()) < shortest:
            best, shortest = slots.copy(), period
    return best


def _figures(netlist: Netlist, slots: Numbers) -> str:
    length, period = trees(netlist, slots)[0], arrivals(netlist, slots)[1].max()
    return f"{length} tiles of wire, about {1e6 / period:.1f} MHz"


def _keep_whole(top: dict[str, Any]) -> None:
    """Has nextpnr read its own design back as it was.

    It would drop the ports that have no net, and so not tie them off. Its old settings would
    overrule the new options, so only those that are about the pins are kept.
    """
    kept = "synth", "arch.sysconfig."
    top["settings"] = {name: at for name, at in top["settings"].items() if name.startswith(kept)}
    for cell in top["cells"].values():
        cell["connections"] = {port: nets or ["x"] for port, nets in cell["connections"].items()}


def place(packed: Path, placed: Path, die: Die, seed: int, log: Path) -> None:
    """Gives each cell of nextpnr's ``packed`` design a site.

    The sites are constraints, and not a finished placement. Only so does nextpnr check them, and
    learn in time which LUTs are adders or RAM, whose inputs its router must not exchange.
    """
    design, chance = json.loads(packed.read_text()), Random(seed)
    top = design["modules"]["top"]
    reader = Reader(cells := top["cells"])
    netlist = reader.netlist()
    if not (layout := scatter(netlist, reader.shapes, owners_of(cells), die, chance)):
        raise BuildError("placement found no room for every cell; ask for fewer --cores")
    with log.open("a") as file:
        anneal(netlist, layout, chance, lambda line: print(line, file=file, flush=True))
        slots = polish(netlist, layout, chance)
        print(f"polished: {_figures(netlist, slots)}", file=file)
    for cell, needs, slot in zip(cells.values(), netlist.needs, slots.tolist(), strict=True):
        if needs != NOTHING:
            cell["attributes"]["BEL"] = die.site(slot, cell["type"])
    _keep_whole(top)
    placed.write_text(json.dumps(design))
