"""``bellrook suite``"""

import itertools
from collections.abc import Iterator
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from bellrook.hdl.errors import ChipError
from bellrook.host.batch.executor import Place
from bellrook.host.batch.recipe import Recipe
from bellrook.host.batch.suite import SuiteRun, Tally
from bellrook.host.cli import options
from bellrook.host.cli.console import INTERRUPTED, print_json, refuse_printing_into, say, spinner
from bellrook.host.control.limits import Limits
from bellrook.host.formats.epd import Case, Skipped, read_suite

DEFAULT_TIME_S = 1.0


def _print_report(run: Tally, projected: bool) -> None:
    for skip in run.skipped:
        say(f"line {skip.line}: skipped: {skip.reason}")
    for miss in run.failed:
        name = f" ({miss.id})" if miss.id else ""
        say(f"line {miss.line}{name}: expected {miss.expected}, found {miss.found}")
    say(f"{run.total - len(run.failed)} of {run.total} passed, {len(run.skipped)} skipped")
    if run.counts_checked:
        say(f"{run.counts_checked} perft counts checked, {run.counts_wrong} wrong")
    if run.points_available:
        say(f"{run.points} of {run.points_available} points")
    if run.cycles and run.chip_nodes:
        say(f"{run.cycles / run.chip_nodes:.2f} cycles a node on the chip")
    if projected:
        say("projected: the searches were timed on a model of the board")


def _print_json(run: Tally, projected: bool) -> None:
    print_json(
        total=run.total,
        passed=run.total - len(run.failed),
        failed=[asdict(miss) for miss in run.failed],
        skipped=[asdict(skip) for skip in run.skipped],
        counts_checked=run.counts_checked,
        points=run.points,
        points_available=run.points_available,
        chip_nodes=run.chip_nodes,
        cycles=run.cycles or None,
        projected=projected,
    )


def _read(
    file: Path, chess960: bool, encoding: str | None
) -> tuple[Case, Iterator[Case | Skipped]]:
    """The first case, and all the lines, of which the rest are read as they are needed."""
    entries, skipped = read_suite(file, chess960, encoding), list[Skipped]()
    for entry in entries:
        if isinstance(entry, Case):
            return entry, itertools.chain(skipped, [entry], entries)
        skipped.append(entry)
    why = f"line {skipped[0].line}: {skipped[0].reason}" if skipped else "give an EPD file"
    raise ChipError(f"{file} has no position to test; {why}")


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="An EPD file.")],
    depth: options.DepthOption = None,
    time_s: options.TimeOption = None,
    nodes: options.NodesOption = None,
    max_leaves: Annotated[
        int, Option("--max-leaves", min=0, help="Leave out perft counts above this.")
    ] = 1_000_000,
    chess960: options.Chess960Option = False,
    encoding: options.EncodingOption = None,
    without: options.WithoutOption = None,
    syzygy: options.SyzygyOption = "",
    weights: options.WeightsOption = "default",
    evaluator: options.EvaluatorOption = None,
    neurons: options.NeuronsOption = None,
    device: options.DeviceOption = None,
    threads: options.ThreadsOption = 1,
    preset: options.PresetOption = None,
    machine: options.MachineOption = None,
    driver: options.DriverOption = None,
    workers: options.WorkersOption = None,
    cluster: options.ClusterOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run an EPD file of best moves, mates or perft counts. A search defaults to 1 second."""
    refuse_printing_into(file)
    first, entries = _read(file, chess960, encoding)
    manner, place = options.manner(machine, driver, weights, without), Place(workers, cluster)
    limits = Limits(depth, time_s, nodes).or_time(DEFAULT_TIME_S, manner.machine)
    recipe = Recipe.of(device, preset, weights, evaluator, neurons, threads, syzygy, bool(machine))
    report, run = _print_json if as_json else _print_report, Tally()
    with options.executor_at(place, recipe) as executor:
        info, projected = executor.ask(attrgetter("info", "projected"))
        if chess960:
            info.require_chess960()
        if first.needs_search:
            limits.check(info)
        try:
            with spinner(log_stages=False) as show:
                show("0 done")
                for line in executor.map(SuiteRun(limits, max_leaves, manner).run, entries):
                    run.add(line)
                    show(f"{run.total} done, {len(run.failed)} missed")
        except KeyboardInterrupt:
            raise Exit(INTERRUPTED) from None
        finally:  # Even if the board is lost, the lines that are done are worth having.
            report(run, projected)
    if not run.total:
        raise ChipError(f"every line of {file} was skipped; see why above, or raise --max-leaves")
    raise Exit(int(run.counts_wrong > 0))
