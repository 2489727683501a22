"""Simulated annealing: cells change places by chance, and ever fewer changes for the worse pass."""

import json
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from bellrook.hdl.errors import BuildError

from .congestion import Congestion
from .die import NOTHING, Die, Numbers
from .moves import DRAWS, Layout, shake
from .netlist import Netlist, Reader
from .regions import owners_of, scatter
from .springs import UNIT, Springs, gather, trees
from .timing import arrivals, urgency

SWEEPS, HOT, COLD = 80, 25.0, 1.0
"""The temperatures are in tiles of wire. Much hotter, and the cores would melt into each other."""

BLOCKS_SET = 4.5
"""Above this, RAMs and multipliers are kept far hotter, or their many wires would pin them down."""

FARTHEST, NEAREST, ACCEPTED = 20, 2, 0.35
"""The reach of a move shrinks between these, so that this share of the moves is made."""

HASTE, MOST_HASTE, MEMORY = 0.1, 16, 0.92
"""What a wire's urgency adds to its pull, for each cell of the design and at most; how it lasts."""

HASTY = 3.0
"""Above this temperature urgency counts for less, as it would spoil the plan of the whole."""

SLOW_PATH = 0.04
"""A path counts e times less for each such share of the period that it has to spare."""

POLISH_REACH, POLISH_MEMORY = 3, 0.995
"""The reach and the memory of the polish, where a wire that was once slow is long remembered."""

LUCK = -np.log((np.arange(DRAWS) + 0.5) / DRAWS)


class Schedule(NamedTuple):
    """The ``steps`` of annealing, and then the polish: its rounds, and what each is like."""

    steps: int
    rounds: int
    sweeps: int
    heats: tuple[float, float]
    haste: float
    slow_path: float


QUICK = Schedule(700, rounds=200, sweeps=15, heats=(0.5, 0.5), haste=0.4, slow_path=SLOW_PATH)
THOROUGH = Schedule(1400, rounds=600, sweeps=10, heats=(2.5, 0.3), haste=0.3, slow_path=0.015)

CROWDED = 70_000
"""With more cells than this the quick schedule leaves too many slow paths, and routes too dense."""


def _springs(netlist: Netlist, slots: Numbers, congestion: Congestion, haste: Numbers) -> Springs:
    _, branches = trees(netlist, slots)
    pulls = (UNIT * congestion.costs(slots[branches])).round().astype(np.int32)
    hasty, haste = netlist.wires[haste > 1], haste[haste > 1]
    pairs = np.concatenate([branches, np.column_stack([hasty["driver"], hasty["sink"]])])
    return gather(len(slots), pairs, np.concatenate([pulls, np.column_stack([haste, haste])]))


def _schedule(layout: Layout) -> Schedule:
    return THOROUGH if len(layout.slots) > CROWDED else QUICK


def anneal(netlist: Netlist, layout: Layout, chance: Random, note: Callable[[str], None]) -> None:
    slots, congestion, steps = layout.slots, Congestion(), _schedule(layout).steps
    urgent, reach = np.zeros(len(netlist.wires)), float(FARTHEST)
    for step, heat in enumerate(np.geomspace(HOT, COLD, steps), 1):
        urgent = MEMORY * urgent + (1 - MEMORY) * urgency(netlist, slots, SLOW_PATH)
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
            note(f"step {step} of {steps}: {_figures(netlist, slots)}")


def polish(netlist: Netlist, layout: Layout, chance: Random) -> Numbers:
    """Shortens the few slowest paths at any cost in wire. Returns the slots that did that best."""
    slots, congestion, schedule = layout.slots, Congestion(), _schedule(layout)
    urgent = np.zeros(len(netlist.wires))
    best, shortest = slots.copy(), arrivals(netlist, slots)[1].max()
    for heat in np.geomspace(*schedule.heats, schedule.rounds):
        shares = urgency(netlist, slots, schedule.slow_path)
        urgent = POLISH_MEMORY * urgent + (1 - POLISH_MEMORY) * shares
        haste = schedule.haste * len(slots) * urgent * netlist.wires["routed"]
        springs = _springs(netlist, slots, congestion, (UNIT * haste).astype(np.int32))
        allowed = (UNIT * np.outer((heat, heat), LUCK)).astype(np.int32)
        shake(
            netlist, layout, springs, allowed, POLISH_REACH, schedule.sweeps, chance.getrandbits(62)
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
