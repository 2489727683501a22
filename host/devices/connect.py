"""From the names that a user gives to an open device."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from bellrook.boards.catalog import find_board, find_preset, preset_for
from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import DEFAULT, Preset
from bellrook.hdl.progress import Progress, silent
from bellrook.host.transport.discovery import AUTO, find_chip
from bellrook.host.transport.port import SimPort
from bellrook.host.transport.serial_port import SerialPort
from bellrook.sim.memory import Memory
from bellrook.sim.simulator.compiled import CompiledChip

from .device import JOINER, Device
from .link_device import LinkDevice
from .pool import Pool
from .team import teamed

log = logging.getLogger("bellrook")

Names = str | Sequence[str] | None

IN_SOFTWARE = "sim", "twin"
MOST_THREADS = 256

MODEL = "model:"
"""Before a board's name, for that board in virtual time."""


def device_names(names: Names, default: str = "sim") -> list[str]:
    """Those given, or else those in ``BELLROOK_DEVICE``, or else the ``default``."""
    names = [names] if isinstance(names, str) else names or []
    texts = [name for name in names if name] or [os.environ.get("BELLROOK_DEVICE") or default]
    return [name for text in texts for name in text.split(JOINER)]


def is_modelled(names: Names) -> bool:
    """Raises ``ChipError`` if a model is named among other devices."""
    several = device_names(names)
    models = [name for name in several if name.startswith(MODEL)]
    if models and models != several:
        raise ChipError(
            f"{models[0]} runs in a time of its own, so give it as the only device, "
            "or with other models alone"
        )
    return bool(models)


def _models(names: list[str], sized: Callable[[str], Preset], progress: Progress) -> Device:
    """The boards with the clocks and baud rates that their last builds met."""
    from bellrook.boards.bitstream.results import board_rows, core_hz
    from bellrook.sim.link_model.board import BoardModel
    from bellrook.sim.link_model.cores import model_of
    from bellrook.sim.link_model.line import Line

    from .model_pool import modelled

    def model(name: str) -> BoardModel:
        board = find_board(name.removeprefix(MODEL))
        built = next((row for row in board_rows() if row["name"] == board.name), {})
        if "baud" not in built:
            raise ChipError(f"{board.name} has no recorded build to model; run `make boards`")
        line = Line(built["baud"], is_usb=board.has_usb)
        return model_of(sized(board.name), core_hz(built), line, progress)

    boards = [(name, model(name)) for name in names]
    for name in dict.fromkeys(names):
        log.warning(f"{name} is a model of that board, so its times and speeds are projected")
    return modelled(boards)


def _in_software(name: str, preset: Preset, progress: Progress, memory: Memory | None) -> Device:
    if name == "sim":
        return LinkDevice(SimPort(CompiledChip(preset, progress, memory)))
    from .twin_device import TwinDevice  # Importing Numba takes half a second.

    return TwinDevice(preset, progress, memory)


def _of_preset(device: Device, preset: str | None) -> Device:
    if preset and device.info.preset not in (preset, find_preset(preset).name):
        device.close()
        raise ChipError(
            f"the chip on {device.name} is of preset {device.info.preset}, not {preset}; "
            "leave the preset out, as a board has its own"
        )
    return device


def _pooled(devices: list[Device]) -> Device:
    return Pool(devices) if devices[1:] else devices[0]


def connect(
    names: Names,
    preset: str | None,
    progress: Progress = silent,
    threads: int = 1,
    evaluator: str | None = None,
    weights_kind: str | None = None,
) -> Device:
    """The simulator and the twin run a core of the ``preset`` on each of ``threads``.

    They share one memory, unless the preset's store is within the chip. Like a modelled board, they
    have the ``evaluator``, or else the one that takes weights of that kind.
    """
    if not 1 <= threads <= MOST_THREADS:
        raise ChipError(f"the number of threads must be from 1 to {MOST_THREADS}, not {threads}")
    sized = partial(preset_for, evaluator=evaluator, weights_kind=weights_kind)
    if is_modelled(names):
        return _of_preset(_models(device_names(names), sized, progress), preset)
    one_core = replace(sized(preset), cores=1)
    memory = Memory(one_core.shared_bits) if one_core.has_memory_port else None
    with ExitStack() as on_failure:

        def kept(device: Device) -> Device:
            on_failure.callback(device.close)
            return device

        sharers: list[Device] = []
        others: list[Device] = []
        for name in device_names(names):
            if name in IN_SOFTWARE:
                cores = (_in_software(name, one_core, progress, memory) for _ in range(threads))
                (sharers if memory else others).extend(map(kept, cores))
            else:
                port = SerialPort(find_chip() if name == AUTO else name)
                others.append(kept(teamed(_of_preset(LinkDevice(port), preset))))
        device = _pooled([kept(teamed(_pooled(sharers))), *others] if sharers else others)
        on_failure.pop_all()
    device.memory = memory if sharers and one_core.name == DEFAULT.name else None
    return device
