"""Drivers that ask only yes-or-no questions: does the position, or this move, score so much?

Each answer is a bound. The tables keep them, so that asking again costs little.
"""

from abc import abstractmethod

from bellrook.hdl.rules.encoding import INFINITY, MATE
from bellrook.host.scheduling.worker import Result
from bellrook.host.search.root import Root

from .context import Context
from .deepening import Deepening
from .root_search import RootSearch

FIRST_STEP_CP = 8
"""By which Best Node Search moves its guess. It doubles until the best score is hemmed in."""


class NullWindows(Deepening):
    def find_best_lines(self, context: Context, search: RootSearch) -> None:
        root = context.root
        for rank in range(root.wanted):
            guess = root.lines[min(rank, len(root.lines) - 1)][0]
            search.accept(rank, self.close_in(root, search, rank, guess))

    @abstractmethod
    def close_in(self, root: Root, search: RootSearch, rank: int, guess: int) -> Result:
        """The best of the candidates for line ``rank``. ``guess`` is the last depth's score."""


class Mtdf(NullWindows):
    """MTD(f): tests at the last bound, starting from the guess, until the two bounds meet."""

    def close_in(self, root: Root, search: RootSearch, rank: int, guess: int) -> Result:
        best: Result = -INFINITY, ()
        score, upper_bound = guess, INFINITY
        while best[0] < upper_bound:
            bar = max(score, best[0] + 1)
            score, line = search.test_all(rank, bar)
            if score >= bar:
                search.lead_with(rank, best := (score, line))
            else:
                upper_bound = score
        return best


class Sss(Mtdf):
    """SSS* in Plaat's form: the same from above every score, so the upper bound falls to it."""

    def close_in(self, root: Root, search: RootSearch, rank: int, guess: int) -> Result:
        return super().close_in(root, search, rank, MATE - 1)


class BestNodeSearch(NullWindows):
    """Rutko's: looks for a bar that one move alone clears. Its score is only a lower bound."""

    def close_in(self, root: Root, search: RootSearch, rank: int, guess: int) -> Result:
        moves, bar, step = root.candidates(rank), guess, FIRST_STEP_CP
        best: Result = -INFINITY, ()
        lower_bound, upper_bound = -INFINITY, INFINITY
        while lower_bound < upper_bound and (len(moves) > 1 or not best[1]):
            tests = [(search.test([move], bar), move) for move in moves]
            if cleared := [(result, move) for result, move in tests if result[0] >= bar]:
                moves = [move for _, move in cleared]
                best = max((result for result, _ in cleared), key=lambda result: result[0])
                lower_bound = best[0]
                search.lead_with(rank, best)
            else:
                upper_bound = max(result[0] for result, _ in tests)
            if upper_bound == INFINITY:
                bar = min(lower_bound + step, MATE)
            elif lower_bound == -INFINITY:
                bar = max(upper_bound - step, -MATE)
            else:  # The more moves are left, the higher the best is likely to lie.
                bar = upper_bound - (upper_bound - lower_bound - 1) // max(len(moves), 2)
            step *= 2
        return best
