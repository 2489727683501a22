"""``bellrook serve``"""

import os
from contextlib import closing
from dataclasses import replace
from typing import Annotated

from typer import Option

from bellrook.boards.bitstream.top import MOST_CORES
from bellrook.boards.catalog import find_preset
from bellrook.hdl.errors import ChipError
from bellrook.host.cli import options
from bellrook.host.cli.console import note, print_json, say, spinner, stop_on_interrupt
from bellrook.sim.simulator.compiled import CompiledChip

LONGEST_LATENCY_MS = 250
"""The most that an FTDI bridge's timer can be set to, near enough."""


def command(
    latency_ms: Annotated[
        float, Option("--latency", metavar="MS", help="Hold each reply back this long.")
    ] = 0,
    preset: options.PresetOption = None,
    evaluator: options.EvaluatorOption = None,
    neurons: options.NeuronsOption = None,
    cores: Annotated[
        int, Option("--cores", min=1, max=MOST_CORES, help="More than one simulate far slower.")
    ] = 1,
    as_json: options.JsonOption = False,
) -> None:
    """Run the simulated chip on a pseudo-terminal, whose path is the first line printed."""
    if not 0 <= latency_ms <= LONGEST_LATENCY_MS:
        raise ChipError(
            f"the latency must be from 0 to {LONGEST_LATENCY_MS} ms, not {latency_ms:g}"
        )
    if os.name != "posix":
        raise ChipError("this system has no pseudo-terminals; use --device sim instead")
    from bellrook.host.transport.pty_server import PtyServer

    with spinner() as progress:
        chip = CompiledChip(replace(find_preset(preset, evaluator, neurons), cores=cores), progress)
    with closing(PtyServer(chip, latency_ms / 1000)) as server, stop_on_interrupt() as stop:
        if as_json:
            print_json(path=server.path)
        else:
            say(server.path)
        note(f"try `bellrook analyse --device {server.path}`; Ctrl-C stops the chip")
        server.serve(stop)
