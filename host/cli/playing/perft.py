"""``bellrook perft``"""

from functools import partial
from typing import Annotated

from typer import Option

from bellrook.host.batch.executor import Place
from bellrook.host.batch.perft import shared_perft
from bellrook.host.batch.recipe import Recipe
from bellrook.host.cli import options
from bellrook.host.cli.console import print_json, say, spinner
from bellrook.host.engine import Engine


def command(
    depth: Annotated[int, Option("--depth", min=0, help="Plies to the leaves.")],
    position: options.PositionWords = None,
    moves: options.MovesOption = "",
    chess960: options.Chess960Option = False,
    divide: Annotated[bool, Option("--divide", help="Count under each first move.")] = False,
    device: options.DeviceOption = None,
    threads: options.ThreadsOption = 1,
    preset: options.PresetOption = None,
    workers: options.WorkersOption = None,
    cluster: options.ClusterOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Count the leaves of the move tree. The chip makes and unmakes every one."""
    board = options.board_from(position, moves, chess960)
    place, recipe = Place(workers, cluster), Recipe.of(device, preset, threads=threads)
    with options.executor_at(place, recipe) as executor, spinner(log_stages=False) as progress:
        progress("counting")

        def on_count(leaves: int) -> None:
            progress(f"{leaves:,} leaves so far")

        if place.is_here:
            whole = partial(Engine.perft, position=board, depth=depth, divide=divide)
            result = executor.ask(partial(whole, on_count=on_count))
        else:
            result = shared_perft(executor, board, depth, divide, on_count)
    shares = {move.uci(): leaves for move, leaves in (result.divide or {}).items()}
    if as_json:
        print_json(**vars(result) | {"divide": shares if divide else None})
        return
    for move, leaves in shares.items():
        say(f"{move}: {leaves}")
    label = " (projected)" if result.projected else ""
    cycles = "" if result.cycles is None else f" and {result.cycles:,} cycles"
    say(f"{result.nodes} leaves in {result.seconds:.2f} s{cycles}{label}")
