"""Tells from the start of a board's flash whether a bootloader may live there."""

import re

HEAD_BYTES = 1024
"""Enough for a bitstream's padding, comment and first commands."""

FLASH_BYTES = 1 << 24
"""As far as these FPGAs can address."""

SECTOR_BYTES = 0x1_0000
"""A flash is erased in sectors, so a write that starts within one destroys what comes before."""

OFFSETS = range(0, FLASH_BYTES, SECTOR_BYTES)
SECTOR_RULE = f"a multiple of {SECTOR_BYTES:#x} below {FLASH_BYTES:#x}"

ECP5_CONTROL = re.compile(rb"\xff\xff\xbd\xb3.{,64}?\x22\0\0\0(.{4})", re.DOTALL)
"""The preamble, and soon after it the command that sets control register 0."""

MULTIBOOT = 1 << 20
"""The bit of that register which lets an image hand over to another, as a bootloader must."""

ICE40_COMMAND = re.compile(rb"\x7e\xaa\x99\x7e(.)", re.DOTALL)
SET_OSCILLATOR = b"\x51"
"""An iCE40's bitstream begins with this command. A table of several images begins with another."""


def may_overwrite(head: bytes) -> bool:
    """Only a blank flash, or an ordinary bitstream: what is not understood is kept."""
    if control := ECP5_CONTROL.search(head):
        return not int.from_bytes(control[1], "big") & MULTIBOOT
    if command := ICE40_COMMAND.search(head):
        return command[1] == SET_OSCILLATOR
    return not head.strip(b"\xff")
