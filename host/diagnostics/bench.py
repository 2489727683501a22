"""The benchmark. Its parts stand alone: a core's profile, the software's speeds, and each board."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from statistics import mean
from typing import Any

from bellrook.boards.bitstream.results import Routed
from bellrook.hdl.errors import WrongAnswerError
from bellrook.hdl.presets import LARGE, Preset
from bellrook.hdl.progress import Progress
from bellrook.host.devices.connect import MOST_THREADS
from bellrook.host.engine import Engine, open_device
from bellrook.sim.link_model.line import Line

from . import bench_clock, bench_delivery
from .bench_cycles import SIGNATURE_DEPTH, Count, count_on_sim, count_on_twin
from .bench_delivery import ONE_CORE_PATIENCE, Machine, Run
from .bench_positions import POSITIONS, SAMPLE
from .bench_ratio import Ratio
from .bench_report import (
    ALL_THREADS,
    DELIVERED,
    MEASURED,
    PEAK,
    PROJECTED,
    REAL_BOARD,
    Profile,
    Row,
)

log = logging.getLogger("bellrook")

PERFT_DEPTH = 3

IDLE_SHARE = 0.8
"""Of a processor core. With less than this, the machine counts as busy."""

NOTES = {
    "sim": "the gateware, simulated",
    "twin": "the same search in software",
    **dict.fromkeys(bench_clock.RIVALS, "one thread"),
    "sim-perft": "perft, not a search",
    "python-chess-perft": "perft, making every leaf",
    "reference-perft": "perft on the plain Python reference",
}


@dataclass(frozen=True)
class Effort:
    """Boards and the twin search each of the ``positions`` for ``search_s``.

    Both gain speed as a search goes on, as the host's share shrinks. The other programs hardly do,
    and get ``brief_s``. The gateware's cycles are counted in searches of ``counted_nodes``. An
    effort without those is a sample, and takes a board's cycles from its model.
    """

    positions: Sequence[str]
    search_s: float
    brief_s: float
    counted_nodes: int | None = None

    @property
    def is_sample(self) -> bool:
        return self.counted_nodes is None


QUICK = Effort(SAMPLE, 0.5, 0.1)
FULL = Effort(POSITIONS, 3.0, 1.0, 150_000)


def _shared(preset: Preset) -> Preset:
    """So that equal chips share one count. The counted searches fill no external memory."""
    bits = LARGE.shared_bits if preset.external_memory else preset.shared_bits
    return replace(preset, name=LARGE.name, shared_bits=bits)


class Bench:
    def __init__(self, effort: Effort, progress: Progress) -> None:
        self._effort, self._progress = effort, progress
        self._count = cache(self._count_on_gateware)

    def profile(self) -> Profile:
        self._progress("searching for the signature")
        signed = count_on_sim(LARGE, self._progress, depth=SIGNATURE_DEPTH)
        twin = count_on_twin(LARGE, self._progress, depth=SIGNATURE_DEPTH)
        if twin.nodes != signed.nodes:
            raise WrongAnswerError("sim and twin do not search the same tree; please report this")
        count = signed if self._effort.is_sample else self._count(LARGE)
        states = {state: cycles / count.chip_nodes for state, cycles in count.states.most_common()}
        return Profile(signed.nodes, states, twin.evaluations / twin.chip_nodes)

    def measure(self, real: Engine | None = None) -> list[Row]:
        """The software on this machine, and a ``real`` board."""
        effort, progress = self._effort, self._progress
        threads = min(os.cpu_count() or 1, MOST_THREADS)
        with ExitStack() as stack:
            sim, twin, all_threads = (
                stack.enter_context(open_device(name, threads=count, progress=progress))
                for name, count in (("sim", 1), ("twin", 1), ("twin", threads))
            )
            runners: dict[str, bench_clock.Runner] = {
                "sim": bench_clock.InOwnTime(sim, effort.brief_s),
                "twin": (on_twin := bench_clock.InOwnTime(twin, effort.search_s)),
            }
            if real:
                runners[REAL_BOARD] = bench_clock.searcher(real, effort.search_s)
            for name, program in bench_clock.RIVALS.items():
                if runner := stack.enter_context(bench_clock.rival(program, effort.brief_s)):
                    runners[name] = runner
            laps = bench_clock.race(runners, effort.positions, progress)
            costly = {ALL_THREADS: bench_clock.searcher(all_threads, effort.search_s)}
            costly |= bench_clock.perft_runners(sim, PERFT_DEPTH)
            ends = effort.positions[0], effort.positions[-1]  # A middlegame and an endgame.
            fens = ends if effort.is_sample else effort.positions
            laps |= bench_clock.race(costly, fens, progress)
        if on_twin.share < IDLE_SHARE:
            log.warning(
                f"this machine is busy, and gave twin {on_twin.share:.0%} of a core; the speeds of "
                "twin and sim allow for that, but the other measured speeds are too low"
            )
        served = " (a simulated chip, not hardware)" * bool(real and not real.info.clock_hz)
        notes = NOTES | {REAL_BOARD: f"{real.info.preset}, on --device{served}" if real else ""}
        notes[ALL_THREADS] = f"the same with --threads {threads}"
        return [
            Row(name, MEASURED, speed, notes[name], [bench_clock.speed([lap]) for lap in each])
            for name, each in laps.items()
            if (speed := bench_clock.speed(each))
        ]

    def project(self, built: Routed) -> list[Row]:
        """A board's peak, and the speed that it delivers."""
        design, clock_hz = built.variant.design, built.row["clock_hz"]
        name, cores = design.board.name + built.variant.suffix, design.preset.cores
        line = Line(built.row["baud"], design.board.has_usb)
        self._progress(f"modelling {name}")
        machine = Machine(design.preset, clock_hz, line)
        runs = self._search(machine, self._effort.search_s)

        cycles, method = self._cycles_per_position(machine.preset, runs)
        peak = cores * clock_hz / cycles
        basis: dict[str, Any] = {
            "cores": cores,
            "clock_hz": clock_hz,
            "cycles_per_position": cycles,
        }
        formula = f"{cores} x {clock_hz / 1e6:.1f} MHz / {cycles:.1f} cycles{method}"

        speed, depth = bench_delivery.delivered(runs), mean(run.analysis.depth for run in runs)
        each = [bench_delivery.delivered([run]) for run in runs]
        details: dict[str, Any] = {"share_of_peak": speed / peak, "depth": depth}
        note = f"depth {depth:.1f} in {self._effort.search_s:g} s"
        if not self._effort.is_sample:
            note = f"{speed / peak:.0%} of peak; {note}"
        gain = self._gain_over_one_core(built, machine, runs) if cores > 1 else None
        details["time_to_depth_speed_up"] = gain and gain.mean
        details["time_to_depth_interval"] = gain and [gain.low, gain.high]
        note += f", {gain} times as soon as one core" if gain else ""
        basis["out_of_date"] = not built.is_current
        return [
            Row(name + PEAK, PROJECTED, peak, formula, details=basis),
            Row(name + DELIVERED, PROJECTED, speed, note, each, details),
        ]

    def _count_on_gateware(self, preset: Preset) -> Count:
        self._progress(f"counting cycles on the gateware, with {preset.cores} of its cores")
        return count_on_sim(preset, self._progress, nodes=self._effort.counted_nodes)

    def _search(self, machine: Machine, time_s: float, depths: Sequence[int] = ()) -> list[Run]:
        fens = self._effort.positions
        return bench_delivery.search_on(machine, fens, time_s, self._progress, depths)

    def _cycles_per_position(self, preset: Preset, runs: list[Run]) -> tuple[float, str]:
        """With all the board's cores at work, as they wait for what they share.

        Also returns what a reader must know of the method. The ``runs`` are the model's.
        """
        if preset.stepping:  # Its model is the gateware itself.
            return bench_delivery.cycles_per_position(runs), ""
        if self._effort.is_sample:
            return bench_delivery.cycles_per_position(runs), ", modelled"
        return self._count(_shared(preset)).cycles_per_position, ""

    def _gain_over_one_core(self, built: Routed, machine: Machine, runs: list[Run]) -> Ratio | None:
        """Times to a depth vary so widely that a sample cannot tell a gain from a loss."""
        if self._effort.is_sample:
            return None
        self._progress(f"modelling {built.variant} with one core")
        # As `--cores 1` builds it: with all the room for its table.
        alone = replace(machine, preset=replace(built.variant, cores=1).design.preset)
        depths = [run.analysis.depth for run in runs]
        one_core = self._search(alone, ONE_CORE_PATIENCE * self._effort.search_s, depths)
        return bench_delivery.speed_up(runs, one_core)
