"""Which USB bridge ``flash`` loads a board through, and on which port the chip must then answer.

Other products use the same bridges, and might act on our bytes or on JTAG's pulses. So a bridge is
used only if its name or an earlier load shows it to be the board's, or the user says so.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bellrook.boards.catalog import all_boards
from bellrook.hdl.errors import BuildError, ChipError
from bellrook.host.cli.console import note
from bellrook.host.devices.link_device import LinkDevice
from bellrook.host.transport.discovery import AUTO, record_port, recorded_board
from bellrook.host.transport.handshake import SilenceError
from bellrook.host.transport.ports import UsbPort, usb_ports
from bellrook.host.transport.serial_port import PortError, SerialPort

if TYPE_CHECKING:
    from bellrook.boards.board import Board

RETURN_S = 5.0
"""How long a port may stay away after openFPGALoader has used its bridge."""


def _attempts() -> Iterator[bool]:
    """Says, for each attempt, whether it is the last."""
    deadline_s = time.monotonic() + RETURN_S
    while time.monotonic() < deadline_s:
        yield False
        time.sleep(0.1)
    yield True


def _patiently_opened(path: str) -> SerialPort:
    """A port that has just come back is root's for a moment."""
    for last in _attempts():
        try:
            return SerialPort(path)
        except PortError:
            if last:
                raise
    raise AssertionError("the last attempt returns or raises")


def _chip_at(path: str) -> LinkDevice | None:
    for _ in _attempts():
        with suppress(SilenceError):
            return LinkDevice(_patiently_opened(path))
    return None


def _agrees(question: str, *, by_default: bool) -> bool:
    """With nobody to answer, the answer is no."""
    note(f"{question} {'[Y/n]' if by_default else '[y/N]'}")
    line = sys.stdin.readline() if sys.stdin else ""
    answer = line.strip().lower()
    return answer in ("y", "yes") or (by_default and line != "" and answer == "")


def _named_port(option: str | None) -> str | None:
    if option in ("sim", "twin"):
        raise ChipError(f"{option} cannot be flashed; give --device the board's serial port")
    name = option or os.environ.get("BELLROOK_DEVICE")
    return None if name in ("", "sim", "twin", AUTO) else name


def _is_present(name: str) -> bool:
    return "://" in name or os.path.exists(name) or any(at.is_named(name) for at in usb_ports())


def _is_known(port: UsbPort, board: "Board") -> bool:
    return board.is_named_by(port.usb_id, port.description) or recorded_board(port) == board.name


def _chosen_bridge(board: "Board", named: str | None, ports: list[UsbPort]) -> UsbPort:
    """One of the ``ports``, which stands for its whole bridge."""
    for port in ports:
        if named and port.is_named(named):
            return port
    known = {port.bridge: port for port in ports if _is_known(port, board)}
    if len(known) == 1:
        return known.popitem()[1]
    others = {port.bridge: port for port in ports if port.bridge not in known}
    for port in (*known.values(), *others.values()):
        if _agrees(f"Is {port} the board's port?", by_default=True):
            return port
    raise ChipError(
        "it is not clear which device is the board, so none was loaded; give --device one of "
        + ", ".join(port.path for port in ports)
    )


def _refuse_another_board(board: "Board", port: UsbPort) -> None:
    """Its FPGA may be the same part on other pins. A user's own file may describe any board."""
    boards = all_boards()
    names = [name for name, at in boards.items() if at.is_named_by(port.usb_id, port.description)]
    if names and board.name in boards and board.name not in names:
        raise ChipError(
            f"{port} is no {board.name}, so it was not loaded; choose from {', '.join(names)}"
        )


def _selection(board: "Board", port: UsbPort, ports: list[UsbPort]) -> tuple[str, ...]:
    """openFPGALoader's arguments for the bridge of ``port`` and no other."""
    if port.address:
        return "--busdev-num", ":".join(map(str, port.address))
    others = [other for other in ports if other.bridge != port.bridge]
    if not others:
        return ()
    is_unique = all(other.serial_number != port.serial_number for other in others)
    # Without JTAG, openFPGALoader takes the first bridge whatever serial number it is given.
    if board.family.has_jtag and port.serial_number and is_unique:
        return "--ftdi-serial", port.serial_number
    raise ChipError(f"openFPGALoader cannot tell {port} from its like; unplug the others")


@dataclass(frozen=True)
class Connection:
    """``cables`` are openFPGALoader's arguments: for the ``bridge``, or else for each revision.

    ``named`` is the port that the user gave, which may be a separate adapter's or a URL.
    """

    board: "Board"
    named: str | None
    bridge: UsbPort | None
    cables: list[tuple[str, ...]]

    @classmethod
    def choose(cls, board: "Board", option: str | None) -> "Connection":
        """Asks every question and tries every port, and writes nothing."""
        named = _named_port(option)
        if named and (not board.has_usb or _is_present(named)):
            SerialPort(named).close()
        if ports := [port for port in usb_ports() if port.usb_id in board.loaders]:
            bridge = _chosen_bridge(board, named, ports)
            _refuse_another_board(board, bridge)
            cable = "-b", *board.loaders[bridge.usb_id].split(), *_selection(board, bridge, ports)
            connection = cls(board, named, bridge, [cable])
            connection.check_ports()
            return connection
        question = "The board shows no serial port, so its chip cannot be tested. Load it anyway?"
        if not (named or board.has_usb or _agrees(question, by_default=False)):
            raise ChipError(
                f"no port of a {board.name} was found, so nothing was loaded; plug it in, with a "
                "cable that carries data, or give --device its port"
            )
        return cls(board, named, None, [("-b", *name.split()) for name in board.loaders.values()])

    def _has(self, port: UsbPort) -> bool:
        if self.bridge and not self.board.has_usb:
            return port.bridge == self.bridge.bridge
        return _is_known(port, self.board)

    def _paths(self) -> list[str]:
        """Where the chip may answer. A port may have another name each time that it appears."""
        if self.named and not self.board.has_usb:
            return [self.named]
        for _ in _attempts():
            if self.named and _is_present(self.named):
                return [self.named]
            ports = usb_ports()
            if paths := [at.path for at in ports if self._has(at) and not at.is_for_loading(ports)]:
                return paths
        return []

    def check_ports(self) -> None:
        """Opens each. If the FPGA itself is the USB device, there is none until it is loaded."""
        if self.board.has_usb or not (self.named or self.bridge):
            return
        if not (paths := self._paths()):
            raise ChipError(f"{self.bridge} has gone, so nothing was loaded; plug it in again")
        for path in paths:
            _patiently_opened(path).close()

    def answering_chip(self, build: int, hint: str) -> LinkDevice:
        """The chip that reports this ``build``. Its port is recorded, for ``--device auto``."""
        if not (paths := self._paths()):
            raise BuildError(f"the load is unconfirmed: no port of the board has appeared; {hint}")
        problem = f"nothing answers on {' or '.join(paths)}"
        for path in paths:
            device = _chip_at(path)
            if device and device.info.build == build:
                for port in usb_ports():
                    if port.is_named(path):
                        record_port(port, self.board.name)
                return device
            if device:
                device.close()
                problem = f"another bitstream still answers on {path}"
        raise BuildError(f"loading did not work: {problem}; {hint}")
