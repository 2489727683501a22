"""The positions from which a network learns.

The twin plays quick games, and the labeller gives its best lines from every third position. Each
line's score labels the position in which it turns quiet. A UCI engine takes little longer for many
lines than for one, and a search meets poor moves too. But the worst teach little: a network from
24 lines of games at depth 2 played worse than one from a quarter as many of these positions.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random
from typing import Any
from weakref import WeakKeyDictionary

import chess
import numpy as np

from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.progress import silent
from bellrook.hdl.protocol import jobs
from bellrook.hdl.protocol.layouts import Setting
from bellrook.hdl.rules.castling import CASTLINGS
from bellrook.hdl.spec.pages import Page
from bellrook.hdl.weights.weights import Weights
from bellrook.host.batch.executor import Executor
from bellrook.host.control.options import FULL_STRENGTH
from bellrook.host.devices.translate import root_jobs
from bellrook.host.formats.text import quoted
from bellrook.host.training.games import Labeller, opening
from bellrook.host.training.position_file import SAMPLE, Format, Samples
from bellrook.sim.twin.playout import Playouts

FORMAT = Format("train", "bellrook_lines", version=1, most_cp=1500)

LINES, STRIDE = 10, 3

ROUND = 8
"""So many games share a number in the file, and what the labeller remembers."""

BARREN_ROUNDS = 20
"""So many rounds in a row without a position show that none will come."""

SHARED_BITS = 12

_playouts = WeakKeyDictionary[Labeller, tuple[Weights, Playouts]]()
"""The twin that plays for each labeller, which is slow to set up."""


def _board(node: Any) -> chess.Board:
    """Its fifty-move clock is zero, as a network does not see that."""
    board = chess.Board(None)
    _, *pieces = node["pieces"].view(np.uint64).tolist()
    board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = pieces
    own, passant = (int(node[name]) & chess.BB_ALL for name in ("own", "passant"))
    board.turn, board.occupied = not node["black"], sum(pieces)
    board.occupied_co[board.turn], board.occupied_co[not board.turn] = own, board.occupied & ~own
    rights = int(node["rights"])
    board.castling_rights = sum((rights >> bit & 1) << at.rook for bit, at in enumerate(CASTLINGS))
    board.ep_square = chess.lsb(passant) if passant else None
    return board


def _round(playing: Weights, seed: int, labeller: Labeller, number: int) -> Samples:
    player = replace(DEFAULT.with_evaluator(playing.kind), shared_bits=SHARED_BITS)
    if _playouts.get(labeller, (None,))[0] != playing:
        settings = jobs.write(Page.SETTINGS, FULL_STRENGTH.settings(player.evaluator))
        _playouts[labeller] = playing, Playouts(player, [*playing.uploads(), *settings], silent)
    playouts, random = _playouts[labeller][1], Random(f"{seed} {number}")
    labeller.new_game()
    forget = jobs.write(Page.SETTINGS, [(Setting.FORGET, 0)])
    games = (playouts.play([*forget, *root_jobs(opening(random))]) for _ in range(ROUND))
    starts = np.concatenate([game[random.randrange(STRIDE) :: STRIDE] for game in games])
    scores, lines = [], []
    for index, start in enumerate(starts):
        for score, moves in labeller.lines(_board(start), LINES):
            if abs(score) <= FORMAT.most_cp:
                scores.append(score)
                lines.append((index, moves))
    *bitboards, black, plies = playouts.follow(starts, lines).T
    samples = np.zeros(len(lines), SAMPLE)
    samples["bitboards"], samples["black"] = np.column_stack(bitboards).view(np.uint64), black
    samples["score"] = (1 - 2 * (plies & 1)) * scores
    return samples[plies > 0]


def rounds(
    name: str, labellers: Executor[Labeller], playing: Weights, seed: int, first: int
) -> Iterator[Samples]:
    """``name`` is that of the labellers."""
    played, fruitful = labellers.map(partial(_round, playing, seed), count(first)), first
    for number, samples in enumerate(played, first):
        samples["game"] = number
        if len(samples):
            fruitful = number
        elif number - fruitful >= BARREN_ROUNDS:
            raise ChipError(
                f"{quoted(name)} gives no legal line with a score within "
                f"{FORMAT.most_cp} centipawns; use another --labeller"
            )
        yield samples
