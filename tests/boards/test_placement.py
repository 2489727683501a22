"""The placer, on a small design that has every kind of cell."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from amaranth import Cat, Module, Signal
from amaranth.back import rtlil

from bellrook.boards.bitstream.build import AS_PLACED, die_of, synthesise
from bellrook.boards.catalog import find_board
from bellrook.boards.families import ECP5
from bellrook.boards.placement import anneal
from bellrook.boards.placement.die import COLUMNS, DIES, LOGIC, MULTIPLIER, RAM, ROW, TILE
from bellrook.boards.placement.netlist import Reader
from bellrook.boards.placement.regions import owners_of, regions, scatter
from bellrook.boards.placement.springs import trees
from bellrook.boards.placement.timing import arrivals, urgency
from bellrook.hdl.primitives.ram import block_ram, logic_ram
from bellrook.hdl.toolchain.tools import find_tool

SIDE = 12


def cell(kind, inputs, outputs, **parameters):
    directions = dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output")
    connections = {port: [net] for port, net in (inputs | outputs).items()}
    return {
        "type": kind if kind == "DP16KD" else f"TRELLIS_{kind}",
        "parameters": parameters,
        "attributes": {},
        "port_directions": directions,
        "connections": connections,
    }


def made_up():
    """A mesh of LUTs with flip-flops of six sorts, an adder along each row, and two RAMs."""
    cells = {}
    for y in range(SIDE):
        for x in range(SIDE):
            cells[f"lut{x},{y}"] = cell(
                "COMB", {"A": f"q{x - 1},{y}", "B": f"q{x},{y - 1}"}, {"F": f"f{x},{y}"}
            )
            inputs = {"DI" if x % 2 else "M": f"f{x},{y}", "CE": f"ce{x % 3}", "LSR": f"lsr{y % 2}"}
            cells[f"ff{x},{y}"] = cell("FF", inputs, {"Q": f"q{x},{y}"})
            inputs = {"A": f"q{x},{y}", "FCI": f"c{x - 1},{y}"}
            cells[f"add{x},{y}"] = cell("COMB", inputs, {"FCO": f"c{x},{y}"}, MODE="CCU2")
    for at in range(4):
        cells[f"small$DPRAM_COMB{at}"] = cell("COMB", {"A": f"q{at},0"}, {}, MODE="DPRAM")
    cells["small$RAMW_SLICE"] = cell("RAMW", {"A0": "q0,0"}, {})
    cells |= {f"small$RAMW_BLOCK{at}": cell("COMB", {}, {}, MODE="RAMW_BLOCK") for at in range(2)}
    cells["large"] = cell("DP16KD", {f"DIA{at}": f"q{at},5" for at in range(SIDE)}, {})
    return {f"chip.core0.{name}": each for name, each in cells.items()}


def placed(folder, seed):
    top = {"settings": {"synth": 1}, "cells": made_up()}
    (folder / "in").write_text(json.dumps({"modules": {"top": top}}))
    anneal.place(folder / "in", folder / "out", DIES["25F"], seed, folder / "log")
    return json.loads((folder / "out").read_text())["modules"]["top"]["cells"]


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    return placed(tmp_path_factory.mktemp("placement"), 1)


def where(cells, name):
    """The row, the LUT along that row, and the part of the slice."""
    site = cells[f"chip.core0.{name}"]["attributes"]["BEL"]
    x, y, letter, part, half = re.fullmatch(r"X(\d+)/Y(\d+)/SLICE(.)\.(\D+)(\d?)", site).groups()
    return int(y), 8 * int(x) + 2 * "ABCD".index(letter) + int(half or 0), part


def test_every_cell_has_a_site_of_its_own(cells):
    assert len({at["attributes"]["BEL"] for at in cells.values()}) == len(cells)
    assert re.fullmatch(r"X\d+/Y(25|37)/EBR\d", cells["chip.core0.large"]["attributes"]["BEL"])


def test_cells_that_have_wires_of_their_own_stay_together(cells):
    for y in range(SIDE):
        row, start, _ = where(cells, f"add0,{y}")
        assert start % 8 == 0
        for x in range(SIDE):
            assert where(cells, f"add{x},{y}") == (row, start + x, "K")
            assert x % 2 == 0 or where(cells, f"ff{x},{y}")[:2] == where(cells, f"lut{x},{y}")[:2]
    row, start, _ = where(cells, "small$DPRAM_COMB0")
    assert start % 8 == 0
    assert where(cells, "small$DPRAM_COMB3") == (row, start + 3, "K")
    assert where(cells, "small$RAMW_SLICE") == (row, start + 4, "RAMW")


def test_neighbouring_flip_flops_share_their_controls(cells):
    for port, luts in ("CE", 2), ("LSR", 8):
        nets = defaultdict(list)
        for name, each in cells.items():
            if each["type"] == "TRELLIS_FF":
                row, lut, _ = where(cells, name.removeprefix("chip.core0."))
                nets[row, lut // luts] += each["connections"][port]
        assert max(map(len, nets.values())) > 1
        assert {len(set(shared)) for shared in nets.values()} == {1}


def test_annealing_takes_out_nine_tenths_of_the_wire(cells):
    reader = Reader(made_up())
    netlist = reader.netlist()
    layout = scatter(netlist, reader.shapes, [0] * len(cells), DIES["25F"], Random(1))
    assert 10 * trees(netlist, Reader(cells).netlist().fixed)[0] < trees(netlist, layout.slots)[0]


def test_the_polish_gives_the_placement_with_the_shortest_period():
    reader = Reader(made_up())
    netlist = reader.netlist()
    layout = scatter(netlist, reader.shapes, [0] * len(netlist.needs), DIES["25F"], Random(1))
    before = arrivals(netlist, layout.slots)[1].max()
    best = arrivals(netlist, anneal.polish(netlist, layout, Random(1)))[1].max()
    assert best <= arrivals(netlist, layout.slots)[1].max()
    assert best < before


def test_a_seed_settles_the_placement(cells, tmp_path):
    assert placed(tmp_path, 1) == cells != placed(tmp_path, 2)


def test_the_slow_path_is_timed_and_takes_the_urgency():
    netlist = Reader(
        {
            "near": cell("FF", {}, {"Q": 1}),
            "far": cell("FF", {}, {"Q": 2}),
            "constant": cell("COMB", {}, {"F": 3}),
            "lut": cell("COMB", {"A": 1, "B": 2, "C": 3}, {"F": 4}),
            "end": cell("FF", {"DI": 4}, {}),
        }
    ).netlist()
    slots = np.array([TILE, 20 * ROW, 90 * ROW, 0, 1], np.int32)
    assert arrivals(netlist, slots)[1].max() == 520 + (480 + 450 + 1200) + 240
    urgent = urgency(netlist, slots, slow_path=0.04).round(3)
    shares = dict(zip(netlist.wires["driver"], urgent, strict=True))
    assert shares == {0: 0, 1: 1, 2: 0, 3: 1}


def test_cells_that_cannot_share_tiles_may_find_no_room():
    reader = Reader({str(at): cell("FF", {"LSR": at}, {}) for at in range(5)})
    tiny = replace(DIES["25F"], last_column=3, last_row=3)
    assert scatter(reader.netlist(), reader.shapes, [0] * 5, tiny, Random(1)) is None


@pytest.mark.parametrize("cores", range(1, 8))
def test_the_cores_share_the_die_evenly(cores):
    tiles = np.flatnonzero(DIES["85F"].tiles() == LOGIC).tolist()
    shares = regions(tiles, cores)
    assert sorted(tile for share in shares for tile in share) == tiles
    assert {len(share) - len(tiles) // cores for share in shares} <= {0, 1}
    widths = [np.ptp(np.array(share) % COLUMNS) for share in shares]
    assert max(widths) <= 2 + 2 * COLUMNS // cores


@pytest.mark.parametrize(
    ("size", "counts"),
    [("25F", (24288, 56, 28)), ("45F", (43848, 108, 72)), ("85F", (83640, 208, 156))],
)
def test_a_die_offers_what_nextpnr_counts(size, counts):
    logic, *blocks = ((DIES[size].tiles() == kind).sum() for kind in (LOGIC, RAM, MULTIPLIER))
    assert (8 * logic, *blocks) == counts


def test_an_ice40_is_left_to_nextpnr():
    assert die_of(find_board("ice40-hx8k")) is None
    assert die_of(find_board("ecpix5-85f")) == die_of(find_board("ulx3s-85f")) == DIES["85F"]


def real_design():
    m, given, taken = Module(), Signal(name="given"), Signal(name="taken")
    bits, total, product = Signal(64), Signal(24), Signal(32)
    m.d.sync += [bits.eq(Cat(given, bits)), product.eq(bits[:16] * bits[16:32])]
    with m.If(bits[40]):
        m.d.sync += total.eq(total + bits[8:32])
    words = []
    for ram in block_ram(12, 512), logic_ram(8, 16):
        m.submodules += ram
        write, read = ram.write_port(), ram.read_port()
        m.d.comb += [write.addr.eq(bits), write.data.eq(total), write.en.eq(bits[50])]
        m.d.comb += read.addr.eq(bits[30:])
        words.append(read.data)
    m.d.sync += taken.eq(Cat(product, total, *words).xor())
    return rtlil.convert(m, "top", ports=[given, taken])


def settings(config):
    """Of each tile in a bitstream's text, all but the routing and the plain LUTs' contents."""
    found = set()
    for name, body in re.findall(r"^\.tile(?:_group)? (.*)\n((?:.+\n)*)", config, re.M):
        for line in body.splitlines():
            fixed = re.match(r"word: (SLICE.)\.K", line)
            if not re.match(r"arc:|enum: LSR", line) and (
                not fixed or f"{fixed[1]}.MODE DPRAM" in body
            ):
                found.add((name, re.sub(r"(SLICE.)\.[A-D](\d)MUX", r"\1.\2", line)))
    return found


def pins_used(top):
    """For each mode of LUT, its inputs, each with the pin that the router has taken for it."""
    routes = {
        at["bits"][0]: at["attributes"].get("ROUTING")
        for at in top["netnames"].values()
        if at["bits"]
    }
    pins = defaultdict(set)
    for each in top["cells"].values():
        if site := re.fullmatch(r"(.*)/SLICE(.)\.K(.)", each["attributes"]["NEXTPNR_BEL"]):
            lut = 2 * "ABCD".index(site[2]) + int(site[3])
            for port in "ABCD":
                for net in each["connections"].get(port, []):
                    pin = re.search(rf"{site[1]}/{port}{lut}_SLICE;[^;]*_(.).->", routes[net])[1]
                    pins[each["parameters"].get("MODE")].add(port + pin)
    return pins


@pytest.mark.long
@pytest.mark.parametrize("size", ["25F", "45F", "85F"])
def test_nextpnr_takes_the_sites_and_sets_the_cells_as_it_would_by_itself(size, tmp_path):
    def nextpnr(options, *more):
        options = " ".join([f"--{size[:2]}k --package CABGA381", options, *more])
        find_tool("nextpnr-ecp5").run(*options.split(), folder=tmp_path, log=tmp_path / "log")

    def read(name):
        return json.loads((tmp_path / name).read_text())

    (tmp_path / "top.il").write_text(real_design())
    synthesise(ECP5, tmp_path)
    nextpnr("--json top.json --pack-only --write packed.json")
    anneal.place(tmp_path / "packed.json", tmp_path / "ours.json", DIES[size], 1, tmp_path / "log")
    nextpnr("--json ours.json --write routed.json", *AS_PLACED)
    pins = pins_used(read("routed.json")["modules"]["top"])
    assert pins["DPRAM"] == {"AA", "BB", "CC", "DD"}
    assert pins["CCU2"] <= {"AA", "AB", "BA", "BB", "CC", "CD", "DC", "DD"} and pins["CCU2"]

    # The same file, with the sites that nextpnr itself chooses.
    nextpnr("--json top.json --write direct.json --textcfg direct")
    design, direct = read("ours.json"), read("direct.json")["modules"]["top"]["cells"]
    for name, each in design["modules"]["top"]["cells"].items():
        each["attributes"].pop("NEXTPNR_BEL", None)
        each["attributes"]["BEL"] = direct[name]["attributes"]["NEXTPNR_BEL"]
    (tmp_path / "same.json").write_text(json.dumps(design))
    nextpnr("--json same.json --textcfg same", *AS_PLACED)
    theirs, ours = (settings((tmp_path / name).read_text()) for name in ("direct", "same"))
    assert sum("CIB" in line for _, line in theirs) > 20
    assert ours == theirs


def test_a_shared_network_has_the_first_region_and_the_link_has_none():
    names = "chip.core1.a", "top_blocks.chip.network.rows", "chip.link.b", "chip.core0.network.c"
    assert owners_of(names) == [2, 0, None, 1]
    assert owners_of(["chip.core0.a", "chip.core0_network__step"]) == [0, None]
