"""Greg Davill's OrangeCrab, revision 0.2, with either of its FPGAs. Its DDR3 goes unused."""

from dataclasses import replace

from amaranth_boards.orangecrab_r0_2 import OrangeCrabR0_2_25FPlatform, OrangeCrabR0_2_85FPlatform

from bellrook.hdl.presets import MEDIUM

from .board import WITHIN_AN_85F, Board, by_cores
from .families import ECP5
from .transport.usb import Usb

SMALL = Board(
    preset=replace(MEDIUM, name="orangecrab-25f", shared_bits=10, external_memory=False),
    title="OrangeCrab with an ECP5 25F",
    platform=OrangeCrabR0_2_25FPlatform,
    family=ECP5,
    device=("--25k", "--package", "CSFBGA285", "--speed", "8"),
    clock_mhz=66,
    bridge_baud=0,
    transport=Usb(),
    loaders={(0x1209, 0x5AF0): "orangeCrab", (0x1209, 0x5AF2): "orangeCrab --pid 0x5af2"},
    has_dfu=True,
    loads_sram=False,
    leds=(("rgb_led", 0, "g"), ("rgb_led", 0, "b"), ("rgb_led", 0, "r")),
    advice="hold its button down while you plug it in, to start its bootloader",
)

PRESETS = by_cores(WITHIN_AN_85F, "orangecrab-85f")

LARGE = replace(
    SMALL,
    preset=PRESETS[2],
    crowded=PRESETS,
    title="OrangeCrab with an ECP5 85F",
    platform=OrangeCrabR0_2_85FPlatform,
    device=("--85k", "--package", "CSFBGA285", "--speed", "8"),
    clock_mhz=72,
)

BOARDS = [SMALL, LARGE]
