"""The places of the block RAMs and multipliers."""

import json

import pytest

from bellrook.boards.bitstream.floor_plan import DIES, MULTIPLIER, RAM, die_of, pin_down, plan
from bellrook.boards.bitstream.top import Design
from bellrook.boards.catalog import find_board
from bellrook.hdl.toolchain.tools import find_tool

SLICES = {
    "evaluator.accumulator.rows": 13,
    "evaluator.accumulator.stack": 9,
    "generator.stack.frames": 4,
    "window.stack.frames": 1,
    "a_new_part": 14,
}


def cells_of(cores):
    one = {f"{part}.0.{at}": RAM for part, count in SLICES.items() for at in range(count)}
    one |= {f"evaluator.output.pair{at}_FF_MULT": MULTIPLIER for at in range(16)}
    one |= {"evaluator.fast.blend": MULTIPLIER}
    cells = {f"chip.core{core}.{name}": kind for core in range(cores) for name, kind in one.items()}
    return cells | {"chip.link.queue.jobs.0.0": RAM}


@pytest.mark.parametrize(("size", "most"), [("25F", 1), ("45F", 2), ("85F", 5)])
def test_each_block_of_a_core_gets_a_site_of_its_own_in_that_core_s_strip(size, most):
    for cores in range(1, most + 1):
        cells, die = cells_of(cores), DIES[size]
        sites = plan(cells, die, cores)
        assert set(cells) - set(sites) == {"chip.link.queue.jobs.0.0"}
        assert len(set(sites.values())) == len(sites)
        for kind, offered in (RAM, die.rams()), (MULTIPLIER, die.multipliers()):
            used = sorted((site, name[:10]) for name, site in sites.items() if cells[name] == kind)
            assert {site for site, _ in used} <= set(offered)
            assert [core for _, core in used] == sorted(core for _, core in used)


def test_the_blocks_of_the_same_units_lie_together():
    sites = plan(cells_of(5), DIES["85F"], 5)
    for core in range(5):
        for row, stack, pair in (0, 0, 0), (6, 4, 8), (12, 8, 15):
            names = f"accumulator.rows.0.{row}", f"accumulator.stack.0.{stack}"
            names += (f"output.pair{pair}_FF_MULT",)
            columns = [sites[f"chip.core{core}.evaluator.{name}"].column for name in names]
            assert max(columns) - min(columns) <= 8


def test_only_the_network_needs_a_plan():
    board = find_board("ulx3s-85f")
    assert die_of(Design.choose(board)) == DIES["85F"]
    assert die_of(Design.choose(board, evaluator="classic")) is None
    assert die_of(Design.choose(find_board("ecpix5-85f"), evaluator="network")) == DIES["85F"]


@pytest.mark.long
@pytest.mark.parametrize("size", DIES)
def test_nextpnr_has_these_sites_and_keeps_to_the_plan(size, tmp_path):
    die, cells = DIES[size], cells_of(1)
    for kind, sites in (RAM, die.rams()), (MULTIPLIER, die.multipliers()):
        spare = len(sites) - list(cells.values()).count(kind)
        cells |= {f"{kind}{at}": kind for at in range(spare)}
    empty = {"parameters": {}, "attributes": {}, "port_directions": {}, "connections": {}}
    top = {"attributes": {"top": 1}, "cells": {at: empty | {"type": cells[at]} for at in cells}}
    (tmp_path / "top.json").write_text(json.dumps({"modules": {"top": top}}))
    pin_down(tmp_path / "top.json", die, 1)
    options = f"--{size[:2]}k --json top.json --write placed.json --no-route --placer sa"
    find_tool("nextpnr-ecp5").run(*options.split(), folder=tmp_path, log=tmp_path / "log")

    placed = json.loads((tmp_path / "placed.json").read_text())["modules"]["top"]["cells"]
    found = {name: cell["attributes"]["NEXTPNR_BEL"] for name, cell in placed.items()}
    names = {site: "X{}/Y{}/{}".format(*site) for site in die.rams() + die.multipliers()}
    assert set(found.values()) == set(names.values())
    assert all(found[name] == names[site] for name, site in plan(cells, die, 1).items())
