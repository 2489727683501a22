"""Files that a release wrote are read whole, and mean what they meant."""

import lzma
from pathlib import Path

import pytest

from bellrook.boards.bitstream.manifest import entries_in
from bellrook.host import open_device
from commands import bellrook

STORED = Path(__file__).with_name("stored")

SELF_PLAY = "--labeller", "twin", "--weights", "shannon"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Unpacks a file into the current folder, which is an empty one."""
    monkeypatch.chdir(tmp_path)

    def unpack(name):
        Path(name).write_bytes(lzma.decompress((STORED / f"{name}.xz").read_bytes()))
        return Path(name)

    return unpack


@pytest.mark.parametrize("version", [1, 2])
def test_a_weight_file_gives_the_scores_that_it_gave(stored, version):
    """Between them, the positions use every entry of every piece-square table."""
    rows = [line.split(";") for line in (STORED / "scores.txt").read_text().splitlines()]
    expected = {row[0]: int(row[version]) for row in rows}
    with open_device("twin", weights=stored(f"weights-{version}.json")) as engine:
        assert {fen: engine.evaluate(fen).score for fen in expected} == expected


def learnt_from(data, command, *arguments):
    before = data.read_bytes()
    report = bellrook(command, *SELF_PLAY, "--data", data, *arguments, "--json").json
    assert data.read_bytes() == before
    return report


def test_tune_reads_its_file_of_positions(stored):
    report = learnt_from(stored("tune-positions-1.bin"), "tune", "--depth", 2, "--positions", 1041)
    assert (report["trained"], report["held_out"]) == (984, 57)
    assert report["loss_before"] == pytest.approx(0.4414662)


def test_train_reads_its_file_of_positions(stored):
    arguments = "--depth", 1, "--positions", 20_000, "--epochs", 1
    report = learnt_from(stored("train-positions-1.bin"), "train", *arguments)
    assert (report["trained"], report["held_out"]) == (18_520, 1_480)


def test_train_adds_to_its_file_of_positions_with_any_weights_and_loses_nothing(stored):
    before = (data := stored("train-positions-1.bin")).read_bytes()
    arguments = "--data", data, "--positions", len(before) // 64 + 1, "--epochs", 1
    assert bellrook("train", "--labeller", "twin", *arguments).status == 0
    assert data.read_bytes().startswith(before) and data.stat().st_size > len(before)


def test_a_release_s_manifest_is_read(stored):
    [entry] = entries_in(stored("manifest-1.json"))
    assert (entry.file, entry.board) == ("bellrook-ulx3s-85f.bit", "ulx3s-85f")
    assert (entry.build, entry.cores, entry.clock_hz, entry.baud) == (7, 5, 60_000_000, 3_000_000)
    assert (entry.tools, entry.sha256) == (["Yosys 0.60"], "0" * 64)
