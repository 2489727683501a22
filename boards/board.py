"""What Bellrook needs to know about a board."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from amaranth.build import Platform

from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import LARGE, LEAN, Preset
from bellrook.hdl.spec.evaluators import CLASSIC

from .families import Family
from .memory.margins import USUAL_PART, Part, Phase
from .memory.timing import USUAL, Geometry
from .transport.baud import RATES, link_clocks_hz, possible_rates
from .transport.interface import Transport
from .transport.own_clock import OwnClock
from .transport.uart import Uart
from .transport.usb import Usb

FT231X, FT2232H, FT4232H = (0x0403, 0x6015), (0x0403, 0x6010), (0x0403, 0x6011)
ICELINK = 0x1D50, 0x602B
"""USB vendor and product ids."""

Pin = tuple[str, int] | tuple[str, int, str]
"""An amaranth-boards resource's name and number, and its subsignal if it has several."""


FILLING_AN_85F = [LARGE, LARGE, LARGE, replace(LEAN, neurons=LARGE.neurons), LEAN]
"""For one core to five."""

WITHIN_AN_85F = [
    replace(preset, table_bits=local, shared_bits=shared, external_memory=False)
    for preset, local, shared in zip(
        FILLING_AN_85F, (11, 11, 9, 9, 9), (14, 13, 13, 13, 14), strict=True
    )
]
"""The same with no memory beside it. The tables get what is left of the 208 block RAMs."""


def by_cores(presets: Iterable[Preset], name: str, **changes: Any) -> dict[int, Preset]:
    """Gives a board's name to the ``presets`` for one core, for two, and so on."""
    return {
        cores: replace(preset, name=name, cores=cores, **changes)
        for cores, preset in enumerate(presets, 1)
    }


@dataclass(frozen=True)
class Board:
    """
    preset
        The chip's size here. Its name is the board's, unless that is a ``long_name``, which the
        chip has no room to report.
    platform, family, device
        The amaranth-boards class; its FPGA family; nextpnr's arguments for the part.
    clock_mhz
        The clock to aim for.
    bridge_baud
        The top rate of the USB serial bridge, or 0 if there is none.
    loaders
        openFPGALoader's name for the board and any more arguments, by the USB id of each
        revision's bridge.
    leds
        For alive, busy and error. Any may be None.
    held_high
        Pins that must be driven high.
    pulled_up
        Pins to leave as inputs, so that the pull-up which their resource names holds them high.
    luts, rams
        What the maker rates the part for, if nextpnr offers more. A build past either fails.
    loads_sram
        False if the FPGA can be configured from its flash alone.
    user_offset
        Where in the flash the board's bootloader, if it has one, looks for a user's bitstream.
    advice
        What to check if the chip does not answer after loading.
    transport
        What carries the chip's bytes, if not a UART to the serial bridge.
    sdram
        The platform's ``sdram`` holds the cores' shared table. Without it, the table is in block
        RAM. A preset that has not allowed for that gets the classic evaluator, which leaves the
        room.
    geometry
        That SDRAM's banks, rows and columns, if they are not a ULX3S's.
    sdram_part, sdram_phase
        Its times at the pins, if they are not a ULX3S's; and how late its clock is, in degrees.
    usb_name
        A word that its USB bridge's product name has, and no other product's.
    broken_loaders
        The versions of openFPGALoader that cannot load it, each with the first that can again.
    has_dfu
        It is loaded through a USB bootloader, which chooses the place in the flash itself.
    crowded
        Presets for other numbers of cores, where those leave more room or less. A build that asks
        for another width of network, and not for cores, gets the most cores that have that width.
    """

    preset: Preset
    title: str
    platform: type[Platform]
    family: Family
    device: tuple[str, ...]
    clock_mhz: float
    bridge_baud: int
    loaders: Mapping[tuple[int, int], str]
    leds: tuple[Pin | None, Pin | None, Pin | None] = (("led", 0), ("led", 1), ("led", 2))
    held_high: tuple[Pin, ...] = ()
    luts: int | None = None
    loads_sram: bool = True
    advice: str = "check its cable and power"
    transport: Transport | None = None
    pulled_up: tuple[Pin, ...] = ()
    rams: int | None = None
    user_offset: int | None = None
    sdram: bool = False
    crowded: Mapping[int, Preset] = field(default_factory=dict)
    geometry: Geometry = USUAL
    has_dfu: bool = False
    long_name: str | None = None
    sdram_part: Part = USUAL_PART
    sdram_phase: Phase = 90
    usb_name: str | None = None
    broken_loaders: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A user's file may give anything here, and is told of that once it has been read.
        if isinstance(self.preset, Preset) and self.preset.has_memory_port and not self.sdram:
            preset = self.preset.with_evaluator(CLASSIC.kind).self_contained()
            object.__setattr__(self, "preset", preset)

    @property
    def name(self) -> str:
        return self.long_name or self.preset.name

    @property
    def has_usb(self) -> bool:
        """On the FPGA's own pins."""
        return isinstance(self.transport, Usb)

    @property
    def oscillator_hz(self) -> int:
        return round(float(self.platform().default_clk_frequency))

    def is_named_by(self, usb_id: tuple[int, int], product: str) -> bool:
        """Whether a USB serial port says that it is this board's. Its id alone is any product's."""
        if self.transport and self.transport.is_at(usb_id, product):
            return True
        named = self.usb_name is not None and self.usb_name.lower() in product.lower()
        return named and usb_id in self.loaders

    def chosen_transport(self, clock_hz: int, baud: int | None = None) -> Transport:
        """The board's own, or else a UART, which runs as fast as it can unless given ``baud``.

        The UART gets a clock of its own only if the chip's clock cannot make that rate.
        """
        if self.transport:
            if baud is not None:
                raise ChipError(f"{self.name} has no UART, so it takes no --baud")
            return self.transport
        on_chip_clock = possible_rates(clock_hz, self.bridge_baud)
        rates = RATES if self.family.has_link_pll else on_chip_clock
        offered = sorted((rate for rate in rates if rate <= self.bridge_baud), reverse=True)
        if baud is None:
            baud = max(offered, default=min(RATES))
        if baud not in offered:
            raise ChipError(
                f"{self.name} cannot make {baud} baud at {clock_hz / 1e6:.2f} MHz; "
                f"choose from {offered}{', or another --clock' * (not self.family.has_link_pll)}"
            )
        if baud in on_chip_clock:
            return Uart(baud)
        plls = (self.family.pll.nearest(self.oscillator_hz, hz) for hz in link_clocks_hz(baud))
        pll = next(at for at in plls if baud in possible_rates(at.output_hz, baud))
        return OwnClock(Uart(baud), pll)
