"""What may differ between the two sides' searches: switches, constants and the driver."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import Preset
from bellrook.hdl.spec.constants import DEFAULTS, TUNABLE, Constants
from bellrook.host.control.options import NAMES, SHARED, SearchOptions
from bellrook.host.formats.text import quoted


@dataclass(frozen=True)
class Settings:
    """With no arguments, those of the unchanged engine. ``without`` names the switches left off."""

    without: tuple[str, ...] = ()
    constants: Constants = DEFAULTS
    driver: str | None = None

    def with_constants(self, values: Mapping[str, int]) -> Self:
        return replace(self, constants=replace(self.constants, **values))

    def with_switch(self, name: str, is_on: bool) -> Self:
        others = set(self.without) - {name}
        return replace(self, without=tuple(sorted(others if is_on else others | {name})))

    def options(self) -> SearchOptions:
        options = SearchOptions.without(self.without).in_manner(None, self.driver)
        return replace(options, constants=self.constants)


def listed(texts: Iterable[str]) -> list[str]:
    """The entries of lists that have commas between them."""
    return [entry for text in texts for entry in text.strip(", ").split(",")]


def spelled(name: str) -> str:
    """As the command line has it. Capitals and underscores are taken too."""
    return name.strip().lower().replace("_", "-")


def find_constant(text: str) -> str:
    """The name of that field of ``Constants``."""
    name = spelled(text).replace("-", "_")
    if name in TUNABLE:
        return name
    if spelled(text) in NAMES:
        raise ChipError(f"{spelled(text)} is a switch, not a constant; use --without or --study")
    raise ChipError(f"there is no constant {quoted(text)}; `bellrook compare --list` has them all")


def read_assignment(text: str) -> tuple[str, int]:
    """A constant and its value, from ``NAME=VALUE``."""
    given_name, _, value = text.partition("=")
    name = find_constant(given_name)
    lowest, highest = TUNABLE[name].lowest, TUNABLE[name].highest
    if not (re.fullmatch(r"\s*[-+]?[0-9]{1,9}\s*", value) and lowest <= int(value) <= highest):
        raise ChipError(
            f"bad setting {quoted(text)}; write {spelled(name)}=VALUE, with a whole number from "
            f"{lowest} to {highest}"
        )
    return name, int(value)


def working_switches(preset: Preset, has_host: bool) -> list[str]:
    """The switches that change the play of such a side."""
    if has_host:
        return list(NAMES)
    return [name for name, technique in SHARED.items() if technique in preset.techniques]


def find_switches(text: str, working: Collection[str]) -> list[str]:
    """The switch of that name, or every working switch for ``all``."""
    name = spelled(text)
    if name == "all":
        return list(working)
    if name in working:
        return [name]
    if name in NAMES:
        raise ChipError(f"here only the host has {name}, so it would change nothing; add --host")
    if name.replace("-", "_") in TUNABLE:
        raise ChipError(f"{name} is a constant, not a switch; give it a value, as in {name}=VALUE")
    raise ChipError(f"there is no switch {quoted(text)}; choose from {', '.join(working)}, or all")


def read_settings(
    assignments: Iterable[str], without: Iterable[str], driver: str | None, working: Collection[str]
) -> Settings:
    values: dict[str, int] = {}
    for name, value in map(read_assignment, listed(assignments)):
        if values.setdefault(name, value) != value:
            raise ChipError(f"{spelled(name)} is set to {values[name]} and to {value}; choose one")
    off = {name for text in listed(without) for name in find_switches(text, working)}
    settings = Settings(tuple(sorted(off)), driver=driver).with_constants(values)
    settings.options()  # Refuses an unknown driver.
    return settings
