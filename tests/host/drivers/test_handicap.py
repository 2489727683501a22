"""Play at a chosen rating. What a level is worth is for scripts/measure_elo.py to say."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import chess
import pytest

from bellrook.hdl.spec.techniques import EVERY_TECHNIQUE, Technique
from bellrook.host import Score
from bellrook.host.control.limits import Clock, Limits
from bellrook.host.control.options import SearchOptions
from bellrook.host.diagnostics.bench_positions import POSITIONS
from bellrook.host.drivers.handicap import HIGHEST_ELO, LEVELS, LOWEST_ELO, level_of

LONG_GAME = Limits(clock=Clock(1e7))


def search(engine, fen, elo, limits=LONG_GAME, seed=1, techniques=EVERY_TECHNIQUE, **more):
    engine.new_game()
    options = replace(SearchOptions.rated(elo, seed), techniques=techniques)
    return engine.search(chess.Board(fen), limits, options=options, **more)


def test_a_higher_rating_looks_further_and_settles_for_less_slack():
    assert [level_of(level.elo) for level in LEVELS] == list(LEVELS)
    for low, high in pairwise(map(level_of, range(LOWEST_ELO, HIGHEST_ELO + 1))):
        assert low.depth <= high.depth
        assert low.slack_cp > high.slack_cp >= 0


@pytest.mark.parametrize("elo", [LOWEST_ELO, 1500, HIGHEST_ELO])
def test_with_a_seed_a_rating_plays_the_same_game_on_sim_and_twin(sim, twin, elo):
    board, options = chess.Board(), SearchOptions.rated(elo, seed=1)
    sim.new_game()
    twin.new_game()
    for _ in range(4):
        slow, fast = (at.search(board, LONG_GAME, options=options) for at in (sim, twin))
        assert (slow.lines, slow.nodes) == (fast.lines, fast.nodes)
        assert abs(fast.depth - level_of(elo).depth) < 1
        board.push(fast.best_move)


def test_moves_vary_unless_the_seed_is_the_same(twin):
    def moves(seed):
        return [search(twin, fen, LOWEST_ELO, seed=seed).best_move for fen in POSITIONS]

    assert moves(1) == moves(1) != moves(2)
    assert moves(None) != moves(None)


def test_a_lower_rating_throws_more_away(twin):
    def value(elo):
        """Of the positions after its moves, as the full strength sees them."""
        moves = {fen: search(twin, fen, elo).best_move for fen in POSITIONS}
        return -sum(twin.analyse(fen, moves=[at], depth=4).score.cp for fen, at in moves.items())

    lost_cp = (value(HIGHEST_ELO) - value(LOWEST_ELO)) / len(POSITIONS)
    assert 0.15 < lost_cp / level_of(LOWEST_ELO).slack_cp < 1


def test_the_score_is_that_of_the_move_that_is_played(twin):
    """A correction would make the score depend on what else has been searched."""
    moves, rated = set(), partial(search, twin, elo=LOWEST_ELO, techniques=~Technique.CORRECTION)
    for fen in POSITIONS[:8]:
        played = rated(fen)
        alone = rated(fen, root_moves=[played.best_move])
        assert (alone.best_move, alone.score) == (played.best_move, played.score)
        moves.add(played.best_move == twin.analyse(fen, depth=1).best_move)
    assert False in moves


def test_a_mate_that_it_sees_is_played_and_a_proof_is_not_held_back(twin):
    for number in range(1, 9):
        assert search(twin, f"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 {number}", LOWEST_ELO).score.mate == 1
    proof = search(twin, "7k/8/8/8/8/8/R7/1R2K3 w - - 0 1", LOWEST_ELO, Limits(mate=2))
    assert proof.score == Score(mate=2)


@pytest.mark.parametrize("limits", [Limits(depth=1), Limits(nodes=1), Limits(clock=Clock(0))])
def test_other_limits_still_hold(twin, limits):
    analysis = search(twin, chess.STARTING_FEN, HIGHEST_ELO, limits, multipv=3)
    assert analysis.depth <= 1
    assert chess.Board().is_legal(analysis.best_move)
