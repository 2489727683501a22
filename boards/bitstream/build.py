"""From a design to a bitstream that meets its clock, or to an error."""

import json
import math
import re
import tempfile
import time
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path

from bellrook.boards.board import Board
from bellrook.boards.catalog import all_boards
from bellrook.boards.families import ECP5, Family
from bellrook.boards.placement.anneal import place
from bellrook.boards.placement.die import DIES, Die
from bellrook.boards.pll import MHZ
from bellrook.hdl.errors import BuildError, ChipError
from bellrook.hdl.progress import Progress, silent
from bellrook.hdl.protocol.layouts import VERSION
from bellrook.hdl.spec.techniques import SEARCH_VERSION
from bellrook.hdl.toolchain.cache import cached
from bellrook.hdl.toolchain.fingerprint import GATEWARE, digest, fingerprint
from bellrook.hdl.toolchain.tools import Tool, find_tool

from .manifest import FORMAT, MANIFEST, Entry, as_manifest, checksum
from .results import STAMP, Row, find_routed, keep, recorded_seed, usual_minutes
from .stages import Stages
from .stamp import stamp_of
from .top import Design
from .variant import Variant

SOURCES = (
    *GATEWARE,
    "bellrook.hdl.toolchain.export",
    "bellrook.hdl.toolchain.jit",
    "bellrook.boards",
)

SEEDS = (1, 2, 3, 4, 5)

HOPELESS = 0.85
"""Seeds differ by a few percent, so below this share of the clock no other is tried."""

AIM, MOST_LUTS_AIMED = 1.03, 60_000
"""The router stops once it meets its aim, so after our own placement it aims above the clock.

A larger design gets no such aim, as tearing up its routes for a mere margin would take hours.
"""

LOG, REPORT, PACKED, PLACED = "build.log", "report.json", "packed.json", "placed.json"

CLOCKS = "clocks.lpf"
HOLD_VIOLATION = "Hold/min time violation"
DERIVED = re.compile(r"Derived frequency constraint of (\S+) MHz for net (\S+)")

AS_PLACED = "--no-pack", "--placer", "sa", "--starttemp", "1e-9", "--tmg-ripup"
"""nextpnr's placer has only to check the sites. This one, cold, is the quickest at it.

If the routes then miss the clock, the last option has the slowest torn up and found again.
"""


@dataclass(frozen=True)
class Report:
    """``luts`` are logic cells as nextpnr counts them. ``build`` is what the handshake reports."""

    board: str
    cores: int
    clock_hz: int
    fmax_hz: int
    baud: int
    luts: int
    luts_available: int
    rams: int
    rams_available: int
    seed: int
    build: int
    tools: list[str]
    minutes: int = 0

    def entry(self, bitstream: Path) -> Entry:
        facts = self.board, self.build, self.cores, self.clock_hz, self.baud, self.tools
        return Entry(bitstream.name, *facts, checksum(bitstream), VERSION, SEARCH_VERSION)


@dataclass(frozen=True)
class Build:
    """``record`` is what the results file would hold of it."""

    report: Report
    bitstream: Path
    log: Path
    record: Row


def synthesise(family: Family, folder: Path, cores: int = 1) -> None:
    """Turns ``top.il`` in ``folder`` into ``top.json``."""
    (folder / "top.ys").write_text(family.script(cores))
    find_tool("yosys").run("-q", "-l", "yosys.log", "top.ys", folder=folder, log=folder / LOG)


def _is_clock(derived_mhz: float, wanted_hz: int) -> bool:
    """nextpnr rounds the clocks that it derives."""
    return abs(derived_mhz * MHZ / wanted_hz - 1) <= 0.005


def cell_counts(log: Path, cell_type: str) -> tuple[int, int]:
    """How many are used and how many there are, by nextpnr's latest table in ``log``."""
    rows = re.findall(rf"{cell_type}:\s+(\d+)/\s*(\d+)", log.read_text(errors="replace"))
    if not rows:
        raise BuildError(f"nextpnr gave no count of {cell_type}; see {log}")
    return int(rows[-1][0]), int(rows[-1][1])


def breaks_hold(log: Path) -> bool:
    """Whether the latest run in ``log`` left a path too quick for its register.

    ``--timing-allow-fail`` makes that a mere warning, and nextpnr's report leaves it out.
    """
    latest_run = log.read_text(errors="replace").rpartition("\n$ ")[2]
    return HOLD_VIOLATION in latest_run


def die_of(board: Board) -> Die | None:
    """None if the part is left to nextpnr's own placer."""
    return DIES.get(board.platform.device[-3:]) if board.family == ECP5 else None


def _check_multipliers(design: Design) -> None:
    """The network's are known without synthesis, which takes minutes."""
    preset, die = design.preset, die_of(design.board)
    needed = preset.has_network * preset.network_units * preset.shape.lanes // 2
    if die and needed > die.multipliers:
        raise ChipError(
            f"with {preset.neurons} neurons the design needs {needed} multipliers, but "
            f"{design.board.name} has {die.multipliers}; ask for fewer --neurons or --cores"
        )


def _netlist_options(board: Board) -> tuple[str, ...]:
    return "--json", "top.json", *board.family.pins


def _routing_options(family: Family) -> tuple[str, ...]:
    return "--timing-allow-fail", "--report", "timing.json", *family.routed


class _Builder:
    def __init__(
        self, design: Design, tools: list[Tool], build: int, seeds: list[int], progress: Progress
    ) -> None:
        self._design, self._tools, self._build, self._progress = design, tools, build, progress
        self._board, self._family = design.board, design.board.family
        self._seeds = seeds

    def __call__(self, folder: Path) -> None:
        self._folder, self._log = folder, folder / LOG
        design, (_, _, packer), started_s = self._design, self._tools, time.monotonic()
        minutes = usual_minutes(self._board.name, design.preset.cores)
        self._stage = Stages(self._board.name, self._log, minutes, self._progress).at
        with self._stage("1/4: describing the chip"):
            for name, text in design.files(self._build).items():
                (folder / name).write_text(text)
        with self._stage("2/4: synthesis"):
            synthesise(self._family, folder, design.preset.cores)
            sizes = self._fit()
        is_aimed = die_of(self._board) and sizes["luts"] <= MOST_LUTS_AIMED
        self._aim = AIM if is_aimed else 1.0
        seed, fmax_hz = self._meet_timing()

        # A packer that is killed leaves a part of its file, so that gets its name last.
        with self._stage("4/4: packing"):
            self._run(packer, *self._family.packer[1:], self._family.routed[1], "draft")
        report = Report(
            board=self._board.name,
            cores=self._design.preset.cores,
            clock_hz=self._design.pll.output_hz,
            fmax_hz=fmax_hz,
            baud=self._design.baud,
            seed=seed,
            build=self._build,
            tools=[tool.version for tool in self._tools[:2]],
            minutes=math.ceil((time.monotonic() - started_s) / 60),
            **sizes,
        )
        (folder / REPORT).write_text(json.dumps(asdict(report)))
        bitstream = (folder / "draft").rename(folder / f"bellrook{self._family.suffix}")
        (folder / MANIFEST).write_text(as_manifest([report.entry(bitstream)]))

    def _run(self, tool: Tool, *arguments: str) -> None:
        tool.run(*arguments, folder=self._folder, log=self._log)

    def _route(self, *arguments: str) -> None:
        self._run(self._tools[1], *self._board.device, *arguments)

    def _fit(self) -> dict[str, int]:
        self._route(*_netlist_options(self._board), "--pack-only", "--write", PACKED)
        luts, luts_available = cell_counts(self._log, self._family.cells)
        rams, rams_available = cell_counts(self._log, self._family.rams)
        luts_available = self._board.luts or luts_available
        rams_available = self._board.rams or rams_available
        if luts > luts_available or rams > rams_available:
            raise BuildError(
                f"placement is impossible: the design needs {luts} logic cells and {rams} block "
                f"RAMs, but {self._board.name} has {luts_available} and {rams_available}; "
                "ask for fewer --cores or --neurons, or give the board a smaller preset"
            )
        return {
            "luts": luts,
            "luts_available": luts_available,
            "rams": rams,
            "rams_available": rams_available,
        }

    def _place(self, seed: int) -> tuple[str, ...]:
        """Returns the options with which nextpnr goes on from there."""
        if not (die := die_of(self._board)):
            return *_netlist_options(self._board), *self._family.placing
        place(self._folder / PACKED, self._folder / PLACED, die, seed, self._log)
        # nextpnr derives the clocks as it packs, and does not write them down.
        freq, others = [], []
        for mhz, net in DERIVED.findall(self._log.read_text(errors="replace")):
            if any(_is_clock(float(mhz), hz) for hz in self._design.transport.clocks_hz):
                others.append(f'FREQUENCY NET "$glbnet${net}" {mhz} MHZ;\n')
            elif _is_clock(float(mhz), self._design.pll.output_hz):
                freq = [f"--freq={self._aim * float(mhz):.2f}"]
        options = "--json", PLACED, *AS_PLACED, *freq
        if not others:
            return options
        (self._folder / CLOCKS).write_text("".join(others))
        return *options, "--lpf", CLOCKS, "--lpf-allow-unconstrained"

    def _meet_timing(self) -> tuple[int, int]:
        """The first seed that meets setup and hold times, and the clock that it could reach."""
        clock_hz, best_hz = self._design.pll.output_hz, 0
        for seed in self._seeds:
            so_far = f" (best so far {best_hz / MHZ:.1f} MHz)" if best_hz else ""
            stage = f"3/4: place and route for {clock_hz / MHZ:.2f} MHz, seed {seed}{so_far}"
            with self._stage(stage):
                options = *self._place(seed), "--seed", str(seed), *_routing_options(self._family)
                self._route(*options)
            fmax_hz = self._routed_hz()
            if fmax_hz >= clock_hz and not breaks_hold(self._log):
                return seed, fmax_hz
            # nextpnr's output is a bitstream in all but name.
            (self._folder / self._family.routed[1]).unlink()
            best_hz = max(best_hz, fmax_hz)
            if best_hz < HOPELESS * clock_hz:
                break
        if best_hz >= clock_hz:
            raise BuildError(
                "place and route left a hold violation, which no lower clock would mend; try "
                f"another version of nextpnr, and please report this with {self._log}"
            )
        raise BuildError(
            f"place and route missed timing: it reached {best_hz / MHZ:.1f} MHz, not "
            f"{clock_hz / MHZ:.1f}; ask for a lower --clock, or see {self._log}"
        )

    def _routed_hz(self) -> int:
        """nextpnr works each clock out from the PLL's settings, which also checks them."""
        clocks = json.loads((self._folder / "timing.json").read_text())["fmax"].values()
        clock_hz = self._design.pll.output_hz

        def reached(wanted_hz: int) -> list[float]:
            aim_hz = round(self._aim * clock_hz) if wanted_hz == clock_hz else wanted_hz
            alike = (at for at in clocks if _is_clock(at["constraint"], aim_hz))
            return [at["achieved"] * MHZ for at in alike]

        found = {hz: reached(hz) for hz in (clock_hz, *self._design.transport.clocks_hz)}
        if not all(found.values()) or sum(map(len, found.values())) != len(clocks):
            wanted = " and ".join(f"a clock of {hz / MHZ:.2f} MHz" for hz in found)
            raise BuildError(
                f"nextpnr did not derive {wanted} from the PLLs, so "
                f"its timing cannot be trusted; please report this with {self._log}"
            )
        # A transport's clock that is missed counts as the chip's, missed by as much.
        share = min(min(each) / hz for hz, each in found.items())
        return int(min(found[clock_hz]) if share >= 1 else share * clock_hz)


def netlist_digest(design: Design, progress: Progress = silent) -> str:
    """Of the netlist, with build number 0, and the pin constraints.

    Describing the chip is slow, so the answer is kept for as long as the sources stay the same.
    Those of a user's own board are not known.
    """
    if design.board.name not in all_boards():
        return digest(design.files(0))

    def describe(folder: Path) -> None:
        progress(f"{design.board.name}: seeing whether this design has been built")
        (folder / "digest").write_text(digest(design.files(0)))

    sources = fingerprint(SOURCES, design, metadata.version("amaranth-boards"))
    folder = cached(f"netlist-{design.board.name}-{sources}", describe, progress)
    return (folder / "digest").read_text()


def _try_device(board: Board, router: Tool) -> None:
    """With no design, nextpnr only checks its arguments."""
    with tempfile.TemporaryDirectory(prefix="bellrook-") as scratch:
        log = Path(scratch, LOG)
        try:
            router.run(*board.device, folder=log.parent, log=log)
        except BuildError:
            said = log.read_text(errors="replace").splitlines()[1:]
            raise ChipError(
                f"{router.name} refuses the device of {board.name} ({' '.join(said)[:200]}); "
                "mend those arguments, as its --help lists them"
            ) from None


def _stamp(variant: Variant, progress: Progress) -> object:
    if (known := find_routed(variant)) and known.is_current:
        return known.row[STAMP]
    progress(f"{variant.design.board.name}: listing the design's components")
    return stamp_of(variant)


def build(variant: Variant, progress: Progress = silent, most_seeds: int | None = None) -> Build:
    """Builds the design, unless the cache holds what the same tools made of the same input.

    Its figures are kept too, for ``bench`` and for the board's model.
    """
    design = variant.design
    board, family = design.board, design.board.family
    _check_multipliers(design)
    tools = [find_tool(name) for name in ("yosys", family.router, family.packer[0])]
    yosys, router, packer = tools
    if board.name not in all_boards():
        _try_device(board, router)
    stamp = _stamp(variant, progress)  # Now, as the source may be edited during a long build.
    # The build number is a constant in the netlist, so it must be the same on every machine for a
    # recorded seed to hold. The packer changes no placement, and its version is a file's date.
    routed = digest(
        netlist_digest(design, progress),
        (yosys.version, family.script(design.preset.cores)),
        (router.version, board.device, family.placing, _routing_options(family)),
    )
    own_tools = "bellrook.boards.placement", "bellrook.hdl.toolchain.jit"
    limits = board.luts, board.rams, HOLD_VIOLATION
    key = fingerprint(own_tools, routed, AS_PLACED, limits, FORMAT, packer.version, family.packer)
    bitstream = f"bellrook{family.suffix}"
    seeds = list(dict.fromkeys([recorded_seed(board.name) or SEEDS[0], *SEEDS]))
    builder = _Builder(design, tools, int(routed[:8], 16), seeds[:most_seeds], progress)
    folder = cached(
        f"{board.name}-{key}", builder, progress, products=(bitstream, REPORT, MANIFEST)
    )
    report = Report(**json.loads((folder / REPORT).read_text()))
    figures = {key: at for key, at in asdict(report).items() if key not in ("board", "build")}
    keep(variant, record := figures | {STAMP: stamp})
    return Build(report, folder / bitstream, folder / LOG, record)
