"""How long a modelled board takes to a depth, against another installation of Bellrook.

Times are virtual, and so projected. Each pair of searches is added to a log, from which a run that
was interrupted goes on.
"""

import argparse
import itertools
import json
import math
import statistics
import subprocess
import sys
from pathlib import Path

from bellrook.host.batch.openings import read_openings, shuffled

SEARCH = """
import gc, sys
from threading import Event
from bellrook.host import open_device

board, depth, fen = sys.argv[1:]
stop = Event()

def on_depth(analysis):
    print(analysis.seconds)
    if analysis.depth == int(depth):
        stop.set()

with open_device(f"model:{board}") as engine:
    gc.freeze()
    engine.analyse(fen, time_s=1e6, on_depth=on_depth, stop=stop)
"""
"""It has a limit of time, so that it searches as in a game. It uses only documented names."""

LAST_DEPTHS = 3
"""A position's ratio is the mean over so many, as that of one depth varies more."""


def times_s(python: str, board: str, depth: int, fen: str) -> list[float]:
    """At which each depth was finished."""
    command = [python, "-P", "-c", SEARCH, board, str(depth), fen]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return [float(word) for word in printed.split()]


def log_ratio(ours: list[float], theirs: list[float]) -> float:
    pairs = list(zip(ours, theirs, strict=False))[-LAST_DEPTHS:]
    return statistics.mean(math.log(our_s / their_s) for our_s, their_s in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path)
    parser.add_argument("other", help="the other installation's Python")
    parser.add_argument("log", type=Path)
    parser.add_argument("--board", default="ulx3s-85f")
    parser.add_argument("--depth", type=int, default=18)
    parser.add_argument("--positions", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="decides the openings")
    options = parser.parse_args()

    options.log.touch()
    rows = [json.loads(line) for line in options.log.read_text().splitlines()]
    openings = shuffled(read_openings(options.openings), options.seed)
    for opening in itertools.islice(openings, len(rows), max(options.positions, len(rows))):
        search = options.board, options.depth, opening.fen()
        rows.append([times_s(python, *search) for python in (sys.executable, options.other)])
        with options.log.open("a") as file:
            print(json.dumps(rows[-1]), file=file)

    logs = [log_ratio(ours, theirs) for ours, theirs in rows]
    mean, error = statistics.mean(logs), 1.96 * statistics.stdev(logs) / math.sqrt(len(logs))
    print(
        f"{options.board}, {len(rows)} openings, projected: {math.exp(mean):.2f} of the other's "
        f"time to depth (95%: {math.exp(mean - error):.2f} to {math.exp(mean + error):.2f})"
    )


if __name__ == "__main__":
    main()
