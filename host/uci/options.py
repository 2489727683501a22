"""The options that a GUI can set, which docs/uci.md explains."""

import logging
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from bellrook.hdl.errors import ChipError
from bellrook.host.control.options import DRIVERS, FULL_STRENGTH, SearchOptions
from bellrook.host.devices.connect import MOST_THREADS
from bellrook.host.drivers.handicap import HIGHEST_ELO, LOWEST_ELO
from bellrook.host.formats.text import quoted
from bellrook.host.history.machines import MACHINES
from bellrook.host.tables.table import DEFAULT_MEGABYTES

from .commands import read_number

log = logging.getLogger("bellrook")

EMPTY = "<empty>"
"""How the protocol writes an empty string."""

DEFAULT_ELO = 1350

LARGEST_SEED = 2**31 - 1
"""GUIs keep a number in 32 bits."""

CLEAR_HASH = "Clear Hash"
"""A button, and so no part of the ``Options``."""

NO_MACHINE = "none"


def _option(name: str, default: Any, span: tuple[int, int] | None = None) -> Any:
    return field(default=default, metadata={"name": name, "span": span, "choices": ()})


def _choice(name: str, *choices: str) -> Any:
    return field(default=choices[0], metadata={"name": name, "span": None, "choices": choices})


@dataclass(frozen=True)
class Options:
    """An empty ``device`` is the one that the process was started with. A ``seed`` of 0 is none."""

    device: str = _option("Device", "")
    hash_mb: int = _option("Hash", DEFAULT_MEGABYTES, (1, 65536))
    threads: int = _option("Threads", 1, (1, MOST_THREADS))
    multipv: int = _option("MultiPV", 1, (1, 256))
    ponder: bool = _option("Ponder", False)
    overhead_ms: int = _option("Move Overhead", 30, (0, 10_000))
    own_book: bool = _option("OwnBook", False)
    book_file: str = _option("BookFile", "")
    syzygy_path: str = _option("SyzygyPath", "")
    chess960: bool = _option("UCI_Chess960", False)
    show_wdl: bool = _option("UCI_ShowWDL", False)
    limit_strength: bool = _option("UCI_LimitStrength", False)
    elo: int = _option("UCI_Elo", DEFAULT_ELO, (LOWEST_ELO, HIGHEST_ELO))
    seed: int = _option("Seed", 0, (0, LARGEST_SEED))
    machine: str = _choice("Machine", NO_MACHINE, *MACHINES)
    driver: str = _choice("Driver", *DRIVERS)

    def search_options(self) -> SearchOptions:
        """A rating outranks a machine, and a machine's own plan outranks the driver."""
        if self.limit_strength:
            return SearchOptions.rated(self.elo, self.seed or None)
        machine = MACHINES.get(self.machine)
        driver = None if machine and machine.plan else self.driver
        return FULL_STRENGTH.in_manner(machine.name if machine else None, driver)

    @property
    def is_historical(self) -> bool:
        return self.search_options().machine is not None

    def threads_used(self) -> int:
        """The ratings were measured on one core."""
        return 1 if self.limit_strength else self.threads

    def declarations(self) -> list[str]:
        lines = []
        for option in fields(self):
            value = getattr(self, option.name)
            if span := option.metadata["span"]:
                kind = f"spin default {value} min {span[0]} max {span[1]}"
            elif choices := option.metadata["choices"]:
                kind = f"combo default {value} var {' var '.join(choices)}"
            elif isinstance(value, bool):
                kind = f"check default {str(value).lower()}"
            else:
                kind = f"string default {value or EMPTY}"
            lines.append(f"option name {option.metadata['name']} type {kind}")
        return [*lines, f"option name {CLEAR_HASH} type button"]

    def changed(self, name: str, text: str) -> Self:
        known = {option.metadata["name"].lower(): option for option in fields(self)}
        if not (option := known.get(name.lower())):
            names = ", ".join(option.metadata["name"] for option in known.values())
            raise ChipError(f"there is no option {quoted(name)}; there are {names}, {CLEAR_HASH}")
        name = option.metadata["name"]
        value: Any
        if span := option.metadata["span"]:
            if (number := read_number(text)) is None:
                raise ChipError(f"{name} must be a number, not {quoted(text)}")
            value = max(span[0], min(number, span[1]))
            if value != number:
                log.warning(f"{name} goes from {span[0]} to {span[1]}, so it is set to {value}")
        elif choices := option.metadata["choices"]:
            if (value := text.lower()) not in choices:
                raise ChipError(f"{name} must be one of {', '.join(choices)}, not {quoted(text)}")
        elif isinstance(option.default, bool):
            if text.lower() not in ("true", "false"):
                raise ChipError(f"{name} must be true or false, not {quoted(text)}")
            value = text.lower() == "true"
        else:
            value = "" if text == EMPTY else text
        return replace(self, **{option.name: value})
