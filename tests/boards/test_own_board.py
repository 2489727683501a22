"""``--board FILE.py``"""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from bellrook.boards.bitstream.top import Design
from bellrook.boards.board import Board
from bellrook.boards.catalog import find_board
from bellrook.host import ChipError
from commands import bellrook, script

PAGE = Path(__file__).parents[2] / "docs/building.md"
EXAMPLE = re.search(r"```python\n(.*?)```", PAGE.read_text(), re.S)[1]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my board.py"


def test_the_example_elaborates(file):
    file.write_text("\ufeff" + EXAMPLE.replace("\n", "\r\n"), newline="")
    files = Design.choose(find_board(str(file))).files(0)
    assert ("EHXPLLL" in files["top.il"], "uart" in files["top.lpf"]) == (True, True)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("BOARDS = [", "BOARDS = [[", ["SyntaxError"]),
        ("BOARDS", "BOARD", ["must set BOARDS"]),
        ("clock_mhz", "clock", ["line", "clock"]),
        ("import VersaECP5Platform", "import Versa", ["line", "ImportError"]),
        ("=VersaECP5Platform", "=VersaECP5Platform()", ["leave out any ()"]),
        ("family=ECP5", 'family="ecp5"', ["family must be"]),
        ("--um-45k", "--um-85k", ["does not name", "45F"]),
        ("clock_mhz=60", 'clock_mhz="60"', ["clock_mhz must be a number"]),
        ("clock_mhz=60", "clock_mhz=60, sdram=True", ["sdram", "leave sdram out"]),
        ("clock_mhz=60", 'clock_mhz=60, leds=(("lamp", 0), None, None)', ["lamp", "leds"]),
        ("clock_mhz=60", 'clock_mhz=60, leds=(("led", 0),)', ["three pins"]),
        ("clock_mhz=60", 'clock_mhz=60, leds=(("led", 0),) * 3', ["used twice", "leds"]),
        ("clock_mhz=60", 'clock_mhz=60, held_high=(("uart", 0, "tx"),)', ["uart", "held_high"]),
        ("clock_mhz=60", 'clock_mhz=60, pulled_up=(("spi_flash_1x", 0),)', ["subsignal"]),
        ("clock_mhz=60", "clock_mhz=60, user_offset=0x8000", ["user_offset", "multiple of"]),
        ("clock_mhz=60", "clock_mhz=60, user_offset=0", ["user_offset", "above 0"]),
        ("12_000_000", "9600", ["bridge_baud must be 115200"]),
        ('"versa-45f"', '"versa", cores="2"', ["line", "cores must be"]),
        ("versa-45f", "../versa", ["slashes"]),
        ("versa-45f", "ulx3s-85f", ["is taken"]),
        ("versa-45f", "a name that is far too long", ["1 to 16"]),
    ],
)
def test_a_mistake_is_named_before_any_build(file, monkeypatch, right, wrong, words):
    monkeypatch.setattr(Design, "files", None)
    assert right in EXAMPLE
    file.write_text(EXAMPLE.replace(right, wrong))
    bellrook("build", "--board", file).refused(file.name, *words)


WRONG = "None 'text' '' -1 1.5 float('nan') True (0,1,2) [[]] {1:2} Usb"
RIGHT_TOO = {
    "None": "luts rams transport user_offset long_name usb_name",
    "'text'": "title advice long_name usb_name",
    "1.5": "clock_mhz",
    "True": "loads_sram sdram has_dfu",
}


@pytest.mark.parametrize("field", [field.name for field in fields(Board)])
def test_any_field_of_the_wrong_kind_is_named(file, field):
    usb = "from bellrook.boards.transport.usb import Usb"
    for value in WRONG.split():
        if field not in RIGHT_TOO.get(value, "").split():
            file.write_text(f"{EXAMPLE}{usb}\nBOARDS = [replace(BOARDS[0], {field}={value})]")
            with pytest.raises(ChipError, match=f"my board.py: {field} must be "):
                find_board(str(file))


def test_it_has_a_model_once_it_is_built_which_tells_of_later_edits(tmp_path, as_built):
    (file := tmp_path / "a,b=c.py").write_text(EXAMPLE.replace("DEFAULT", "SMALL"))
    perft = "perft", "--depth", 2, "--device", f"model:{file}"
    for command in perft, ("bench", "--board", file):
        bellrook(*command).refused("has not been built", f"bellrook build --board {file}")
    as_built(str(file))
    for line, has_changed in (
        ("# A comment.", False),
        ("VersaECP5Platform.resources[:0] = []", True),
    ):
        file.write_text(f"{file.read_text()}{line}\n")
        run = bellrook(*perft)
        assert (run.status, "400" in run.out, "has changed" in run.err) == (0, True, has_changed)
    file.write_text(file.read_text().replace("clock_mhz=60", "clock_mhz=50"))
    bellrook(*perft).refused(f"--board {file}` first\n")


def test_a_missing_file_is_named(file):
    bellrook("build", "--board", file).refused("there is no file")


def test_nextpnr_is_asked_about_the_device_before_any_build(file, tmp_path, monkeypatch):
    router = """[ "$1" = --version ] && echo '(Version nextpnr-0.11)' && exit
        echo "ERROR: Unsupported package"; exit 1"""
    for name, body in ("YOSYS", "echo 'Yosys 0.70'"), ("NEXTPNR_ECP5", router), ("ECPPACK", ""):
        monkeypatch.setenv(name, str(script(tmp_path / name, body)))
    monkeypatch.setattr(Design, "files", None)
    file.write_text(EXAMPLE.replace("CABGA381", "CABGA318"))
    bellrook("build", "--board", file).refused("refuses the device", "Unsupported package")
