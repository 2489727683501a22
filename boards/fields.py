"""What each field of a user's ``Board`` may hold, each judged by itself."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple
from typing import Any, get_args

from amaranth.build import Platform

from bellrook.hdl.presets import Preset

from .board import Board
from .bootloader import OFFSETS, SECTOR_RULE
from .families import ECP5, ICE40, ICE40_PAD
from .memory.margins import Part, Phase
from .memory.timing import BURST_BITS, USUAL, Geometry
from .transport.interface import Transport

Test = Callable[[Any], bool]


def _instance(kind: type) -> Test:
    return lambda value: isinstance(value, kind)


def _optional(test: Test) -> Test:
    return lambda value: value is None or test(value)


def _sequence(test: Test) -> Test:
    return lambda value: isinstance(value, tuple | list) and all(map(test, value))


def _mapping(key_test: Test, value_test: Test) -> Test:
    return lambda value: (
        isinstance(value, Mapping)
        and all(map(key_test, value))
        and all(map(value_test, value.values()))
    )


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(value.strip())


def _is_positive(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < math.inf


def _is_count(value: Any) -> bool:
    return type(value) is int and value > 0


def _is_pin(value: object) -> bool:
    shapes = [str, int], [str, int, str]
    return isinstance(value, tuple) and [type(part) for part in value] in shapes


def _is_usb_id(value: object) -> bool:
    return isinstance(value, tuple) and [type(part) for part in value] == [int, int]


def _is_geometry(value: object) -> bool:
    return (
        isinstance(value, Geometry)
        and all(map(_is_count, astuple(value)))
        and all(bits <= most for bits, most in zip(astuple(value), astuple(USUAL), strict=True))
        and value.column_bits >= BURST_BITS
    )


FLAG = _instance(bool), "True or False"
PINS = _sequence(_is_pin), 'a tuple of pins, such as (("button", 0),)'
RATING = _optional(_is_count), "a whole number above zero, or None"

RULES: dict[str, tuple[Test, str]] = {
    "preset": (_instance(Preset), 'a Preset, such as replace(DEFAULT, name="mine")'),
    "title": (_is_text, "a line of text"),
    "platform": (
        lambda value: isinstance(value, type) and issubclass(value, Platform),
        "an Amaranth platform's class; leave out any () after it",
    ),
    "family": (
        lambda value: value in (ECP5, ICE40, ICE40_PAD),
        "ECP5, ICE40 or ICE40_PAD, from bellrook.boards.families",
    ),
    "device": (
        _sequence(_is_text),
        """a tuple of nextpnr's arguments, such as ("--45k", "--package", "CABGA381")""",
    ),
    "clock_mhz": (_is_positive, "a number above zero"),
    "bridge_baud": (
        lambda value: type(value) in (int, float) and value >= 0,
        "a number, such as 3_000_000, or 0 if there is no bridge",
    ),
    "loaders": (
        _mapping(_is_usb_id, _is_text),
        """a dict from USB ids to openFPGALoader's names, such as {FT2232H: "ecp5_evn"}""",
    ),
    "leds": (
        lambda value: _sequence(_optional(_is_pin))(value) and len(value) == 3,
        'three pins, with None for each that the board lacks, such as (("led", 0), None, None)',
    ),
    "held_high": PINS,
    "pulled_up": PINS,
    "luts": RATING,
    "rams": RATING,
    "loads_sram": FLAG,
    "sdram": FLAG,
    "has_dfu": FLAG,
    "advice": (_is_text, "a line of text"),
    "transport": (
        _optional(_instance(Transport)),
        "None, or a Transport such as Usb(), with the () after it",
    ),
    "user_offset": (
        _optional(lambda value: _is_count(value) and value in OFFSETS),
        f"None, or {SECTOR_RULE} and above 0",
    ),
    "crowded": (_mapping(_is_count, _instance(Preset)), "a dict from numbers of cores to presets"),
    "geometry": (_is_geometry, f"a Geometry that is no larger than {USUAL}"),
    "sdram_part": (
        lambda value: isinstance(value, Part) and all(map(_is_positive, astuple(value))),
        "a Part, such as Part(access_ns=6.0, setup_ns=1.5)",
    ),
    "sdram_phase": (lambda value: _is_count(value) and value in get_args(Phase), "90 or 180"),
    "long_name": (_optional(_is_text), "a line of text, or None"),
    "usb_name": (_optional(_is_text), "a word of its USB bridge's product name, or None"),
    "broken_loaders": (_mapping(_is_text, _is_text), 'a dict such as {"1.1.0": "1.1.1"}'),
}
"""For each field, a test and what it asks for."""


def wrong_fields(board: Board) -> Iterator[str]:
    for name, (test, wanted) in RULES.items():
        if not test(getattr(board, name)):
            yield f"{name} must be {wanted}"
