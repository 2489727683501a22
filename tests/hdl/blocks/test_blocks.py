"""The blocks as users get them: written by ``bellrook verilog``, linted and simulated."""

import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.boards.catalog import all_boards
from bellrook.hdl.blocks import EvaluatorBlock, block_verilog
from bellrook.hdl.toolchain.export import to_rtlil
from bellrook.hdl.toolchain.fingerprint import digest
from bellrook.hdl.toolchain.tools import find_tool
from commands import bellrook
from simulate import ROOT, example_with, run_bench, verilators

pytestmark = pytest.mark.xdist_group("blocks")

FLAGS = {
    "movegen": ("--block", "movegen"),
    "network": ("--block", "evaluator"),
    "default": ("--block", "evaluator", "--evaluator", "classic"),
}
BLOCKS = "movegen", "network", pytest.param("default", marks=pytest.mark.long)


def top_of(block):
    return f"bellrook_{FLAGS[block][1]}"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks")

    def write(block):
        if not (path := folder / f"{block}.v").exists():
            report = bellrook("verilog", *FLAGS[block], "--output", path, "--json").json
            assert report["module"] == top_of(block)
        return path

    return write


def test_the_generator_is_small_and_has_one_cell(written):
    text = written("movegen").read_text()
    assert len(text) < 500_000
    assert len(re.findall(r"^module bellrook_movegen_cell", text, re.M)) == 1
    assert len(re.findall(r"^ +bellrook_movegen_cell [a-h][1-8] ", text, re.M)) == 64


@pytest.mark.parametrize(("block", "other"), [("movegen", "score"), ("network", "move|in_check")])
def test_the_ports_are_those_of_the_manual(written, block, other):
    top = (
        written(block)
        .read_text()
        .partition(f"module {top_of(block)}(")[2]
        .partition("endmodule")[0]
    )
    found = re.findall(r"^ +(in|out)put (?:signed )?(?:\[(\d+):0\] )?(\w+);", top, re.M)
    row = rf"^\| `(?!{other})(\w+)` \| (in|out) \| (\d+) "
    listed = re.findall(row, (ROOT / "docs/blocks.md").read_text(), re.M)
    ports = {(name, way, str(int(high or 0) + 1)) for way, high, name in found}
    assert {at for at in ports if not at[0].startswith("after_")} == set(listed)


def lint(path):
    """Versions differ in what they warn of, so CI has Debian's old Verilator beside a new one."""
    if not (verilators() or os.environ.get("CI")):
        pytest.skip("there is no Verilator")
    assert verilators()
    assert "lint_off" not in path.read_text()
    for program in verilators():
        run = subprocess.run([program, "--lint-only", path], capture_output=True, text=True)
        assert (run.returncode, run.stderr) == (0, ""), program


@pytest.mark.parametrize("block", FLAGS)
def test_verilator_s_lint_finds_nothing_in_a_block(written, block):
    lint(written(block))


def test_a_zero_that_amaranth_gives_no_bits_is_exported_as_a_zero():
    class AtLeastZero(wiring.Component):
        value: In(3)
        result: Out(1)

        def elaborate(self, platform):
            m = Module()
            m.d.comb += self.result.eq(self.value >= 0)
            return m

    assert re.search(r">= 3'h0;", block_verilog(AtLeastZero(), "top"))


def other_exports():
    """The flags for each different chip, and for the smaller presets' blocks."""
    boards = all_boards().items()
    chips = {replace(board.preset.self_contained(), name="any"): name for name, board in boards}
    yield from ("--preset default", "--evaluator classic")
    yield from (f"--preset {name}" for name in chips.values())
    yield from ("--bus wishbone", "--bus wishbone --evaluator classic")
    yield from (f"--bus wishbone --preset {name}" for name in ("ice40-hx8k", "icebreaker"))
    yield from (f"--block evaluator --preset {name}" for name in ("ulx3s-12f", "ice40-hx8k"))
    yield from ("--block evaluator --weights shannon", "--block movegen --preset ice40-hx8k")


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param(flags, marks=[] if flags == "--preset default" else pytest.mark.long)
        for flags in other_exports()
    ],
)
def test_verilator_s_lint_finds_nothing_in_any_other_export(flags, tmp_path):
    assert bellrook("verilog", *flags.split(), "--output", tmp_path / "top.v").status == 0
    lint(tmp_path / "top.v")


def test_yosys_can_map_the_memories_of_a_network_that_is_never_written(tmp_path):
    """From Amaranth, as the exported Verilog asks for no style of memory."""
    block = EvaluatorBlock(preset=all_boards()["ulx3s-25f"].preset)
    (tmp_path / "top.il").write_text(to_rtlil(block, "top"))
    script = "read_rtlil top.il; synth_ecp5 -top top -run :map_ffram; stat"
    find_tool("yosys").run("-p", script, folder=tmp_path, log=tmp_path / "log")
    assert re.search(r"\d+ +DP16KD", (tmp_path / "log").read_text())


@pytest.mark.long
@pytest.mark.parametrize("block", FLAGS)
def test_it_equals_the_reference(written, block, tmp_path):
    sources, settings = lambda _: [written(block)], {"positions": 400}
    run_bench(
        "blocks", f"{block}-block", sources, tmp_path, top=top_of(block), block=block, **settings
    )


@pytest.mark.parametrize("block", BLOCKS)
def test_it_runs_in_icarus_as_the_testbench_s_page_says(written, block, icarus, tmp_path):
    example = example_with("check_move_generator")
    example = example.replace('"movegen.v"', repr(str(written(block)))).replace("(100)", "(3)")
    if block != "movegen":
        example = example.replace("check_move_generator", "check_evaluator")
        example = example.replace("(3)", f"(2), {block!r}").replace(
            "bellrook_movegen", top_of(block)
        )
    (tmp_path / "mine.py").write_text(example)
    subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, check=True)


def test_the_example_counts_leaves(tmp_path):
    def sources(folder):
        subprocess.run([sys.executable, ROOT / "examples/perft.py"], cwd=folder, check=True)
        return [folder / "perft.v"]

    design = f"perft-{digest((ROOT / 'examples/perft.py').read_text())}"
    run_bench("blocks", design, sources, tmp_path, top="perft", block="perft", positions=0)


def test_a_wrong_block_or_needless_weights_are_refused(tmp_path):
    output = "--output", tmp_path / "block.v"
    bellrook("verilog", "--block", "arbiter", *output).refused("'arbiter'", "movegen")
    bellrook("verilog", *FLAGS["movegen"], "--weights", "shannon", *output).refused("--weights")
    assert list(tmp_path.iterdir()) == []
