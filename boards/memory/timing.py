"""The rules of the boards' SDRAMs, in nanoseconds and in cycles.

Batches of the ULX3S carry an MT48LC16M16A2, an IS42S16160G, an AS4C16M16SA or an AS4C32M16SB. Each
figure suits the slowest of them, and the usual geometry is the smallest's. The other boards' parts
need no longer waits. ``margins.py`` has what differs between the parts.
"""

import math
from dataclasses import dataclass

from bellrook.hdl.errors import ChipError

BANK_BITS, ROW_BITS, COLUMN_BITS, PIN_BITS = 2, 13, 9, 16

BURST = 4
"""Columns in an access, and so the cycles for which it has the data pins."""

BURST_BITS = BURST.bit_length() - 1

WORD_BITS = BURST * PIN_BITS

CAS_LATENCY = 2
"""Cycles from a read to its first data. The parts allow this up to ``FASTEST_HZ``."""

FASTEST_HZ = 100_000_000

SLOWEST_HZ = 10_000_000
"""Below this, refreshing would take much of the time."""


@dataclass(frozen=True)
class Geometry:
    """The bits that choose a bank, a row and a column. None may be more than the usual."""

    bank_bits: int = BANK_BITS
    row_bits: int = ROW_BITS
    column_bits: int = COLUMN_BITS

    @property
    def address_bits(self) -> int:
        """Of a word, which is a burst."""
        return self.bank_bits + self.row_bits + self.column_bits - BURST_BITS


USUAL = Geometry()


@dataclass(frozen=True)
class Timing:
    """In cycles. Each is a least time, but for ``refresh_interval`` and ``read_to_data``."""

    power_up: int
    first_refreshes: int
    refresh_interval: int  # tREFI: 8,192 rows in 64 ms.
    refresh: int  # tRFC: from a refresh to any command.
    set_mode: int  # tMRD: from setting the mode to any command.
    open_to_access: int  # tRCD
    open_to_close: int  # tRAS
    open_to_open: int  # tRC, within a bank.
    close_to_open: int  # tRP
    data_to_close: int  # tWR: from a write's last data.
    read_to_write: int  # The read's data, and then a cycle in which nobody drives the pins.
    read_to_data: int  # As the controller sees both, through the pads' registers.

    @classmethod
    def at(cls, clock_hz: int, extra_read_cycles: int = 0) -> "Timing":
        if not SLOWEST_HZ <= clock_hz <= FASTEST_HZ:
            raise ChipError(
                f"the SDRAM needs a clock of {SLOWEST_HZ / 1e6:g} to {FASTEST_HZ / 1e6:g} MHz, "
                f"not {clock_hz / 1e6:g}; choose another --clock"
            )

        def cycles(ns: int) -> int:
            return math.ceil(ns * clock_hz / 1e9)

        return cls(
            power_up=cycles(200_000),
            first_refreshes=8,
            refresh_interval=cycles(7_800) - 1,
            refresh=cycles(70),
            set_mode=2,
            open_to_access=cycles(21),
            open_to_close=cycles(45),
            open_to_open=cycles(70),
            close_to_open=cycles(21),
            data_to_close=max(2, cycles(20)),
            read_to_write=CAS_LATENCY + BURST + 1,
            read_to_data=CAS_LATENCY + 1 + extra_read_cycles,
        )
