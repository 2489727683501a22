"""The script behind ``make wdl``."""

import runpy
from types import SimpleNamespace

import chess
import numpy as np
import pytest

from bellrook.host.uci.wdl import Model

OPENINGS = [f"7k/8/8/8/8/8/{rank}/K7 w - - 94 60" for rank in ("R7", "1R6", "2R5")]


@pytest.fixture(scope="module")
def script(pytestconfig):
    return SimpleNamespace(**runpy.run_path(pytestconfig.rootpath / "scripts/fit_wdl.py"))


def test_the_fit_finds_the_model_that_made_the_results(script):
    truth, random = Model(300, 60, 150, 90), np.random.default_rng(0)
    cp, pieces, luck = (
        random.integers(-800, 800, 20_000),
        random.integers(2, 33, 20_000),
        random.random(20_000),
    )
    result = (luck < truth.wins(cp, pieces)).astype(int) - (1 - luck < truth.wins(-cp, pieces))
    assert script.fit(script.Samples(0 * cp, cp, pieces, result)) == pytest.approx(truth, rel=0.1)


def test_a_sample_has_its_movers_score_and_result(script):
    moves, scores = ["f2f3", "e7e5", "g2g4", "d8h4"], [10, 50, -9000, None]
    record = {"fen": chess.STARTING_FEN, "moves": moves, "scores": scores, "result": "0-1"}
    samples = script.samples_of([record])
    assert (list(samples.cp), list(samples.result)) == ([10, 50, -2000], [-1, 1, -1])


def test_an_interrupted_run_goes_on_to_the_same_games(script, tmp_path):
    openings, kept = tmp_path / "openings.epd", tmp_path / "games.jsonl"
    openings.write_text("\n".join(OPENINGS))
    whole = script.gather(kept, openings, 2, 2000)
    text = kept.read_text()
    for size in text.index("\n") + 1, len(text) - 5:
        kept.write_text(text[:size])
        assert script.gather(kept, openings, 2, 2000) == whole
        assert kept.read_text() == text
