"""What each of the chip's techniques is worth: self-play on the twin at equal modelled cycles.

No clock is read, so the results are the same on any machine, however busy.
"""

import argparse
import itertools
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen

import chess

from bellrook.boards.catalog import find_preset
from bellrook.hdl.presets import Preset
from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.layouts import Setting, Status
from bellrook.hdl.rules.encoding import MAX_STATIC
from bellrook.hdl.spec.evaluators import CLASSIC, NETWORK
from bellrook.hdl.spec.pages import Page
from bellrook.hdl.spec.techniques import Technique
from bellrook.hdl.weights.sets import NAMED_WEIGHTS
from bellrook.host.batch.elo import Sprt, estimate
from bellrook.host.batch.openings import read_openings, shuffled
from bellrook.host.control.options import SHARED, SearchOptions
from bellrook.host.devices.translate import move_of, root_jobs, step_of
from bellrook.sim.twin.twin import TwinChip

CYCLES_A_POSITION = 11
"""Turns the cycles that are left into a job's budget."""

WINNING_CP, WINNING_PLIES = 450, 4
LEVEL_CP, LEVEL_PLIES, LEVEL_FROM_PLY = 12, 12, 40
LONGEST_GAME = 260


class Contestant:
    """A core alone, which deepens from the root with no host above it."""

    def __init__(self, preset: Preset, techniques: Technique, cycles: int) -> None:
        self._chip, self._cycles = TwinChip(replace(preset, cores=1)), cycles
        [self._twin] = self._chip.cores
        self._allowed = 0
        self._keeps_moves = Technique.TABLE in techniques & preset.techniques
        self._depths = range(1, preset.stack_plies)
        self._settings = [
            *SearchOptions(techniques).settings(preset.evaluator),
            (Setting.FORGET, 0),
        ]
        self.run_all(NAMED_WEIGHTS[preset.evaluator.default_weights].uploads())

    def run(self, job: jobs.Job) -> jobs.Outcome:
        self._twin.start(job)
        while not (outcome := self._twin.outcome()):
            self._chip.run_slice()
        return outcome

    def run_all(self, todo: Iterable[jobs.Job]) -> None:
        for job in todo:
            self.run(job)

    def start(self, board: chess.Board) -> None:
        self.run_all([*jobs.write(Page.SETTINGS, self._settings), *root_jobs(board)])
        self._allowed = self._twin.modelled_cycles

    def push(self, board: chess.Board, move: chess.Move) -> None:
        self.run_all(jobs.play([step_of(board, move)]))

    def think(self, board: chess.Board) -> tuple[chess.Move | None, int]:
        """There is no move once the game is over. What a move over- or underspends carries on."""
        self._allowed += self._cycles
        best = self.run(jobs.search([], 1))
        for depth in self._depths[1:]:
            left = self._allowed - self._twin.modelled_cycles
            if left < CYCLES_A_POSITION or abs(best.score) >= MAX_STATIC or not best.move:
                break
            outcome = self.run(jobs.search([], depth, budget=left // CYCLES_A_POSITION))
            if outcome.status != Status.DONE:
                # With a table the last best move was tried first, so a move of this depth stands.
                stands = outcome.move and self._keeps_moves
                return move_of(board, outcome if stands else best), best.score
            best = outcome
        return move_of(board, best), best.score


RELEASED = """
import sys
from ablation import *
contestant = Contestant(find_preset(None), find_preset(None).techniques, int(sys.argv[1]))
for word, _, rest in (line.strip().partition(" ") for line in sys.stdin):
    if word == "start":
        contestant.start(board := chess.Board(rest))
    elif word == "push":
        contestant.run_all(jobs.play([step_of(board, chess.Move.from_uci(rest))]))
        board.push_uci(rest)
    else:
        move, score = contestant.think(board)
        print(move or "0000", score, flush=True)
"""


class Released:
    """The ``Contestant`` of a release's own copy of this script, in that release's Python."""

    def __init__(self, checkout: Path, cycles: int) -> None:
        command = checkout.resolve() / ".venv/bin/python", "-E", "-c", RELEASED, str(cycles)
        process = Popen(command, cwd=checkout / "scripts", stdin=PIPE, stdout=PIPE, text=True)
        assert process.stdin and process.stdout
        self._tell, self._answers = partial(print, file=process.stdin, flush=True), process.stdout

    def start(self, board: chess.Board) -> None:
        self._tell("start", board.fen())

    def push(self, board: chess.Board, move: chess.Move) -> None:
        self._tell("push", move)

    def think(self, board: chess.Board) -> tuple[chess.Move | None, int]:
        self._tell("think")
        move, score = self._answers.readline().split()
        return chess.Move.from_uci(move) or None, int(score)


def play(
    ours: Contestant, theirs: Contestant | Released, start: chess.Board, color: chess.Color
) -> float:
    """Our points. Games are adjudicated by the two sides' scores."""
    board, scores = start.copy(), []
    for contestant in ours, theirs:
        contestant.start(board)
    for ply in range(LONGEST_GAME):
        move, score = (ours if board.turn == color else theirs).think(board)
        scores.append(score if board.turn == color else -score)
        recent = scores[-WINNING_PLIES:] if abs(score) < MAX_STATIC else scores[-1:]
        if min(recent) > WINNING_CP or max(recent) < -WINNING_CP:
            return float(recent[0] > 0)
        if not move or (ply > LEVEL_FROM_PLY and max(map(abs, scores[-LEVEL_PLIES:])) < LEVEL_CP):
            break
        for contestant in ours, theirs:
            contestant.push(board, move)
        board.push(move)
    return 0.5


def lacking(preset: Preset, name: str, cycles: int) -> Contestant | Released:
    """An opponent without what ``name`` stands for."""
    if name == NETWORK.kind:
        return Contestant(preset.with_evaluator(CLASSIC.kind), preset.techniques, cycles)
    if "/" in name:
        return Released(Path(name), cycles)
    return Contestant(preset, SearchOptions.without(name).techniques, cycles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path)
    parser.add_argument(
        "names",
        nargs="*",
        help="techniques, network, or a release's path; by default each technique",
    )
    parser.add_argument("--preset")
    parser.add_argument("--cycles", type=int, default=100_000, help="for each move")
    parser.add_argument("--pairs", type=int, default=150)
    parser.add_argument("--sprt", type=float, metavar="ELO", help="stop once 0 or this is accepted")
    parser.add_argument("--seed", type=int, default=0, help="for the order of the openings")
    options = parser.parse_args()

    preset = find_preset(options.preset)
    openings = shuffled(read_openings(options.openings), options.seed)
    starts = list(itertools.islice(openings, options.pairs))
    for name in options.names or [at for at, flag in SHARED.items() if flag in preset.techniques]:
        whole = Contestant(preset, preset.techniques, options.cycles)
        rival, pairs, verdict = lacking(preset, name, options.cycles), [], None
        for start in starts:
            pairs.append([play(whole, rival, start, color) for color in chess.COLORS])
            if verdict := options.sprt and Sprt(0, options.sprt).accepted(pairs):
                break
        accepted = f"; {verdict} is accepted" if verdict else ""
        print(f"{name}: {estimate(pairs)} in {2 * len(pairs)} games{accepted}", flush=True)


if __name__ == "__main__":
    main()
