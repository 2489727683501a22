"""Balanced openings, for a comparison that is given no book."""

from random import Random

import chess

from bellrook.host.formats.games import ending_by_rule

from .contestant import Budget, Contestant

RANDOM_PLIES = 8
"""They lead to some hundreds of millions of positions, so a run all but never repeats one."""

JUDGING = Budget("nodes", 5000)

BALANCED_CP = 80


def balanced_opening(judge: Contestant, seed: int, number: int, chess960: bool) -> chess.Board:
    """Random moves, drawn again until the judge's search finds the position nearly level."""
    random = Random(f"opening {seed} {number}")
    judge.new_game()
    while True:
        board = chess.Board.from_chess960_pos(random.randrange(960)) if chess960 else chess.Board()
        while board.ply() < RANDOM_PLIES and (moves := sorted(board.legal_moves, key=str)):
            board.push(random.choice(moves))
        start = board.copy(stack=False)
        if not ending_by_rule(start):
            score = judge.think(start).figures.get("cp")
            if score is not None and abs(score) <= BALANCED_CP:
                return start
