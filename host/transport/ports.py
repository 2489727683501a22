"""Lists the serial ports that might be a board's, without opening any."""

import os
from dataclasses import dataclass
from pathlib import Path

from serial.tools import list_ports


@dataclass(frozen=True)
class UsbPort:
    """``socket`` is where its USB bridge is plugged in, and so is shared by the bridge's ports.

    ``address`` is the bridge's bus and device number, which only Linux tells.
    """

    path: str
    usb_id: tuple[int, int]
    description: str
    interface: int | None
    socket: str | None = None
    serial_number: str | None = None
    address: tuple[int, int] | None = None

    def __str__(self) -> str:
        return f"{self.path} ({self.description}, USB {self.usb_id[0]:04x}:{self.usb_id[1]:04x})"

    @property
    def bridge(self) -> object:
        """Equal for the ports of one bridge."""
        return self.socket or self.serial_number or self.path

    def is_for_loading(self, ports: list["UsbPort"]) -> bool:
        """A bridge that has several of the ``ports`` loads the FPGA through its first."""
        return self.interface == 0 and sum(port.bridge == self.bridge for port in ports) > 1

    def is_named(self, name: str) -> bool:
        """Links count, such as those in ``/dev/serial/by-id``."""
        return os.path.realpath(name) == os.path.realpath(self.path)


def _address(folder: str | None) -> tuple[int, int] | None:
    if folder is None:
        return None
    try:
        return int(Path(folder, "busnum").read_text()), int(Path(folder, "devnum").read_text())
    except OSError:  # It has just been unplugged.
        return None


def usb_ports() -> list[UsbPort]:
    ports = []
    for port in sorted(list_ports.comports()):
        if port.vid is not None and port.pid is not None:
            # A location ends in ":configuration.interface" if the bridge has several ports.
            socket, _, function = (port.location or "").partition(":")
            interface = function.partition(".")[2]
            ports.append(
                UsbPort(
                    path=port.device,
                    usb_id=(port.vid, port.pid),
                    description=port.description,
                    interface=int(interface) if interface.isdigit() else None,
                    socket=socket,
                    serial_number=port.serial_number,
                    address=_address(getattr(port, "usb_device_path", None)),
                )
            )
    return ports
