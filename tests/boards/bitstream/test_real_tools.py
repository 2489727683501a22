"""Tiny designs through Yosys, nextpnr and the packers, for which test_build.py has stand-ins."""

import json
import os
import re
from dataclasses import replace

import pytest

from bellrook.boards.bitstream import build as building
from bellrook.boards.bitstream.variant import Variant
from bellrook.boards.bootloader import HEAD_BYTES, may_overwrite
from bellrook.boards.catalog import all_boards, find_board
from bellrook.hdl.errors import BuildError, ChipError
from bellrook.hdl.toolchain.tools import find_tool

SKEWED = """
module top(input clk, d, output reg q);
    wire [12:0] late;
    assign late[0] = clk;
    for (genvar i = 0; i < 12; i++)
        (* keep *) SB_LUT4 #(.LUT_INIT(2)) delay(late[i + 1], late[i], 1'b0, 1'b0, 1'b0);
    reg first;
    always @(posedge late[STAGES]) first <= first ^ d;
    always @(posedge clk) q <= q ^ first;
endmodule
"""


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    monkeypatch.setenv("BELLROOK_CACHE", str(tmp_path / "cache"))
    try:
        find_tool("nextpnr-ice40")
    except ChipError as error:
        if not os.environ.get("CI"):
            pytest.skip(str(error))


def test_a_uart_at_115200_baud_is_built_and_packed(echo):
    build = building.build(Variant("ice40-hx8k", baud=115_200))
    report = build.report
    assert (report.baud, report.rams, report.rams_available) == (115_200, 1, 32)
    assert 50 < report.luts < report.luts_available == 7680
    assert report.fmax_hz > report.clock_hz
    assert may_overwrite(build.bitstream.read_bytes()[:HEAD_BYTES])


@pytest.mark.parametrize("stages", [0, 12])
def test_a_hold_violation_is_seen_though_nextpnr_succeeds(tmp_path, stages):
    log = tmp_path / "log"
    (tmp_path / "top.v").write_text(SKEWED.replace("STAGES", str(stages)))
    script = "read_verilog -sv top.v; synth_ice40 -json top.json"
    find_tool("yosys").run("-q", "-p", script, folder=tmp_path, log=log)
    options = "--hx8k --package ct256 --json top.json --timing-allow-fail --no-promote-globals"
    find_tool("nextpnr-ice40").run(*options.split(), folder=tmp_path, log=log)
    assert building.breaks_hold(log) == (stages > 0)


def test_nextpnr_refuses_a_package_that_it_does_not_know(monkeypatch):
    board = replace(find_board("ice40-hx8k"), long_name="mine", device=("--hx8k", "--package", "x"))
    monkeypatch.setitem(all_boards(), "file", board)  # It is not listed under its own name.
    with pytest.raises(ChipError, match=r"refuses the device of mine \(.*package") as refusal:
        building.build(Variant("file"))
    assert not isinstance(refusal.value, BuildError)


@pytest.mark.long
@pytest.mark.parametrize("name", ["colorlight-5a-75b", "icesugar-pro"])
def test_a_late_sdram_s_data_are_taken_in_the_pads_on_the_falling_edge(echo, name):
    build = building.build(Variant(name, baud=115_200))
    settings = build.bitstream.with_name("top.config").read_text()
    assert len(re.findall(r"IOLOGIC.\.CLKIMUX INV", settings)) >= 16
    assert not re.search(r"IOLOGIC.\.CLKOMUX INV", settings)
    assert may_overwrite(build.bitstream.read_bytes()[:HEAD_BYTES])


@pytest.mark.long
def test_the_link_s_clock_is_constrained_too_and_its_queues_take_no_block_ram(echo):
    build = building.build(Variant("icepi-zero", clock=55))
    assert (build.report.baud, build.report.rams) == (3_000_000, 1)  # The echo has that one.
    clocks = json.loads(build.bitstream.with_name("timing.json").read_text())["fmax"].values()
    assert {round(at["constraint"]) for at in clocks} == {15, round(55 * building.AIM)}
