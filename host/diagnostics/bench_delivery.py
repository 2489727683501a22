"""Whole searches on a modelled board, in virtual time."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from threading import Event

from bellrook.hdl.presets import Preset
from bellrook.hdl.progress import Progress
from bellrook.host.control.results import Analysis
from bellrook.host.devices.link_device import LinkDevice
from bellrook.host.engine import Engine, engine_on
from bellrook.host.transport.model_port import ModelPort
from bellrook.sim.link_model.cores import model_of
from bellrook.sim.link_model.line import Line

from .bench_ratio import Ratio, ratio_of

ONE_CORE_PATIENCE = 2
"""One core gets so many times the time, so that it reaches about the same depth."""


@dataclass(frozen=True)
class Machine:
    """All that decides the speed of a board."""

    preset: Preset
    clock_hz: int
    line: Line


@dataclass(frozen=True)
class Run:
    """``times_s`` are those at which each depth was finished."""

    analysis: Analysis
    times_s: list[float]


def search_on(
    machine: Machine,
    fens: Sequence[str],
    time_s: float,
    progress: Progress,
    depths: Sequence[int] = (),
) -> list[Run]:
    board = model_of(machine.preset, machine.clock_hz, machine.line, progress)
    with engine_on(LinkDevice(ModelPort(board))) as engine:
        return timed_searches(engine, fens, time_s, depths)


def timed_searches(
    engine: Engine, fens: Sequence[str], time_s: float, depths: Sequence[int] = ()
) -> list[Run]:
    """Each position's search also ends at its one of the ``depths``, if those are given."""
    gc.freeze()  # As in a UCI session.
    return [_timed_search(engine, fen, time_s, depth) for fen, depth in zip_longest(fens, depths)]


def _timed_search(engine: Engine, fen: str, time_s: float, depth: int | None) -> Run:
    """It is stopped from outside, as a limit of depth would split one core's work another way."""
    times_s, stop = [], Event()

    def on_depth(finished: Analysis) -> None:
        times_s.append(finished.seconds)
        if finished.depth == depth:
            stop.set()

    return Run(engine.analyse(fen, time_s=time_s, on_depth=on_depth, stop=stop), times_s)


def delivered(runs: Sequence[Run]) -> float:
    """Nodes a second on the chip, in the jobs that were finished and still wanted."""
    done = [run.analysis for run in runs]
    nodes = sum(at.chip_nodes - at.cancelled_nodes for at in done)
    return nodes / sum(at.seconds for at in done)


def cycles_per_position(runs: Sequence[Run]) -> float:
    """Of all the cores, with their waits for whatever they share."""
    done = [run.analysis for run in runs]
    return sum(at.cycles or 0 for at in done) / sum(at.chip_nodes for at in done)


def speed_up(runs: Sequence[Run], one_core: Sequence[Run]) -> Ratio | None:
    """In time to the greatest depth that both finished in each position."""
    pairs = zip(one_core, runs, strict=True)
    return ratio_of([*zip(one.times_s, many.times_s, strict=False)][-1] for one, many in pairs)
