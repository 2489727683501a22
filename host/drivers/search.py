"""One search: all that happens before and after its driver, whichever that is."""

from bellrook.hdl.errors import ChipError
from bellrook.host.control.results import Analysis
from bellrook.host.scheduling.scheduler import LimitReachedError
from bellrook.host.tables.tablebases import DECISIVE

from .bstar import BStar
from .context import Context
from .deepening import Deepening
from .handicap import Handicap
from .interface import Driver, Listener
from .mate import MateProver
from .mcts import Mcts
from .null_window import BestNodeSearch, Mtdf, Sss
from .planned import Planned
from .root_search import RootSearch

DRIVERS: dict[str, Driver] = {
    "alphabeta": Deepening(),
    "mtdf": Mtdf(),
    "sss": Sss(),
    "bns": BestNodeSearch(),
    "mcts": Mcts(),
    "bstar": BStar(),
}


class DeviceLostError(ChipError):
    """The device failed during a search. ``analysis`` has the best move so far."""

    def __init__(self, cause: ChipError, analysis: Analysis) -> None:
        super().__init__(str(cause))
        self.analysis, self.exit_status = analysis, cause.exit_status


def _driver_for(context: Context) -> Driver:
    options = context.options
    if context.limits.mate is not None:
        return MateProver()
    if options.elo is not None:
        return Handicap()
    if options.machine and options.machine.plan:
        return Planned(options.machine.plan)
    return DRIVERS[options.driver]


def run_search(context: Context, on_depth: Listener) -> Analysis:
    """The context's position must be its device's root."""
    if context.root.moves:
        try:
            _probe_tablebases(context)
            _driver_for(context).run(context, on_depth)
        except LimitReachedError:
            context.path.rewind()
            if not context.root.finished:
                _search_in_overtime(context)
            if context.limits.mate is None:
                context.depth = max(context.depth, 1)
            _read_rest_of_line(context)
    return context.report()


def _probe_tablebases(context: Context) -> None:
    tablebases = context.tables.tablebases
    if context.options.tablebases and tablebases.pieces:
        if not context.root.probe(tablebases, context.timer.must_stop):
            context.tablebases = tablebases


def _search_in_overtime(context: Context) -> None:
    """One ply for one line, whatever the limits, so that no move is played unsearched."""
    context.scheduler.in_overtime, context.root.wanted = True, 1
    RootSearch(context, 1, 1).find_best_lines()


def _read_rest_of_line(context: Context) -> None:
    """A move that has led only since the last depth has a short line. A game has no time for it."""
    score, line = context.root.lines[0]
    if context.worker.may_look_up and context.limits.clock is None and abs(score) < DECISIVE:
        most_jobs = context.jobs_for_line(2 * context.depth)
        whole = context.extender.follow((score, line), context.depth - len(line), most_jobs)
        context.root.lines[0] = whole
