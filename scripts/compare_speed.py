"""Compares this installation's speed with another's, such as a release's, by turns in one run.

usage: compare_speed.py OTHER_PYTHON [ROUNDS]

Each searches the benchmark's positions to a number of nodes, through the public interface. Time is
each process's CPU time, so other work on the machine counts for little.
"""

import subprocess
import sys
from contextlib import ExitStack

from bellrook.host.diagnostics.bench_positions import POSITIONS

NODES = {"twin": 500_000, "sim": 60_000}

SEARCHER = """
import sys, time
from bellrook.host import open_device
with open_device(sys.argv[1]) as engine:
    engine.analyse(depth=5)
    for fen in sys.stdin:
        started_s = time.process_time()
        nodes = engine.analyse(fen, nodes=int(sys.argv[2])).nodes
        print(nodes, time.process_time() - started_s, flush=True)
"""


def search(searcher: "subprocess.Popen[str]", fen: str) -> tuple[int, float]:
    assert searcher.stdin and searcher.stdout
    print(fen, file=searcher.stdin, flush=True)
    nodes, seconds = searcher.stdout.readline().split()
    return int(nodes), float(seconds)


def speeds(pythons: list[str], device: str, rounds: int) -> list[float]:
    with ExitStack() as stack:
        commands = (
            [python, "-P", "-c", SEARCHER, device, str(NODES[device])] for python in pythons
        )
        searchers = [
            stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
            for command in commands
        ]
        turns = [[search(searcher, fen) for searcher in searchers] for fen in POSITIONS * rounds]
    return [
        sum(nodes for nodes, _ in own) / sum(seconds for _, seconds in own)
        for own in zip(*turns, strict=True)
    ]


def main(other_python: str, rounds: str = "3") -> None:
    for device in NODES:
        ours, theirs = speeds([sys.executable, other_python], device, int(rounds))
        print(f"{device}: {ours:,.0f} against {theirs:,.0f} nodes/s, {ours / theirs:.3f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
