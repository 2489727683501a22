"""Quick games, and lines of given moves, all in compiled code, for training a network."""

import inspect
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from bellrook.hdl.presets import Preset
from bellrook.hdl.progress import Progress
from bellrook.hdl.protocol import jobs
from bellrook.hdl.rules.encoding import PROMOTIONS
from bellrook.sim.jit import Array, entry_point, jit, load

from . import search
from .moves import next_move, start_moves
from .position import find_attacks, is_en_passant, is_legal, make
from .state import KING, NODE, NONE, PAWN, Core, Node, SharedTable
from .twin import TwinChip

DEPTH = 3
DECIDED_CP, IDLE_PLIES, MOST_PLIES = 700, 16, 150
"""A game ends at such a score, after so long without a capture or pawn move, or at that length."""

LONGEST_LINE = 16
FOR_EVER = 1 << 62

SQUARES = [file + rank for rank, file in product("12345678", "abcdefgh")]
CODES = {
    f"{SQUARES[origin]}{SQUARES[target]}{letter}": origin | target << 6 | promotion << 12
    for origin, target in product(range(64), repeat=2)
    for letter, promotion in (("", NONE), *((" pnbrq"[at.value], at.value) for at in PROMOTIONS))
    if not letter or target >> 3 in (0, 7)
}
"""Each move in UCI's words, as a number. Zero is no move."""

advance, prepare = (jit(inspect.unwrap(at)) for at in (search.advance, search.prepare))
"""Compiled afresh, as compiled code cannot call an entry point that came from the cache."""


@jit
def _make(core: Core, node: Node, child: Node, code: int) -> bool:
    """Returns whether the move is legal."""
    node.depth = 1
    node.table_move_due = node.table_move = node.killer = node.second_killer = 0
    node.futile = node.skips_unsafe = 0
    techniques, core.techniques = core.techniques, 0
    find_attacks(node)
    start_moves(core, node)
    found = False
    while not found and next_move(core, node):
        promotion = node.placed if node.placed != node.piece else NONE
        found = node.origin | node.target << 6 | promotion << 12 == code
    core.techniques = techniques
    if found:
        make(core, node, child)
        find_attacks(child)
    return found and is_legal(child)


@entry_point
def _play(cores: Array, stacks: Array, shared: SharedTable, job: Array, game: Array) -> int:
    """Returns how many positions of the ``game`` were reached."""
    core, stack, for_ever = cores[0], stacks[0], job[-1]
    for ply in range(len(game)):
        prepare(cores, stack, job)
        core.running = 1
        advance(cores, stacks, shared, for_ever, for_ever)
        root = stack[0]
        if not core.placed or abs(core.score) > DECIDED_CP or root.clock > IDLE_PLIES:
            return ply
        game[ply] = root
        promotion = NONE if root.pieces[core.placed] >> core.origin & 1 else core.placed
        _make(core, root, stack[1], core.origin | core.target << 6 | promotion << 12)
        stack[0] = stack[1]
        core.played += 1
    return len(game)


@entry_point
def _follow(cores: Array, stack: Array, starts: Array, lines: Any, ends: Any) -> None:
    core = cores[0]
    for at in range(len(lines)):
        stack[0], ply = starts[lines[at, 0]], 0
        while lines[at, 1 + ply] and _make(core, stack[ply], stack[ply + 1], lines[at, 1 + ply]):
            node = stack[ply]
            noisy = node.captured != NONE or node.placed != node.piece or is_en_passant(node)
            if ply and not (noisy or node.in_check):
                break
            ply += 1
        end = stack[ply]
        for piece in range(PAWN, KING + 1):
            ends[at, piece - PAWN] = end.pieces[piece]
        ends[at, KING], ends[at, KING + 1] = end.own, end.black
        ends[at, KING + 2] = 0 if end.in_check else ply


class Playouts:
    """A twin that has done the ``settings``, and plays itself at a small depth."""

    def __init__(self, preset: Preset, settings: Iterable[jobs.Job], progress: Progress) -> None:
        self._chip = TwinChip(preset, progress)
        self._cores, self._stacks, _ = self._chip.state()
        self._job = np.zeros(5, np.int64)
        self._game: Any = np.zeros(MOST_PLIES, NODE)
        self._run(settings)
        lines = np.zeros((0, 0), np.int64)
        following = self._cores, self._stacks[0], self._game, lines, lines
        playing = *self._chip.state(), self._job, self._game
        load("playouts", {_play: playing, _follow: following}, progress)

    def _run(self, todo: Iterable[jobs.Job]) -> None:
        for job in todo:
            self._chip.cores[0].start(job)

    def play(self, setting_up: Iterable[jobs.Job]) -> Array:
        """The positions of a game from the root that these jobs set, as ``NODE``s."""
        self._run([*setting_up, jobs.search([], DEPTH)])
        top = self._stacks[0, 0]
        self._job[:] = DEPTH, top["alpha"], top["beta"], 0, FOR_EVER
        return self._game[: _play(*self._chip.state(), self._job, self._game)].copy()

    def follow(self, starts: Array, lines: Sequence[tuple[int, Sequence[str]]]) -> Any:
        """Each line is the index of its start, and moves. It is followed until it turns quiet.

        So its first move is made, and then any captures, promotions and ways out of check. Returns
        a row for each: the bitboards of pawns to kings and of the mover, whether that is Black,
        and the plies made. Those are 0 if the line ends in check, or has no legal move.
        """
        codes = np.zeros((len(lines), 2 + LONGEST_LINE), np.int64)
        for row, (start, moves) in zip(codes, lines, strict=True):
            known = [start, *(CODES.get(move, 0) for move in moves[:LONGEST_LINE])]
            row[: len(known)] = known
        ends = np.zeros((len(lines), KING + 3), np.int64)
        _follow(self._cores, self._stacks[0], starts, codes, ends)
        return ends
