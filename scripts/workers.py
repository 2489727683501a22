"""What a second worker gains on a suite, and whether memory grows with the suite's length."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from bellrook.host.diagnostics.bench_positions import POSITIONS

BELLROOK = Path(sys.executable).with_name("bellrook")
MATE_IN_1 = "6k1/5ppp/8/8/8/8/8/R3K3 w Q - bm Ra8#;"


def run_suite(
    folder: str, cases: list[str], lines: int, workers: int, nodes: int
) -> tuple[float, float]:
    """Its seconds, start-up included, and the megabytes of the command and its scheduler."""
    file = Path(folder, "suite.epd")
    file.write_text("\n".join(itertools.islice(itertools.cycle(cases), lines)))
    words = "suite", file, "--device", "twin", "--nodes", str(nodes), "--workers", str(workers)
    started_s = time.monotonic()
    process = subprocess.Popen([BELLROOK, *words], stdout=subprocess.DEVNULL)
    peak_kb = 0
    while process.poll() is None:
        with suppress(OSError, StopIteration):
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak_kb = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return time.monotonic() - started_s, peak_kb / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=300)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        hard = [f"{fen} ; dm 1" for fen in POSITIONS]
        one, two = (run_suite(folder, hard, options.lines, at, options.nodes)[0] for at in (1, 2))
        print(f"one worker {one:.0f} s, two {two:.0f} s: {one / two:.2f} times as quick")
        for lines in 1_000, 10_000:  # They all pass, so the report stays short.
            print(f"{lines:,} lines: {run_suite(folder, [MATE_IN_1], lines, 2, 100)[1]:.0f} MB")


if __name__ == "__main__":
    main()
