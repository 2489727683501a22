"""``selftest`` and ``doctor``"""

import json
import os
from dataclasses import replace

import pytest

from bellrook.boards.bitstream import usb_access
from bellrook.boards.bitstream.loader import Loader
from bellrook.boards.board import FT231X, ICELINK
from bellrook.boards.catalog import find_board
from bellrook.hdl.protocol.layouts import Kind
from bellrook.hdl.spec.pages import Page
from bellrook.host import ChipError
from bellrook.host.devices.connect import connect
from bellrook.host.diagnostics import doctor
from bellrook.host.diagnostics.selftest import run_checks
from bellrook.host.transport.ports import UsbPort
from commands import bellrook, script


@pytest.mark.parametrize(
    ("page", "index"),
    [(Page.PIECE_ENDGAME, 77), (Page.PIECE_SLOPE, 200), (Page.TERMS, 5), (Page.NETWORK, 0)],
)
def test_the_self_test_notices_one_word_of_memory_that_reads_zero(page, index):
    device = connect("twin", None, evaluator="classic" if page == Page.TERMS else "network")
    real = device.submit

    def submit(job):
        if (job.kind, job.arguments) == (Kind.WRITE, page.value):
            records = (index if record & 0xFF == index else record for record in job.records)
            job = replace(job, records=tuple(records))
        return real(job)

    device.submit = submit
    check = next(run_checks(device))
    assert (check.name, check.ok) == ("weight memories", False)


def test_the_self_test_passes_on_the_small_preset():
    assert bellrook("selftest", "--preset", "ice40-hx8k", "--json").json["ok"]


def test_the_doctor_gives_each_fault_its_cure(monkeypatch):
    assert bellrook("doctor", "--json").json["ok"]
    monkeypatch.setenv("CXX", "no-such-compiler")
    run = bellrook("doctor", "--json")
    [fault] = [at for at in json.loads(run.out)["findings"] if at["name"] == "C++ compiler"]
    assert (run.status, fault["ok"]) == (2, False)
    assert "name a C++ compiler" in fault["detail"]


@pytest.fixture
def faults(monkeypatch):
    """The doctor's, by name. It is spared the tools and the cache, which are slow to look at."""
    monkeypatch.setattr(doctor, "SOURCES", ())
    monkeypatch.setattr(doctor, "damaged_files", lambda root: [])
    return lambda: {finding.name: finding.detail for finding in doctor.findings() if not finding.ok}


def test_the_doctor_names_the_port_s_group_and_the_rates_that_cannot_be_set(faults, monkeypatch):
    port = UsbPort("/no/ttyUSB7", FT231X, "ULX3S", None)
    monkeypatch.setattr(doctor, "usb_ports", lambda: [port])
    monkeypatch.setattr(doctor, "unsettable_rates", lambda: [6_000_000])
    found = faults()
    assert "usermod -aG dialout" in found["/no/ttyUSB7"]
    assert "6000000 baud" in found["baud rates"]


@pytest.mark.parametrize(
    ("board", "usb_id", "node"),
    [
        ("orangecrab-25f", (0x1209, 0x5AF0), "bus/usb/001/012"),
        ("orangecrab-85f", (0x1209, 0x5AF2), "bus/usb/001/012"),
        ("icesugar-pro", ICELINK, "hidraw3"),
        ("ulx3s-85f", FT231X, "bus/usb/001/012"),
    ],
)
def test_a_forbidden_usb_device_gets_its_udev_rule(
    faults, tmp_path, monkeypatch, board, usb_id, node
):
    """Tests may run as root, whom no permission stops, so the system's refusal is staged."""
    vendor, product = (f"{number:04x}" for number in usb_id)
    device = tmp_path / "sys/1-2"
    (device / "1-2:1.3/0003:1D50:602B.0001/hidraw/hidraw3").mkdir(parents=True)
    (tmp_path / "sys/1-2:1.3").mkdir()
    for name, text in {"idVendor": vendor, "idProduct": product, "busnum": 1, "devnum": 12}.items():
        (device / name).write_text(f"{text}\n")
    forbidden = tmp_path / "dev" / node
    forbidden.parent.mkdir(parents=True)
    forbidden.touch()
    monkeypatch.setattr(usb_access, "SYSFS", tmp_path / "sys")
    monkeypatch.setattr(usb_access, "NODES", tmp_path / "dev")
    assert f"USB {vendor}:{product}" not in faults()

    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != forbidden and access(path, mode))
    loader = script(tmp_path / "loader", "echo No DFU compatible device found; exit 1")
    with pytest.raises(ChipError) as refusal:
        Loader.detect(str(loader), find_board(board), [()])
    for message in str(refusal.value), faults()[f"USB {vendor}:{product}"]:
        assert f"may not open {forbidden}" in message
        assert f'ATTRS{{idVendor}}=="{vendor}", ATTRS{{idProduct}}=="{product}"' in message
        assert "button" not in message


def test_the_version_that_cannot_load_an_icesugar_is_named(faults, tmp_path, monkeypatch):
    def loader(version):
        body = f"echo openFPGALoader v{version}; echo '- 0 -> 0x41111043'"
        return str(script(tmp_path / version, body))

    sugar = find_board("icesugar-pro")
    with pytest.raises(ChipError, match=r"1\.1\.0 cannot load icesugar-pro; install 1\.1\.1"):
        Loader.detect(loader("1.1.0"), sugar, [()])
    assert Loader.detect(loader("1.1.1"), sugar, [()]).board == sugar
    assert Loader.detect(loader("1.1.0"), find_board("icepi-zero"), [()]).cable == ()
    monkeypatch.setenv("OPENFPGALOADER", loader("1.1.0"))
    assert "cannot load icesugar-pro" in faults()["openFPGALoader"]
