"""Clocks, and the build's decisions. The quick tests stand scripts in for the tools."""

import hashlib
import json
import re
import runpy
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from bellrook.boards.bitstream import results, stamp
from bellrook.boards.bitstream.top import Design
from bellrook.boards.bitstream.variant import Variant
from bellrook.boards.catalog import all_boards, find_board
from bellrook.boards.families import CORE
from bellrook.boards.pll import Ecp5Pll, Ice40Pll
from bellrook.boards.transport.baud import choose_baud
from bellrook.hdl.errors import ChipError
from commands import bellrook, script

ROUTER = """
[ "$1" = --version ] && echo 'nextpnr-ice40 (Version nextpnr-0.11)' && exit
echo "Info: ICESTORM_LC: $CELLS/ 7680"; echo "Info: ICESTORM_RAM: 30/ 32"
case "$*" in *--pack-only*) exit;; esac
seed=$(echo "$*" | sed 's/.*--seed \\([0-9]*\\).*/\\1/')
echo "seed $seed" > top.asc
[ -n "$KILL_ROUTER" ] && kill -9 $$
case ",$HOLD_BROKEN," in *,$seed,*) echo "Warning: Hold/min time violation for clock 'clk':";; esac
reached=$(echo $REACHED | cut -d, -f$seed)
echo '{"fmax": {"clk": {"achieved": '$reached', "constraint": '$DERIVED'}}}' > timing.json
"""


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """Returns the cache, which has a space in its name and lies under the temporary folder."""
    for name, body in {
        "YOSYS": "echo 'Yosys 0.70'",
        "NEXTPNR_ICE40": ROUTER,
        "ICEPACK": 'cp "$1" "$2"; [ -z "$KILL_PACKER" ] || kill -9 $$',
    }.items():
        monkeypatch.setenv(name, str(script(tmp_path / name, body)))
    cache = tmp_path / "my builds"
    for name, value in {
        "BELLROOK_CACHE": cache,
        "CELLS": 7000,
        "DERIVED": 36,
        "REACHED": 40,
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(Design, "files", lambda self, build: {"top.il": f"{self} {build}"})
    monkeypatch.setattr(stamp, "components_of", lambda design: set())
    monkeypatch.setattr(results, "_recorded", dict)
    monkeypatch.setitem(all_boards(), "ice40-hx8k", replace(find_board("ice40-hx8k"), clock_mhz=36))
    return cache


def build(*options):
    return bellrook("build", "--board", "ice40-hx8k", "--json", *options)


def bitstreams(cache):
    return [*cache.rglob("*.bin"), *cache.rglob("*.bit")]


def test_other_seeds_are_tried_and_the_result_is_cached(tools, monkeypatch):
    monkeypatch.setenv("REACHED", "35.9,34,36.5,50,50")
    first = build()
    assert Path(first.json["bitstream"]).read_text() == "seed 3\n"
    assert (first.json["clock_hz"], first.json["fmax_hz"]) == (36_000_000, 36_500_000)
    assert (first.json["luts"], first.json["luts_available"], first.json["cores"]) == (
        7000,
        7680,
        1,
    )
    assert all(f"{stage}/4" in first.err for stage in (1, 2, 3, 4))
    assert Path(first.json["log"]).read_text().count("--seed") == 3
    again = build()
    assert (again.json, again.err) == (first.json, "")
    assert build("--cores", 2).json["bitstream"] != first.json["bitstream"]


@pytest.mark.parametrize("victim", ["bellrook.bin", "report.json", "digest", "record.json"])
def test_a_damaged_product_is_built_again(tools, victim):
    first = build().json
    [path] = tools.rglob(victim)
    sound = path.read_bytes()
    path.write_bytes(sound[:3])
    again = build()
    assert (again.json, path.read_bytes()) == (first, sound)
    assert f"{path} is damaged" in again.err


def test_a_build_keeps_its_figures_under_every_name_of_its_design(tools):
    with pytest.raises(
        ChipError, match=r"run `bellrook build --board ice40-hx8k --cores 2` first$"
    ):
        results.routed(Variant("ice40-hx8k", cores=2))
    built = build("--cores", 2).json
    for name in "ice40-hx8k,cores=2", "ice40-hx8k,clock=36,evaluator=classic,cores=2":
        found = results.routed(Variant.named(name))
        assert (found.row["fmax_hz"], found.is_current) == (built["fmax_hz"], True)
    with pytest.raises(ChipError, match=r"name one that has been: ice40-hx8k,cores=2$"):
        results.routed(Variant("ice40-hx8k", cores=2, baud=115_200))


def test_a_build_that_fails_keeps_no_figures(tools, monkeypatch):
    monkeypatch.setenv("REACHED", "20")
    build().refused("missed timing", status=1)
    assert results.find_routed(Variant("ice40-hx8k")) is None


def test_recording_a_board_again_stamps_it_and_routes_nothing(tools, monkeypatch, pytestconfig):
    build()
    for record in tools.glob(f"{results.KEPT}*/"):
        shutil.rmtree(record)
    monkeypatch.setenv("KILL_ROUTER", "1")
    row = runpy.run_path(pytestconfig.rootpath / "scripts/build_boards.py")["record"]("ice40-hx8k")
    for recorded, is_old in (row, False), (row | {"gateware": None}, True):
        monkeypatch.setattr(results, "_recorded", {"ice40-hx8k": recorded}.copy)
        rows = {at["name"]: at for at in bellrook("boards", "--json").json["boards"]}
        assert rows["ice40-hx8k"]["out_of_date"] == is_old
        assert ("ice40-hx8k *" in bellrook("boards").out) == is_old
        assert results.routed(Variant("ice40-hx8k")).is_current, "this machine's build is today's"


def test_a_release_has_each_bitstream_with_its_facts(tools, tmp_path, pytestconfig, monkeypatch):
    built = build().json
    script = runpy.run_path(pytestconfig.rootpath / "scripts/release.py")
    for arguments in ["one", "ice40-hx8k"], ["all", "--join", "one"]:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["release.py", *arguments])
        script["main"]()
    with pytest.raises(ChipError, match="--force"):
        script["main"]()
    [entry] = json.loads((tmp_path / "all/manifest.json").read_text())["bitstreams"]
    content = (tmp_path / "all" / entry["file"]).read_bytes()
    assert content == Path(built["bitstream"]).read_bytes()
    assert entry["sha256"] == hashlib.sha256(content).hexdigest()
    assert all(entry[key] == built[key] for key in ("board", "build", "tools", "baud"))


def test_a_release_pins_the_recorded_tools_and_has_time_for_its_seeds(
    pytestconfig, monkeypatch, capsys
):
    root, rows = pytestconfig.rootpath, results.board_rows()
    pinned = (root / ".github/release-tools.txt").read_text().splitlines()
    for row in rows:
        monkeypatch.setattr(sys, "argv", ["recorded_tools.py", row["name"]])
        runpy.run_path(root / ".github/recorded_tools.py")
        pins = {*pinned, *capsys.readouterr().out.split()}
        for name, version in map(str.split, row["tools"]):
            assert [pin for pin in pins if pin.startswith(f"{name}==")] == [f"{name}=={version}"]
    workflow = (root / ".github/workflows/release.yml").read_text()
    assert 'recorded_tools.py ${{ matrix.board }} >>"$PIP_CONSTRAINT"' in workflow
    allowed = re.search(r"(?s)  build:.*?timeout-minutes: (\d+)", workflow)[1]
    seeds = runpy.run_path(root / "scripts/release.py")["MOST_SEEDS"]
    assert seeds * max(row["minutes"] for row in rows) < int(allowed)


def test_a_build_may_choose_its_baud_rate(tools):
    usual, slower = build().json, build("--baud", 3_000_000).json
    assert (usual["baud"], slower["baud"]) == (6_000_000, 3_000_000)
    assert usual["build"] != slower["build"]
    assert build("--baud", 115_200).json["baud"] == 115_200


@pytest.mark.parametrize("name", [name for name, at in all_boards().items() if not at.has_usb])
def test_every_uart_can_run_at_115200_baud(name):
    assert Design.choose(find_board(name), baud=115_200).baud == 115_200


def test_a_hold_violation_fails_its_seed(tools, monkeypatch):
    monkeypatch.setenv("HOLD_BROKEN", "1,2,3,4,5")
    build().refused("hold violation", "build.log", status=1)
    assert bitstreams(tools) == [*tools.rglob("*.asc")] == []
    monkeypatch.setenv("HOLD_BROKEN", "1,2")
    assert build().json["seed"] == 3


def test_a_build_that_misses_timing_yields_no_bitstream(tools, monkeypatch):
    monkeypatch.setenv("REACHED", "34,35.9,33,35,34")
    run = build()
    run.refused("place and route", "reached 35.9 MHz", "--clock", status=1)
    assert "seed 5" in run.err
    assert bitstreams(tools) == [*tools.rglob("*.asc")] == []


def test_a_hopeless_clock_fails_at_the_first_seed_and_spares_the_good_build(tools, monkeypatch):
    good = Path(build().json["bitstream"])
    monkeypatch.setenv("DERIVED", "270")
    run = build("--clock", 300)
    run.refused("place and route", "reached 40.0 MHz", status=1)
    assert "seed 2" not in run.err
    assert bitstreams(tools) == [good]


@pytest.mark.parametrize(("victim", "name"), [("ROUTER", "nextpnr-ice40"), ("PACKER", "icepack")])
def test_a_tool_killed_part_way_leaves_no_bitstream(tools, monkeypatch, victim, name):
    monkeypatch.setenv(f"KILL_{victim}", "1")
    build().refused(name, "stopped part-way", "build.log", status=1)
    assert bitstreams(tools) == []
    monkeypatch.delenv(f"KILL_{victim}")
    assert Path(build().json["bitstream"]).exists()


def test_timing_is_not_trusted_against_another_clock(tools, monkeypatch):
    monkeypatch.setenv("DERIVED", "12")
    build().refused("did not derive", status=1)


def test_the_recorded_seed_is_tried_first_and_only_once(tools, monkeypatch):
    monkeypatch.setattr(results, "_recorded", lambda: {"ice40-hx8k": {"seed": 4}})
    monkeypatch.setenv("REACHED", "35,35,35,35,40")
    log = Path(build().json["log"]).read_text()
    assert re.findall(r"--seed (\d)", log) == list("41235")


def test_a_design_must_fit_what_nextpnr_offers(tools, monkeypatch):
    monkeypatch.setenv("CELLS", "7681")
    build().refused("needs 7681 logic cells", "has 7680", status=1)


@pytest.mark.parametrize(("luts", "rams"), [(6999, 30), (7000, 29)])
def test_a_design_must_fit_the_makers_rating(tools, monkeypatch, luts, rams):
    assert build().status == 0
    rated = replace(find_board("ice40-hx8k"), luts=luts, rams=rams)
    monkeypatch.setitem(all_boards(), "ice40-hx8k", rated)
    build().refused("needs 7000 logic cells and 30", f"has {luts} and {rams}", status=1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--board", "ulx4s"], ["no board", "ulx3s-85f"]),
        (["--board", "icebreaker", "--evaluator", "network"], ["no room"]),
        (["--board", "orangecrab-25f", "--baud", 3_000_000], ["no UART"]),
        (["--board", "orangecrab-25f", "--clock", 10], ["USB", "faster --clock"]),
        (["--board", "ice40-hx8k", "--clock", 5], ["cannot make 5 MHz", "16"]),
        (["--board", "ice40-hx8k", "--clock", "nan"], ["cannot make"]),
        (["--board", "ulx3s-45f", "--clock", 120], ["SDRAM", "10 to 100 MHz", "--clock"]),
        (["--board", "ice40-hx8k", "--cores", 99], ["1 to 4 cores"]),
        (["--board", "ice40-hx8k", "--baud", 9600], ["cannot make 9600 baud", "3000000", "115200"]),
        (["--board", "ulx3s-85f", "--baud", 12_000_000], ["cannot make 12000000 baud"]),
    ],
)
def test_bad_choices_are_refused(options, words):
    bellrook("build", *options).refused(*words)


@pytest.mark.parametrize(
    ("name", "cores", "asked", "kind"),
    [
        *((f"ulx3s-{size}f", None, None, "network") for size in (25, 45, 85)),
        ("ulx3s-12f", None, None, "classic"),
        ("ulx3s-85f", 5, None, "network"),
        ("ecpix5-85f", 4, None, "network"),
        ("ecpix5-85f", 5, None, "network"),
        ("ecpix5-85f", 5, "classic", "classic"),
    ],
)
def test_the_network_is_the_default_wherever_it_fits(name, cores, asked, kind):
    assert Design.choose(find_board(name), cores, evaluator=asked).preset.evaluator.kind == kind


@pytest.mark.parametrize("cores", range(1, 6))
def test_the_ecpix_s_table_is_the_largest_that_its_cores_leave_room_for(cores):
    """The counts of block RAMs are those of synthesis."""
    preset = Design.choose(find_board("ecpix5-85f"), cores).preset
    link, unit = 2, {32: 24, 128: 93}[preset.neurons]
    core = {4: 16, 5: 16}.get(cores, 25) + 2 ** (preset.table_bits - 8)
    table = 7 * 2 ** (preset.shared_bits - 11)
    assert table <= 208 - link - preset.network_units * unit - cores * core < 2 * table


def test_plls_keep_within_their_limits():
    for wanted_mhz in range(17, 260, 13):
        ice40 = Ice40Pll.nearest(12_000_000, wanted_mhz * 1e6)
        assert 533e6 <= ice40.oscillator_hz <= 1066e6
        for pll in (ice40, Ecp5Pll.nearest(25_000_000, wanted_mhz * 1e6)):
            assert pll.detector_hz >= 10e6
            assert pll.output_hz == pytest.approx(wanted_mhz * 1e6, rel=0.02)
        assert 400e6 <= pll.oscillator_hz <= 800e6


def test_the_ice40_pll_is_set_as_icepll_sets_it():
    """``icepll -i 12 -o 36`` gives DIVR 0, DIVF 47, DIVQ 4 and FILTER_RANGE 1."""
    pll = Ice40Pll.nearest(12_000_000, 36e6)
    assert (pll.input_divider, pll.multiplier, pll.output_divider, pll.filter_range) == (
        1,
        48,
        16,
        1,
    )


def test_the_baud_rate_is_the_fastest_within_one_percent():
    assert choose_baud(36_000_000, 12_000_000) == (6_000_000, 6)
    assert choose_baud(60_500_000, 12_000_000) == (12_000_000, 5)
    assert choose_baud(50_000_000, 3_000_000) == (2_000_000, 25)
    assert Design.choose(find_board("ulx3s-85f")).baud == 3_000_000


@pytest.mark.parametrize("variant", results.recorded_variants(), ids=str)
def test_the_recorded_results_are_those_of_todays_boards(variant):
    row, design = json.loads(results.RESULTS.read_text())[str(variant)], variant.design
    planned = design.preset.cores, design.pll.output_hz, design.baud
    assert (row["cores"], row["clock_hz"], row["baud"]) == planned, "run `make boards`"
    assert row["fmax_hz"] >= row["clock_hz"]
    assert row["luts"] <= (design.board.luts or row["luts_available"])
    assert row["rams"] <= (design.board.rams or row["rams_available"])


def test_the_manual_has_the_table_of_all_boards(pytestconfig):
    rows = bellrook("boards", "--json").json["boards"]
    assert [row["name"] for row in rows] == list(all_boards())
    manual = (pytestconfig.rootpath / "docs/boards.md").read_text()
    for name, *figures in results.as_table(rows)[1:]:
        assert re.search(rf"`{name}`.*{re.escape(' | '.join(figures))}", manual), name


@pytest.mark.long
def test_the_cores_are_alike_so_that_synthesis_may_copy_the_first():
    netlist = Design.choose(find_board("ice40-hx8k"), cores=2).files(0)["top.il"]
    modules = re.findall(r"^module \\(\S+)\n(.*?)^end$", netlist, re.M | re.S)

    def core(name):
        """Amaranth numbers the nameless ports through the whole design, so that is done anew."""
        text = "".join(f"{at}\n{body}" for at, body in modules if at.startswith(name))
        numbers = {}
        text = re.sub(r"port\$\d+", lambda at: str(numbers.setdefault(at[0], len(numbers))), text)
        return text.replace(name, CORE).splitlines()

    first, second = core(f"{CORE}0"), core(f"{CORE}1")
    assert len(first) > 10_000
    assert [pair for pair in zip(first, second, strict=True) if pair[0] != pair[1]][:5] == []


@pytest.mark.long
def test_the_real_tools_fail_a_clock_of_300_in_a_folder_with_spaces(tmp_path, monkeypatch):
    monkeypatch.setenv("BELLROOK_CACHE", str(tmp_path / "my builds"))
    run = bellrook("build", "--board", "ecpix5-85f", "--clock", 300)
    run.refused("place and route missed timing: it reached", "not 300.0", status=1)
    assert bitstreams(tmp_path) == []
    [timing] = tmp_path.rglob("timing.json")
    assert [at["constraint"] > 299 for at in json.loads(timing.read_text())["fmax"].values()] == [
        True
    ]
