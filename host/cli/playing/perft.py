"""``bellrook perft``"""

from typing import Annotated

from typer import Option

from bellrook.host.cli import options
from bellrook.host.cli.console import print_json, say, spinner


def command(
    depth: Annotated[int, Option("--depth", min=0, help="Plies to the leaves.")],
    position: options.PositionWords = None,
    moves: options.MovesOption = "",
    chess960: options.Chess960Option = False,
    divide: Annotated[bool, Option("--divide", help="Count under each first move.")] = False,
    device: options.DeviceOption = None,
    threads: options.ThreadsOption = 1,
    preset: options.PresetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Count the leaves of the move tree. The chip makes and unmakes every one."""
    board = options.board_from(position, moves, chess960)
    with (
        options.engine_from(device, preset, threads=threads) as engine,
        spinner(log_stages=False) as progress,
    ):
        result = engine.perft(
            board, depth=depth, divide=divide, on_count=lambda n: progress(f"{n:,} leaves so far")
        )
    shares = {move.uci(): leaves for move, leaves in (result.divide or {}).items()}
    if as_json:
        print_json(**vars(result) | {"divide": shares if divide else None})
        return
    for move, leaves in shares.items():
        say(f"{move}: {leaves}")
    label = " (projected)" if result.projected else ""
    cycles = "" if result.cycles is None else f" and {result.cycles:,} cycles"
    say(f"{result.nodes} leaves in {result.seconds:.2f} s{cycles}{label}")
