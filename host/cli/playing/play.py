"""``bellrook play``"""

import random
import signal
import sys
from io import TextIOWrapper
from typing import Annotated

import chess
from typer import Option

from bellrook.hdl.errors import ChipError
from bellrook.host.batch.openings import chess960_starts
from bellrook.host.cli import options
from bellrook.host.cli.play import TerminalGame
from bellrook.host.control.limits import Limits
from bellrook.host.devices.connect import device_names
from bellrook.host.formats.files import Outputs
from bellrook.host.formats.games import PgnFile
from bellrook.host.formats.text import quoted

DEFAULT_TIME_S = 2.0


def _color(name: str | None, board: chess.Board) -> chess.Color:
    colors = {"white": chess.WHITE, "black": chess.BLACK, "random": random.choice(chess.COLORS)}
    if name is not None and name.lower() not in colors:
        raise ChipError(f"there is no colour {quoted(name)}; choose white, black or random")
    return board.turn if name is None else colors[name.lower()]


def command(
    position: options.PositionWords = None,
    moves: options.MovesOption = "",
    chess960: options.Chess960Option = False,
    color: Annotated[
        str | None,
        Option("--colour", "--color", help="Yours: white, black or random. Default: the mover's."),
    ] = None,
    depth: options.DepthOption = None,
    time_s: options.TimeOption = None,
    nodes: options.NodesOption = None,
    pgn: options.PgnOption = None,
    force: options.ForceOption = False,
    weights: options.WeightsOption = "default",
    evaluator: options.EvaluatorOption = None,
    neurons: options.NeuronsOption = None,
    device: options.PlayerDeviceOption = None,
    threads: options.ThreadsOption = 1,
    preset: options.PresetOption = None,
    machine: options.MachineOption = None,
    driver: options.DriverOption = None,
) -> None:
    """Play a game in the terminal. The engine takes 2 seconds a move unless limited."""
    if chess960 and not position and not moves:
        position = [random.choice(chess960_starts()).fen()]
    board = options.board_from(position, moves, chess960)
    yours = _color(color, board)
    manner = options.manner(machine, driver, weights)
    limits = Limits(depth, time_s, nodes).or_time(DEFAULT_TIME_S, manner.machine)
    outputs = Outputs(force, [weights, *options.board_files(preset, device)])
    record = PgnFile(outputs.appended(pgn)) if pgn else None
    if isinstance(sys.stdin, TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape")
    for number in signal.SIGTERM, signal.SIGHUP:  # Like Ctrl-C, these must not lose the game.
        signal.signal(number, signal.default_int_handler)
    options.announce_player_device(device)
    device = device_names(device, options.PLAYER_DEVICE)
    with options.engine_from(
        device, preset, weights, evaluator, neurons, threads, machine
    ) as engine:
        limits.check(engine.info)
        TerminalGame(engine, limits, board, yours, record, manner).run()
