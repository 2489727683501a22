"""SPSA and the study's fit, against simulated games whose true strengths are known."""

import math
import random

import pytest

from bellrook.hdl.spec.constants import DEFAULTS
from bellrook.host.compare.settings import Settings
from bellrook.host.compare.spsa import ROUND_PAIRS, Tuning
from bellrook.host.compare.study import Factor, Study

WORTHS = {"pvs": 120, "killers": 30, "history": 0, "futility": -50}


def simulate(experiment, strength, pairs, chance):
    """Each opening favours one colour, and some two games in five are drawn."""
    for number in range(pairs):
        ours, theirs = experiment.sides(number)
        score = 1 / (1 + 10 ** ((strength(theirs) - strength(ours)) / 400))
        tilt = chance.uniform(-0.6, 0.6) * min(score, 1 - score)
        games = (sum(chance.random() < at for _ in "ab") / 2 for at in (score + tilt, score - tilt))
        experiment.add(list(games))
    return experiment


def studied(pairs, seed):
    def strength(settings):
        return -sum(WORTHS[name] for name in settings.without)

    study = Study(Settings(), list(map(Factor, WORTHS)), seed)
    return simulate(study, strength, pairs, random.Random(seed)).worths()


def test_a_study_finds_each_worth():
    found = studied(5000, seed=0)
    assert {name: each.elo for name, each in found.items()} == pytest.approx(WORTHS, abs=8)


@pytest.mark.parametrize(("pairs", "most"), [(150, 0.98), (10, 1)])
def test_a_study_s_intervals_hold_the_truth_95_times_in_100(pairs, most):
    studies = (studied(pairs, seed) for seed in range(150))
    held = [at.low < WORTHS[name] < at.high for found in studies for name, at in found.items()]
    assert 0.93 <= sum(held) / len(held) <= most


def test_a_study_of_fewer_pairs_than_switches_claims_nothing():
    assert all(each.low < 0 < each.high for each in studied(2, seed=0).values())


def test_a_switch_that_wins_every_game_has_a_finite_worth():
    study = Study(Settings(), [Factor("pvs")], seed=0)
    simulate(study, lambda settings: -9999 * len(settings.without), 500, random.Random(0))
    assert 800 < study.worths()["pvs"].low < study.worths()["pvs"].high < math.inf


def test_each_factor_is_on_one_side_of_a_pair():
    base = Settings(without=("killers",))
    study = Study(base, [Factor("pvs"), Factor("lmr_base", 5)], seed=0)
    for sides in map(study.sides, range(20)):
        assert {side.without for side in sides} == {("killers",), ("killers", "pvs")}
        assert {side.constants.lmr_base for side in sides} == {5, DEFAULTS.lmr_base}


@pytest.mark.parametrize("seed", range(3))
def test_spsa_climbs_to_the_best_values(seed):
    """The start is 37 Elo short of the best. One best value lies at the end of its range."""

    def strength(settings):
        at = settings.constants
        return -(
            ((at.futility_per_ply - 130) / 15) ** 2
            + 2 * (at.null_move_reduction - 2) ** 2
            + (at.lmr_base / 20) ** 2
        )

    start = {"futility_per_ply": 70, "null_move_reduction": 4, "lmr_base": 72}
    tuning = Tuning(Settings().with_constants(start), list(start), seed)
    assert tuning.tuned() == start
    simulate(tuning, strength, 5000, random.Random(seed))
    assert strength(Settings().with_constants(tuning.tuned())) > -5


def test_a_round_s_settings_do_not_wait_for_its_own_results():
    tuning = Tuning(Settings(), ["futility_base"], seed=0)
    planned = list(map(tuning.sides, range(tuning.planned(1000))))
    simulate(tuning, lambda at: 99 * at.constants.futility_base, ROUND_PAIRS, random.Random(0))
    assert list(map(tuning.sides, range(ROUND_PAIRS))) == planned
    assert tuning.planned(1000) == 2 * len(planned)
