"""Finds the one Bellrook that is plugged in."""

from contextlib import closing, suppress
from pathlib import Path

from bellrook.boards.catalog import all_boards
from bellrook.hdl.errors import ChipError
from bellrook.hdl.toolchain.cache import cache_root
from bellrook.hdl.toolchain.fingerprint import digest

from .handshake import SilenceError, greet
from .ports import UsbPort, usb_ports
from .serial_port import SerialPort

AUTO = "auto"


def _record(port: UsbPort) -> Path:
    """A bridge with no serial number can be told from its like only while it stays plugged in."""
    bridge = port.serial_number or (port.socket, port.address)
    return cache_root() / f"port-{digest(port.usb_id, port.description, bridge, port.interface)}"


def record_port(port: UsbPort, board_name: str) -> None:
    """Notes that this board's chip has answered there. A read-only cache notes nothing."""
    with suppress(OSError, ChipError):
        _record(port).write_text(board_name)


def recorded_board(port: UsbPort) -> str | None:
    with suppress(OSError, ChipError, UnicodeError):
        return _record(port).read_text()
    return None


def _reason_to_spare(port: UsbPort, ports: list[UsbPort]) -> str | None:
    """Other products use the same USB bridges, and might act on our bytes."""
    boards = all_boards().values()
    is_named = any(board.is_named_by(port.usb_id, port.description) for board in boards)
    if port.is_for_loading(ports):
        return "is its bridge's port for loading, and was left alone"
    if not (is_named or recorded_board(port)):
        return "is not known to be a board's, and was left alone"
    return None


def find_chip() -> str:
    """The name of its port. Raises ``ChipError``, with all that was seen, unless there is one."""
    ports, found, seen = usb_ports(), [], []
    for port in ports:
        if reason := _reason_to_spare(port, ports):
            seen.append(f"{port} {reason}")
            continue
        try:
            with closing(SerialPort(port.path)) as line:
                found.append((port.path, f"{port} has {greet(line).info.preset}"))
        except SilenceError:
            seen.append(f"{port} does not answer")
        except ChipError as error:
            seen.append(str(error))
    match found:
        case [(path, _)]:
            return path
        case []:
            saw = "; ".join(seen) or "there is no USB serial port"
            raise ChipError(
                f"no Bellrook chip was found: {saw}; plug a board in and load it with "
                "`bellrook flash`, or give --device its port"
            )
    several = ", and ".join(words for _, words in found)
    raise ChipError(f"several chips were found: {several}; give --device one port, or each")
