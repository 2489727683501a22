"""Games as pieces for an executor, each worker with its own pair of players."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import chess

from bellrook.hdl.errors import ChipError
from bellrook.hdl.progress import Progress, silent
from bellrook.host.uci.client import Program

from .executor import Executor
from .match import Pairing, own_program
from .players import UciPlayer
from .recipe import Recipe
from .referee import Game, Player, Rules, play_game, seated


class Table:
    """Two players, which stay up from game to game, for a caller that has no event loop."""

    def __init__(self, ours: Player, theirs: Player, rules: Rules) -> None:
        self._ours, self._theirs, self._rules = ours, theirs, rules
        self._loop = asyncio.new_event_loop()

    def opponent_name(self) -> str:
        self._loop.run_until_complete(self._theirs.get_ready())
        return self._theirs.name

    def play(self, start: chess.Board, color: chess.Color = chess.WHITE) -> Game:
        """``color`` is our player's."""
        game = play_game(*seated(self._ours, self._theirs, color), start, self._rules)
        return self._loop.run_until_complete(game)

    def play_pairing(self, pairing: Pairing) -> tuple[Pairing, Game]:
        return pairing, self.play(pairing.start, pairing.color)

    def play_pair(self, start: chess.Board) -> list[float]:
        """Our points as White, and then as Black. With no clocks, a forfeit tells of a fault."""
        points = []
        for color in chess.COLORS:
            game = self.play(start, color)
            if game.forfeit:
                raise ChipError(
                    f"{game.white if game.board.turn else game.black} failed in "
                    f"{game.board.fen()!r} ({game.forfeit}); mend that, and try again"
                )
            points.append(game.ending.points(color))
        return points

    def close(self) -> None:
        if not self._loop.is_running():  # Otherwise the engines end with their pipes.
            self._loop.run_until_complete(self._close_players())
            self._loop.close()

    async def _close_players(self) -> None:
        interrupted = asyncio.all_tasks() - {asyncio.current_task()}
        for game in interrupted:
            game.cancel()
        await asyncio.gather(*interrupted, return_exceptions=True)
        await asyncio.gather(self._ours.close(), self._theirs.close())


@dataclass(frozen=True)
class Seating:
    """Bellrook's command line is made where it will run. ``weights`` must be found there too."""

    recipe: Recipe
    weights: str
    options: Mapping[str, str]
    theirs: Program
    rules: Rules

    def for_workers(self, count: int) -> list["Seating"]:
        return [replace(self, recipe=recipe) for recipe in self.recipe.for_workers(count)]

    def open(self, progress: Progress = silent) -> Table:
        recipe = self.recipe
        chip = recipe.names(), recipe.preset, self.weights
        ours = own_program(*chip, self.options, progress, recipe.evaluator, recipe.neurons)
        ours = replace(ours, chess960=self.theirs.chess960)
        return Table(UciPlayer(ours), UciPlayer(self.theirs), self.rules)


def play_at_tables(
    executor: Executor[Table],
    pairings: Iterable[Pairing],
    on_game: Callable[[Pairing, Game], bool | None],
) -> bool:
    """As ``play_match``."""
    try:
        any(on_game(*played) for played in executor.map(Table.play_pairing, pairings))
    except KeyboardInterrupt:
        return True
    return False
