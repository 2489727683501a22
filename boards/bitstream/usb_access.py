"""Whether Linux lets this user open a USB device itself, as openFPGALoader must."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SYSFS, NODES = Path("/sys/bus/usb/devices"), Path("/dev")


def access_cure(usb_id: tuple[int, int]) -> str:
    """openFPGALoader's own udev rules lack some boards' ids, so this gives the rule itself."""
    vendor, product = usb_id
    rule = (
        f'SUBSYSTEM=="usb|hidraw", ATTRS{{idVendor}}=="{vendor:04x}", '
        f'ATTRS{{idProduct}}=="{product:04x}", MODE="0660", GROUP="plugdev", TAG+="uaccess"'
    )
    return (
        f"add the udev rule `{rule}` to /etc/udev/rules.d/70-bellrook.rules, join the group "
        "plugdev (`sudo usermod -aG plugdev $USER`), log in again and replug the board"
    )


@dataclass(frozen=True)
class UsbDevice:
    """``nodes`` are its files under /dev. A CMSIS-DAP bridge has a second, as a HID device."""

    usb_id: tuple[int, int]
    nodes: list[Path]

    def __str__(self) -> str:
        return "USB {:04x}:{:04x}".format(*self.usb_id)

    def denial(self) -> str | None:
        """The fault with its cure, unless every node may be opened."""
        for node in self.nodes:
            if node.exists() and not os.access(node, os.R_OK | os.W_OK):
                return f"you may not open {node} ({self}); {access_cure(self.usb_id)}"
        return None


def _device(folder: Path) -> UsbDevice:
    vendor, product = (int((folder / name).read_text(), 16) for name in ("idVendor", "idProduct"))
    bus, number = (int((folder / name).read_text()) for name in ("busnum", "devnum"))
    hid_nodes = [NODES / path.name for path in sorted(folder.glob("*:*/*/hidraw/hidraw*"))]
    return UsbDevice((vendor, product), [NODES / f"bus/usb/{bus:03}/{number:03}", *hid_nodes])


def usb_devices(usb_ids: Collection[tuple[int, int]]) -> Iterator[UsbDevice]:
    """Those plugged in, with a serial port or without. Other systems than Linux show none."""
    for folder in sorted(SYSFS.glob("*")):
        with suppress(OSError):  # It is an interface and no device, or has just been unplugged.
            if (device := _device(folder)).usb_id in usb_ids:
                yield device
