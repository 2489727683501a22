"""Measures how many positions ``bellrook train`` plays and labels in a second of CPU time.

usage: labelling_speed.py LABELLER [DEPTH]

An engine's time counts too, with its start. That of compiling our own code does not.
"""

import os
import sys
import time
from contextlib import closing

from bellrook.hdl.progress import silent
from bellrook.hdl.weights.sets import named_weights
from bellrook.host.batch.executor import Alone
from bellrook.host.training.labellers import STATIC, open_labeller
from bellrook.host.training.nnue.data import rounds

LEAST_S = 5.0


def main(command: str, depth: str = str(STATIC)) -> None:
    weights = named_weights("network")
    with closing(open_labeller(command, weights, int(depth), silent)) as labeller:
        played = rounds(labeller.name, Alone(labeller), weights, seed=1, first=0)
        first = len(next(played))
        before, started_s, count = os.times(), time.process_time(), 0
        while (own_s := time.process_time() - started_s) < LEAST_S:
            count += len(next(played))
    after = os.times()  # An engine's time is known only once it has ended.
    engine_s = sum(after[2:4]) - sum(before[2:4])
    each_s = own_s / count + engine_s / (first + count)
    print(f"{labeller.name}: {1 / each_s:,.0f} positions a second")


if __name__ == "__main__":
    main(*sys.argv[1:])
