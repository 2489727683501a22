"""``bellrook uci``"""

import logging
import os
import signal
import sys
from threading import Event
from typing import Annotated

from typer import Argument

from bellrook.boards.catalog import find_preset
from bellrook.hdl.errors import ChipError
from bellrook.host.batch.recipe import Recipe
from bellrook.host.cli import options
from bellrook.host.cli.console import INTERRUPTED, note, say
from bellrook.host.devices.connect import device_names
from bellrook.host.devices.device import JOINER
from bellrook.host.diagnostics.bench_positions import POSITIONS
from bellrook.host.engine import Engine
from bellrook.host.formats.text import quoted
from bellrook.host.formats.weight_files import find_weights
from bellrook.host.uci.commands import read_depth
from bellrook.host.uci.device import Connection
from bellrook.host.uci.options import Options
from bellrook.host.uci.output import Output
from bellrook.host.uci.reports import BENCH_DEPTH, Reporter
from bellrook.host.uci.session import Session

DEVICE_NOTICE = (
    f"this uses {options.PLAYER_DEVICE}, the chip's algorithm in software (see option Device)"
)


def _bench_depth(words: list[str]) -> int:
    if words[0] != "bench":
        raise ChipError(f"there is no argument {quoted(words[0])}; give `bench`, or none")
    return read_depth("bench", " ".join(words[1:])) if words[1:] else BENCH_DEPTH


def _cannot_write(error: OSError) -> None:
    """A GUI that has gone also closes stdin, which ends the session in good order."""
    if not isinstance(error, BrokenPipeError):
        note(f"error: cannot write to stdout ({error.strerror}); send it somewhere else")
        os._exit(ChipError.exit_status)


def command(
    words: Annotated[
        list[str] | None,
        Argument(metavar="[bench [DEPTH]]", help="Print nodes and speed for OpenBench, and exit."),
    ] = None,
    weights: options.WeightsOption = "default",
    evaluator: options.EvaluatorOption = None,
    neurons: options.NeuronsOption = None,
    device: options.PlayerDeviceOption = None,
    preset: options.PresetOption = None,
    machine: options.MachineOption = None,
    driver: options.DriverOption = None,
) -> None:
    """Be an engine for a chess GUI, speaking UCI on stdin and stdout."""
    find_preset(preset, evaluator, neurons)
    find_weights(weights)
    options.manner(machine, driver, weights)
    names = device_names(device, options.PLAYER_DEVICE)
    if words:
        depth = _bench_depth(words)
        options.announce_player_device(device)
        with options.engine_from(names, preset, weights, evaluator, neurons) as engine:
            Reporter(engine, say, Event()).bench(POSITIONS, depth)
        return
    # The protocol gets stdout to itself: whatever a library or a tool prints goes to stderr.
    output = Output(os.fdopen(os.dup(1), "wb"), _cannot_write)
    os.dup2(2, 1)
    logging.getLogger("bellrook").handlers = [output]
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def opener(name: str, threads: int, historical: bool) -> Engine:
        if name == options.PLAYER_DEVICE and not any(device_names(device, default="")):
            output.tell(DEVICE_NOTICE)
        recipe = Recipe.of(
            [name], preset, weights, evaluator, neurons, threads, historical=historical
        )
        return recipe.open(output.tell)

    defaults = Options(JOINER.join(names))
    for name, value in ("Machine", machine), ("Driver", driver):
        defaults = defaults.changed(name, value) if value else defaults
    session = Session(defaults, Connection(opener), output, POSITIONS)
    try:
        session.run(map(os.fsdecode, sys.stdin.buffer))
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)
    os._exit(0)  # An ordinary exit would wait for a build, or tear the interpreter from under it.
