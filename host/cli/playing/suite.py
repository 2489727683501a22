"""``bellrook suite``"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from bellrook.hdl.errors import ChipError
from bellrook.host.batch.suite import SuiteRun
from bellrook.host.cli import options
from bellrook.host.cli.console import INTERRUPTED, print_json, refuse_printing_into, say, spinner
from bellrook.host.control.limits import Limits
from bellrook.host.control.options import SearchOptions
from bellrook.host.formats.epd import Case, Skipped, read_suite

DEFAULT_TIME_S = 1.0


def _print_report(run: SuiteRun) -> None:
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
        say(f"{run.cycles / run.chip_nodes:.2f} cycles a position on the chip")
    if run.engine.projected:
        say("projected: the searches were timed on a model of the board")


def _print_json(run: SuiteRun) -> None:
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
        projected=run.engine.projected,
    )


def _read(file: Path, chess960: bool) -> tuple[list[Case], list[Skipped]]:
    entries = list(read_suite(file, chess960))
    cases = [entry for entry in entries if isinstance(entry, Case)]
    skipped = [entry for entry in entries if isinstance(entry, Skipped)]
    if not cases:
        why = f"line {skipped[0].line}: {skipped[0].reason}" if skipped else "give an EPD file"
        raise ChipError(f"{file} has no position to test; {why}")
    return cases, skipped


def _run(run: SuiteRun, cases: list[Case]) -> None:
    with spinner(log_stages=False) as show:
        for done, case in enumerate(cases):
            show(f"{done} of {len(cases)} done, {len(run.failed)} missed")
            run.run(case)


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="An EPD file.")],
    depth: options.DepthOption = None,
    time_s: options.TimeOption = None,
    nodes: options.NodesOption = None,
    max_leaves: Annotated[
        int, Option("--max-leaves", min=0, help="Leave out perft counts above this.")
    ] = 1_000_000,
    chess960: options.Chess960Option = False,
    without: options.WithoutOption = None,
    syzygy: options.SyzygyOption = "",
    weights: options.WeightsOption = "default",
    evaluator: options.EvaluatorOption = None,
    device: options.DeviceOption = None,
    threads: options.ThreadsOption = 1,
    preset: options.PresetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run an EPD file of best moves, mates or perft counts. A search defaults to 1 second."""
    refuse_printing_into(file)
    cases, skipped = _read(file, chess960)
    limits = Limits(depth, time_s, nodes).or_time(DEFAULT_TIME_S)
    SearchOptions.without(without or ())  # A bad name is refused now, not at the first search.
    report = _print_json if as_json else _print_report
    with options.engine_from(device, preset, weights, evaluator, threads) as engine:
        if chess960:
            engine.info.require_chess960()
        if any(case.needs_search for case in cases):
            limits.check(engine.info)
        engine.set_tablebases(syzygy)
        run = SuiteRun(engine, limits, max_leaves, without or (), skipped=skipped)
        try:
            _run(run, cases)
        except KeyboardInterrupt:
            raise Exit(INTERRUPTED) from None
        finally:  # Even if the board is lost, the lines that are done are worth having.
            run.skipped.sort(key=lambda skip: skip.line)
            report(run)
    if not run.total:
        raise ChipError(f"every line of {file} was skipped; see why above, or raise --max-leaves")
    raise Exit(int(run.counts_wrong > 0))
