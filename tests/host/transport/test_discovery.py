"""``--device auto``"""

from dataclasses import replace

import pytest

from bellrook.boards.board import FT231X, FT2232H
from bellrook.boards.transport.usb import USB_ID
from bellrook.host.transport import discovery, handshake
from bellrook.host.transport.ports import UsbPort
from commands import bellrook
from ports import FakeBoard, Scripted

ARDUINO = 0x2341, 0x0043


@pytest.fixture
def ports(monkeypatch, tmp_path):
    ports = []
    monkeypatch.setattr(discovery, "cache_root", lambda: tmp_path)
    monkeypatch.setattr(discovery, "usb_ports", lambda: ports)
    return ports


def moves():
    return bellrook("moves", "--device", "auto", "--json")


@pytest.mark.parametrize(
    ("usb_id", "name", "interface"), [(FT231X, "ULX3S FPGA 85K v3.0.8", 0), (USB_ID, "Bellrook", 0)]
)
def test_it_finds_the_chip_and_writes_to_no_other_port(ports, usb_id, name, interface):
    bystander = Scripted()
    with FakeBoard() as board, FakeBoard(bystander) as other:
        ports += [
            UsbPort(other.path, ARDUINO, "Uno", 0, "1-1"),
            UsbPort(other.path, USB_ID, "Someone's prototype", 0, "1-2"),
            UsbPort(other.path, FT231X, "CNC controller", 0, "1-4"),
            UsbPort(other.path, FT231X, "FT231X USB UART", 0, "1-5"),
            UsbPort(board.path, usb_id, name, interface, "1-3"),
        ]
        assert len(moves().json["moves"]) == 20
    assert bystander.heard == b""


def test_a_bridge_s_port_for_loading_is_left_alone(ports):
    jtag = Scripted()
    with FakeBoard(jtag) as first, FakeBoard() as second:
        ports += [
            UsbPort(at.path, FT2232H, "iCEBreaker V1.0e", n, "1-1")
            for n, at in enumerate([first, second])
        ]
        assert moves().status == 0
    assert jtag.heard == b""


@pytest.mark.parametrize(
    ("serial_number", "change", "is_the_same"),
    [
        ("K1", {"path": "/ttyUSB1", "socket": "2-1", "address": (2, 9)}, True),
        ("K1", {"serial_number": "K2"}, False),
        ("K1", {"interface": 2}, False),
        (None, {"path": "/ttyUSB1"}, True),
        (None, {"address": (1, 6)}, False),
    ],
)
def test_a_record_holds_for_that_very_port(ports, serial_number, change, is_the_same):
    port = UsbPort("/ttyUSB0", FT2232H, "Dual RS232-HS", 1, "1-1", serial_number, (1, 5))
    discovery.record_port(port, "ice40-hx8k")
    found = discovery.recorded_board(replace(port, **change))
    assert found == ("ice40-hx8k" if is_the_same else None)


def test_with_none_it_says_what_it_saw(ports, monkeypatch):
    monkeypatch.setattr(handshake, "SEARCH_S", 0)
    moves().refused("no USB serial port")
    with FakeBoard(Scripted()) as silent:
        ports += [
            UsbPort("/uno", ARDUINO, "Uno", 0, "1-1"),
            UsbPort(silent.path, FT231X, "ULX3S", 0, "1-2"),
            UsbPort("/gone", FT231X, "ULX3S", 0, "1-3"),
        ]
        moves().refused("2341:0043", "left alone", silent.path, "does not answer", "/gone")


def test_with_several_it_names_them(ports):
    with FakeBoard() as one, FakeBoard() as two:
        ports += [UsbPort(at.path, FT231X, "ULX3S", 0, at.path) for at in (one, two)]
        moves().refused("several", one.path, two.path)
