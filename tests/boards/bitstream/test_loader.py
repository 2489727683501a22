"""``flash`` with the real openFPGALoader, and a model of an ECP5 on the loopback address.

The model speaks Xilinx Virtual Cable, a protocol that carries JTAG's pins over TCP. To try another
version of openFPGALoader, put it first on PATH.
"""

import json
import os
import random
import shlex
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from bellrook.boards.bitstream.manifest import MANIFEST, Entry, as_manifest, checksum
from bellrook.boards.catalog import all_boards
from bellrook.hdl.protocol.layouts import VERSION
from bellrook.hdl.spec.techniques import SEARCH_VERSION
from bellrook.host.cli.hardware import connection
from commands import bellrook, script
from ports import FakeBoard, Scripted

REAL = shutil.which("openFPGALoader")
pytestmark = pytest.mark.skipif(
    not (REAL or os.environ.get("CI")), reason="openFPGALoader is not installed"
)

IDCODES = {
    "LFE5U-12F": 0x21111043,
    "LFE5U-25F": 0x41111043,
    "LFE5U-45F": 0x41112043,
    "LFE5U-85F": 0x41113043,
    "LFE5UM-85F": 0x01113043,
    "LFE5UM5G-85F": 0x81113043,
}
JTAG_BOARDS = {
    name: board.platform.device
    for name, board in all_boards().items()
    if board.family.has_jtag and not board.has_dfu
}


def tap_states():
    """IEEE 1149.1: each state's successors, for TMS low and high."""
    states = {"reset": ("idle", "reset"), "idle": ("idle", "select DR")}
    for register, other in ("DR", "select IR"), ("IR", "reset"):
        capture, shift, exit1, pause, exit2, update = (
            f"{step} {register}"
            for step in ("capture", "shift", "exit1", "pause", "exit2", "update")
        )
        states |= {
            f"select {register}": (capture, other),
            capture: (shift, exit1),
            shift: (shift, exit1),
            exit1: (pause, update),
            pause: (pause, exit2),
            exit2: (shift, update),
            update: ("idle", "select DR"),
        }
    return states


def as_bytes(bits):
    """A bitstream and SPI both send a byte's highest bit first."""
    starts = range(0, len(bits) - 7, 8)
    return bytes(int("".join(map(str, bits[start : start + 8])), 2) for start in starts)


class Flash:
    """A Winbond W25Q128, of which the first four megabytes are there."""

    PROGRAM, READ, STATUS, ENABLE_WRITE, IDENTIFY = 0x02, 0x03, 0x05, 0x06, 0x9F

    def __init__(self, start=b""):
        self.content, self._writable = bytearray(start.ljust(4 << 20, b"\xff")), False

    def next_byte(self, heard):
        """What it sends after these bytes of a command."""
        command, address = heard[0], int.from_bytes(heard[1:4])
        if command == self.READ and len(heard) >= 4:
            return self.content[address + len(heard) - 4]
        if command == self.IDENTIFY:
            return (b"\xef\x40\x18" + bytes(len(heard)))[len(heard) - 1]
        return 2 * self._writable if command == self.STATUS else 0

    def deselect(self, heard):
        command, address = heard[0], int.from_bytes(heard[1:4])
        erased = {0x20: 1 << 12, 0x52: 1 << 15, 0xD8: 1 << 16}.get(command)
        if erased and self._writable:
            start = address - address % erased
            self.content[start : start + erased] = b"\xff" * erased
        if command == self.PROGRAM and self._writable:
            for place, byte in enumerate(heard[4:], address):
                self.content[place] &= byte
        if erased or command in (self.PROGRAM, self.ENABLE_WRITE):
            self._writable = command == self.ENABLE_WRITE


class SilentFlash:
    """Its output is stuck at a ``level``. It notes the commands that it is given."""

    content = b""

    def __init__(self, level):
        self._level, self.commands = level, set()

    def next_byte(self, heard):
        return self._level

    def deselect(self, heard):
        self.commands.add(heard[0])


class Ecp5:
    """The JTAG port, as far as loading needs it. ``sram`` is the bitstream that it last took."""

    STATES = tap_states()
    READ_ID, READ_STATUS, ENABLE, DISABLE, ERASE = 0xE0, 0x3C, 0xC6, 0x26, 0x0E
    BITSTREAM, REFRESH, TO_FLASH = 0x7A, 0x79, 0x3A

    def __init__(self):
        self.idcode, self.flash, self.sram = IDCODES["LFE5U-85F"], Flash(), None
        self.instructions = set()
        self._state, self._instruction, self._enabled = "reset", self.READ_ID, False
        self._heard, self._spi_heard, self._sending = [], b"", 0

    def clock(self, tms, tdi):
        """One cycle of TCK. Returns TDO, which is pulled up if there is no FPGA."""
        state, tdo = self._state, 1
        if state == "reset":
            self._instruction = self.READ_ID
        elif state.startswith("capture"):
            self._heard, self._spi_heard = [], b""
        elif state.startswith("shift"):
            tdo = self._data_out() if state == "shift DR" else 0
            self._heard.append(tdi)
        elif state == "update IR":
            self._obey(as_bytes(self._heard[::-1])[0])
        elif state == "update DR" and self._instruction == self.BITSTREAM and self._enabled:
            self.sram = as_bytes(self._heard)
        elif state == "update DR" and self._instruction == self.TO_FLASH:
            self.flash.deselect(as_bytes(self._heard))
        self._state = self.STATES[state][tms]
        return tdo if self.idcode else 1

    def _data_out(self):
        count = len(self._heard)
        if self._instruction == self.READ_ID:
            return (self.idcode or 0) >> count & 1 if count < 32 else self._heard[count - 32]
        if self._instruction == self.READ_STATUS:
            return {8: self.sram is not None, 9: self._enabled}.get(count, 0)
        if self._instruction != self.TO_FLASH or count < 8:
            return 0
        if count % 8 == 0:
            self._spi_heard += as_bytes(self._heard[-8:])
            self._sending = self.flash.next_byte(self._spi_heard)
        return self._sending >> 7 - count % 8 & 1

    def _obey(self, instruction):
        self._instruction = instruction
        self.instructions.add(instruction)
        if instruction in (self.ENABLE, self.DISABLE):
            self._enabled = instruction == self.ENABLE
        elif instruction == self.ERASE and self._enabled:
            self.sram = None
        elif instruction == self.REFRESH and b"\xbd\xb3" in self.flash.content[:64]:
            self.sram = b"from the flash"


class Cable(socketserver.StreamRequestHandler):
    def _read(self, size):
        # The client sends a command in two pieces, and holds the second until the first is acked.
        if hasattr(socket, "TCP_QUICKACK"):
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return self.rfile.read(size)

    def handle(self):
        while name := self._read(6):
            if name == b"getinf":
                self._read(2)
                self.wfile.write(b"xvcServer_v1.0:4096\n")
            elif name == b"settck":
                self.wfile.write(self._read(5)[1:])
            else:
                self._shift(int.from_bytes(self._read(4), "little"))

    def _shift(self, cycles):
        size, fpga = (cycles + 7) // 8, self.server.fpga
        tms, tdi = (int.from_bytes(self._read(size), "little") for _ in range(2))
        tdo = sum(fpga.clock(tms >> at & 1, tdi >> at & 1) << at for at in range(cycles))
        self.wfile.write(tdo.to_bytes(size, "little"))


@pytest.fixture
def fpga(tmp_path, monkeypatch):
    """Whichever board openFPGALoader is told of, its cable leads to this."""
    with socketserver.TCPServer(("127.0.0.1", 0), Cable) as server:
        server.fpga = Ecp5()
        cable = f"-c xvc-client --ip 127.0.0.1 --port {server.server_address[1]}"
        loader = script(tmp_path / "loader", f'exec {shlex.quote(REAL)} "$@" {cable}')
        monkeypatch.setenv("OPENFPGALOADER", str(loader))
        monkeypatch.setattr(connection, "usb_ports", list)
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server.fpga
        server.shutdown()
        thread.join()


def image(part="LFE5U-85F", *, bootloader=False):
    """It begins as ecppack's does, but for the comment before it, which is not loaded."""
    start = f"ffffffbdb3 ffffffff 3b000000 e2000000 {IDCODES[part]:08x} 22000000"
    control = "40100000" if bootloader else "40000000"
    return bytes.fromhex(start + control) + random.Random(1).randbytes(1500)


@pytest.fixture
def flash(tmp_path, monkeypatch):
    """Loads a released bitstream. The chip that would then answer is left to test_flash.py."""

    def stop(self, build, hint):
        raise connection.ChipError(f"loaded; {hint}")

    def run(*options, board="ulx3s-85f", name="chip.bit"):
        file = tmp_path / name
        file.write_bytes(b"\xff\x00Part: any\x00" + image(JTAG_BOARDS[board]))
        facts = 0, 1, 60_000_000, 1_000_000, [], checksum(file), VERSION, SEARCH_VERSION
        (tmp_path / MANIFEST).write_text(as_manifest([Entry(name, board, *facts)]))
        return bellrook("flash", "--bitstream", file, "--device", port.path, *options)

    monkeypatch.setattr(connection.Connection, "answering_chip", stop)
    with FakeBoard(Scripted()) as port:
        yield run


def assert_loaded(run):
    run.refused("loaded;")
    assert "openFPGALoader failed" not in run.err


@pytest.mark.parametrize("board", JTAG_BOARDS)
def test_every_board_with_jtag_gets_its_bitstream(fpga, flash, board):
    fpga.idcode = IDCODES[JTAG_BOARDS[board]]
    assert_loaded(flash(board=board))
    assert fpga.sram == image(JTAG_BOARDS[board])
    assert fpga.TO_FLASH not in fpga.instructions


@pytest.mark.parametrize("board", ["ulx3s-12f", "ulx3s-25f", "ulx3s-85f", "ecpix5-85f"])
def test_every_other_part_is_refused_by_its_true_name(fpga, flash, board):
    for part in sorted(IDCODES.keys() - {JTAG_BOARDS[board]}):
        fpga.idcode = IDCODES[part]
        flash("--persist", board=board).refused(f"has an {part},", JTAG_BOARDS[board])
    fpga.idcode = None
    flash("--persist", board=board).refused("no FPGA")
    assert fpga.instructions == set()


@pytest.mark.parametrize("name", ["chip.bit.1", "chip", "chip.svf.bit", "chip.bit.gz"])
def test_a_bitstream_s_name_does_not_matter(fpga, flash, name):
    assert_loaded(flash(name=name))
    assert fpga.sram == image()


@pytest.mark.parametrize(
    ("before", "options", "offset"),
    [
        (b"", [], 0),
        (image("LFE5U-45F") + bytes(4000), [], 0),
        (image(bootloader=True), [], 0x200000),
        (b"something unknown", [], 0x200000),
        (image(bootloader=True), ["--offset", 0], 0),
        (image(bootloader=True), ["--offset", "0x300000"], 0x300000),
    ],
    ids=["blank", "ordinary", "bootloader", "unknown", "told to", "told where"],
)
def test_the_flash_is_written_where_it_harms_no_bootloader(fpga, flash, before, options, offset):
    fpga.flash = Flash(before)
    run = flash("--persist", *options)
    run.refused("loaded;")
    assert fpga.flash.content[offset:].startswith(image())
    assert fpga.flash.content[:offset] == Flash(before).content[:offset]
    assert ("its start is kept" in run.err) == (offset == 0x200000)


def test_a_bootloader_that_the_owner_added_stops_it(fpga, flash):
    fpga.idcode, fpga.flash = IDCODES["LFE5U-25F"], Flash(image(bootloader=True))
    flash("--persist", board="icepi-zero").refused("with a bootloader", "--offset")
    assert fpga.flash.content == Flash(image(bootloader=True)).content


@pytest.mark.parametrize("level", [0x00, 0xFF])
@pytest.mark.parametrize("board", ["ulx3s-25f", "icepi-zero"])
def test_a_flash_that_does_not_answer_is_not_written(fpga, flash, board, level):
    fpga.idcode, fpga.flash = IDCODES["LFE5U-25F"], SilentFlash(level)
    flash("--persist", board=board).refused("cannot be read", "--offset")
    assert Flash.IDENTIFY in fpga.flash.commands
    assert Flash.ENABLE_WRITE not in fpga.flash.commands


def test_a_missing_port_is_found_out_before_the_board_is_touched(fpga, flash, tmp_path):
    flash("--persist", "--device", tmp_path / "ttyUSB9").refused("no device", "ttyUSB9")
    assert fpga.instructions == set()


@pytest.mark.parametrize(
    ("call", "idcode", "head"),
    [
        ("--detect --verbose-level 2", IDCODES["LFE5U-12F"], ""),
        ("--detect --verbose-level 2", None, ""),
        ("--dump-flash --file-size 64 head.bin", IDCODES["LFE5U-85F"], image().hex()),
        ("--dump-flash --file-size 64 head.bin", IDCODES["LFE5U-85F"], None),
    ],
    ids=["a 12F", "no FPGA", "a flash", "a silent flash"],
)
def test_the_stand_in_says_only_what_version_0_10_says(fpga, tmp_path, call, idcode, head):
    if "v0.10." not in subprocess.run([REAL, "-V"], capture_output=True, text=True).stdout:
        pytest.skip("the stand-in is of openFPGALoader 0.10")
    fpga.idcode = idcode
    fpga.flash = SilentFlash(0xFF) if head is None else Flash(bytes.fromhex(head))
    board = {"product": 0x6015, "address": None, "serial": None, "forbidden": False}
    state = {"boards": [board | {"idcode": idcode, "flash": head}], "calls": []}
    (tmp_path / "boards.json").write_text(json.dumps(state))

    def outcome(*program):
        dump = tmp_path / "head.bin"
        dump.unlink(missing_ok=True)
        done = subprocess.run(
            [*program, "-b", "ulx3s", *call.split()],
            cwd=tmp_path,
            env=os.environ | {"FAKE_BOARDS": "boards.json"},
            capture_output=True,
            text=True,
        )
        return (done.returncode, dump.exists() and dump.read_bytes()), done.stdout.splitlines()

    real, real_lines = outcome(os.environ["OPENFPGALOADER"])
    fake, fake_lines = outcome(sys.executable, Path(__file__).with_name("fake_loader.py"))
    assert fake == real
    assert set(fake_lines) - set(real_lines) == set()
