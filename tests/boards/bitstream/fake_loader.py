"""Stands in for openFPGALoader 0.10, quirks included, and refuses what that would not take.

The file that FAKE_BOARDS names lists the boards that are plugged in. Each call is added to it, and
so is what each board has been loaded with. It serves where a test needs USB: several bridges, DFU,
or an iCE40. test_loader.py holds what it prints against the real program.
"""

import argparse
import json
import os
import sys
from pathlib import Path

CABLES = {"ft231X": 0x6015, "ft2232": 0x6010, "ecpix5-debug": 0x6010, "ft4232": 0x6011}
CABLES |= {"dfu": 0x5AF0, "cmsisdap": None}
BOARDS = {"ulx3s": "ft231X", "ecpix5": "ecpix5-debug", "ice40_generic": "ft2232"}
BOARDS |= {"orangeCrab": "dfu", "colorlight": None, "colorlight-i5": "cmsisdap"}


def parse():
    def number(text):
        return int(text, 0)

    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("-b", "--board", choices=BOARDS, required=True)
    parser.add_argument("-c", "--cable", choices=CABLES)
    parser.add_argument("--busdev-num", type=lambda text: [*map(number, text.split(":"))])
    parser.add_argument("--ftdi-serial")
    parser.add_argument("--vid", type=number)
    parser.add_argument("--pid", type=number)
    parser.add_argument("--file-size", type=number)
    parser.add_argument("--verbose-level", type=int, default=0)
    parser.add_argument("-o", "--offset", type=number, default=0)
    action = parser.add_mutually_exclusive_group(required="orangeCrab" not in sys.argv)
    for names in ("--detect", "--dump-flash", "-f --write-flash", "-m --write-sram"):
        action.add_argument(*names.split(), action="store_true")
    parser.add_argument("file", nargs="?", type=Path)
    asked = parser.parse_args()
    if not (asked.file or asked.detect):
        parser.error("bitfile not specified")
    return asked


def open_board(boards, asked):
    serial = None if asked.board == "ice40_generic" else asked.ftdi_serial
    for board in boards:
        if (
            board["product"] == (asked.pid or CABLES[asked.cable or BOARDS[asked.board]])
            and asked.busdev_num in (None, board["address"])
            and serial in (None, board["serial"])
        ):
            if not board["forbidden"]:
                return board
            if asked.board == "colorlight-i5":
                sys.exit("JTAG init failed with: Couldn't open device. Check permissions for x")
            if asked.board != "orangeCrab":  # A bootloader that may not be opened seems absent.
                sys.exit("unable to open ftdi device: -4 (usb_open() failed)")
    if asked.board == "orangeCrab":
        sys.exit("DFU init failed with: No DFU compatible device found")
    if asked.board == "colorlight-i5":
        sys.exit("JTAG init failed with: No device found")
    sys.exit("unable to open ftdi device: -3 (device not found)")


def act(board, asked):
    if asked.board == "orangeCrab":
        if asked.file:
            board["loaded"] = [asked.file.read_text(), "DFU"]
        return
    if asked.detect:
        if asked.verbose_level > 1:
            print(f"Raw IDCODE:\n- 0 -> {board['idcode'] or 0xFFFFFFFF:#010x}")
        if board["idcode"]:
            print(f"index 0:\n\tidcode {board['idcode'] & 0x0FFFFFFF:#x}")
    elif asked.dump_flash:
        if board["flash"] is None:  # It is dumped all the same, and the exit status is 0.
            print("Jedec ID          : ff")
        head = bytes.fromhex(board["flash"] or "").ljust(asked.file_size, b"\xff")
        asked.file.write_bytes(head[: asked.file_size])
    elif board["complaint"]:
        print("\rLoading: [=====     ] 50.00%\rLoading: [==========] 100.00%", flush=True)
        sys.exit(board["complaint"])
    else:
        board["loaded"] = [asked.file.read_text(), asked.offset if asked.write_flash else "SRAM"]


def main():
    if sys.argv[1:] == ["-V"]:
        return print("openFPGALoader v0.10.0")
    path = Path(os.environ["FAKE_BOARDS"])
    state = json.loads(path.read_text())
    state["calls"].append(sys.argv[1:])
    try:
        asked = parse()
        act(open_board(state["boards"], asked), asked)
    finally:
        path.write_text(json.dumps(state))


if __name__ == "__main__":
    main()
