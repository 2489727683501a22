"""Finds a board, reads its flash and loads it, all with openFPGALoader."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bellrook.boards.board import Board
from bellrook.boards.bootloader import FLASH_BYTES, HEAD_BYTES, OFFSETS, SECTOR_RULE, may_overwrite
from bellrook.hdl.errors import ChipError
from bellrook.hdl.toolchain.tools import first_line

from .usb_access import access_cure, usb_devices

log = logging.getLogger("bellrook")

INSTALL = (
    "install it (`apt install openfpgaloader`, `brew install openfpgaloader` or oss-cad-suite)"
)
CURES = {
    "device not found": "plug it in, with a cable that carries data",
    "No device found": "plug it in, with a cable that carries data",
    "No DFU compatible device": "{advice}",
    "TDO is stuck": "the USB bridge answers, but no FPGA does; {advice}",
    "Check permissions": "{access}",
    "usb_open() failed": "on Linux, {access}; on Windows, give it the WinUSB driver with Zadig",
    "unable to claim": "close the other program that is using it",
}
"""By the words of openFPGALoader, and those of libftdi that it passes on."""

ECP5_IDCODES = {
    0x21111043: "LFE5U-12F",
    **{
        variant << 28 | size << 12 | 0x1110043: f"{name}-{luts}F"
        for variant, name in {4: "LFE5U", 0: "LFE5UM", 8: "LFE5UM5G"}.items()
        for size, luts in {1: 25, 2: 45, 3: 85}.items()
    },
}

RAW_IDCODE = re.compile(r"^- \d+ -> 0x(?!0{8}|f{8})(\w{8})", re.MULTILINE)
"""As read from the JTAG chain, which only ``--verbose-level 2`` shows.

The part that openFPGALoader names is no guide. Before 0.12 it drops the code's top four bits,
and those tell an LFE5U from an LFE5UM, and a 12F from a 25F.
"""

SILENT_FLASH = re.compile(r"^Jedec ID *: (00|ff)", re.MULTILINE)
"""A flash that does not answer is dumped all the same, and its ones would pass for a blank one."""

PROGRESS_BAR = re.compile(r": \[=* *\] [\d.]+%$")


def find_loader() -> str:
    path = shutil.which(os.environ.get("OPENFPGALOADER") or "openFPGALoader")
    if path is None:
        raise ChipError(f"openFPGALoader was not found; {INSTALL}")
    return os.path.abspath(path)


def check_version(program: str, board: Board) -> None:
    for broken, mended in board.broken_loaders.items():
        if f"v{broken}" in (first_line(program, "-V") or "").split():
            raise ChipError(
                f"openFPGALoader {broken} cannot load {board.name}; install {mended} or later"
            )


def check_target(board: Board, persist: bool, offset: int | None = None) -> None:
    if not board.loaders:
        raise ChipError(f"{board.name} has no loaders; give its file openFPGALoader's name for it")
    if not persist and not board.loads_sram:
        raise ChipError(
            f"{board.name} loads only from its flash; add --persist to overwrite what is there"
        )
    if offset is not None and board.has_dfu:
        raise ChipError(f"the bootloader of {board.name} chooses the place; leave --offset out")
    if offset is not None and not persist:
        raise ChipError("--offset is a place in the flash, so it needs --persist")
    if offset is not None and offset not in OFFSETS:
        raise ChipError(f"--offset must be {SECTOR_RULE}")


@dataclass(frozen=True)
class Reply:
    """All that one run printed, but for its progress bars."""

    ok: bool
    text: str

    def show(self) -> None:
        for line in self.text.splitlines():
            log.warning(f"openFPGALoader: {line}")


def _why_unreachable(board: Board, replies: list[Reply]) -> str:
    # A bootloader that may not be opened is "Not found" to openFPGALoader, so the system is asked.
    for device in usb_devices(board.loaders):
        if denial := device.denial():
            return denial
    # One revision's bridge is bound to be absent, so any other fault is the one to mend.
    said = "".join(reply.text for reply in replies)
    cures = [cure for words, cure in CURES.items() if words in said]
    if not cures:
        return "see its message above, and `bellrook doctor`"
    return cures[-1].format(advice=board.advice, access=access_cure(next(iter(board.loaders))))


@dataclass(frozen=True)
class Loader:
    """``cable`` are the arguments that name the board and single out its USB bridge."""

    program: str
    board: Board
    cable: tuple[str, ...]

    @classmethod
    def detect(cls, program: str, board: Board, cables: Sequence[tuple[str, ...]]) -> "Loader":
        """For the first of ``cables`` on which the board answers. It takes about a second."""
        check_version(program, board)
        uses_jtag, replies = board.family.has_jtag and not board.has_dfu, []
        for cable in cables:
            loader = cls(program, board, cable)
            reply = loader._run("--detect", *(["--verbose-level", "2"] if uses_jtag else []))
            if reply.ok:
                if uses_jtag:
                    loader._check_fpga(reply)
                return loader
            replies.append(reply)
        for reply in replies:
            reply.show()
        cause = _why_unreachable(board, replies)
        raise ChipError(f"openFPGALoader cannot reach a {board.name}; {cause}")

    def _check_fpga(self, reply: Reply) -> None:
        """Once JTAG has started, ``--detect`` succeeds whatever it finds, and even with nothing."""
        idcodes = [int(digits, 16) for digits in RAW_IDCODE.findall(reply.text)]
        parts = [ECP5_IDCODES.get(code, f"unknown part ({code:#010x})") for code in idcodes]
        if not parts:
            reply.show()
            raise ChipError(f"the USB bridge answers, but no FPGA does; {self.board.advice}")
        if (wanted := self.board.platform.device) not in parts:
            raise ChipError(
                f"the board has an {parts[0]}, but {self.board.name} is for an {wanted}; "
                "choose from `bellrook boards`"
            )

    def safe_offset(self) -> int:
        """Where in the flash a bitstream harms no bootloader. Reading it restarts the FPGA."""
        if may_overwrite(self._flash_head()):
            return 0
        seen = "the flash seems to start with a bootloader"
        if self.board.user_offset is None:
            raise ChipError(
                f"{seen}; give --offset the address of the image that it starts, "
                "or 0 to overwrite it"
            )
        log.warning(f"{seen}, so its start is kept; --offset 0 overwrites that")
        return self.board.user_offset

    def _flash_head(self) -> bytes:
        with tempfile.TemporaryDirectory(prefix="bellrook-") as scratch:
            dump = Path(scratch, "head.bin")
            size = "--file-size", str(HEAD_BYTES)
            reply = self._run("--dump-flash", *size, dump.name, folder=scratch)
            # Its exit status is 0 even if reading fails, so the file must show that it worked.
            head = dump.read_bytes() if dump.exists() else b""
        if len(head) < HEAD_BYTES or SILENT_FLASH.search(reply.text):
            reply.show()
            raise ChipError(
                "the flash cannot be read, so a write might destroy a bootloader; give --offset "
                "the address to write at, which is 0 on a board that has none"
            )
        return head

    def load(self, bitstream: Path, flash_offset: int | None) -> Reply:
        """Loads the SRAM, or the flash at an offset. Success does not prove that it worked."""
        if (flash_offset or 0) + bitstream.stat().st_size > FLASH_BYTES:
            raise ChipError("the bitstream would run past the flash's end; give a lower --offset")
        # The target is always named: left to itself, openFPGALoader writes an iCE40 board's flash.
        target = ["-m"] if flash_offset is None else ["-f"]
        if self.board.has_dfu:  # The bootloader writes the flash, and spares itself.
            target = []
        if flash_offset:
            target += ["-o", hex(flash_offset)]
        log.warning(f"running openFPGALoader {shlex.join([*self.cable, *target])}")
        # It tells a file's format by its path, and a download may have been renamed.
        with tempfile.TemporaryDirectory(prefix="bellrook-") as scratch:
            name = f"bellrook{self.board.family.suffix}"
            shutil.copyfile(bitstream, Path(scratch, name))
            return self._run(*target, name, folder=scratch)

    def _run(self, *arguments: str, folder: str | None = None) -> Reply:
        try:
            done = subprocess.run(
                [self.program, *self.cable, *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise ChipError(f"cannot run {self.program} ({error.strerror}); {INSTALL}") from None
        lines = [at for at in done.stdout.splitlines() if at and not PROGRESS_BAR.search(at)]
        return Reply(done.returncode == 0, "\n".join(lines) or f"exit status {done.returncode}")
