"""Writing that goes wrong: a full disk, a closed stdout, or one file for both input and output."""

import stat
import subprocess
from pathlib import Path

import pytest

from bellrook.hdl.errors import ChipError
from bellrook.host.formats.files import Outputs
from bellrook.host.formats.games import PgnFile
from commands import PROGRAM, room_for

GAME = '[Event "a"]\n\n1. e4 e5 *\n\n'


def shell(line, folder):
    """``$0`` is the program."""
    command = ["sh", "-c", line, PROGRAM]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_so_does_its_draft(tmp_path, mode):
    path = tmp_path / "private"
    path.write_text("old")
    path.chmod(mode)

    def modes():
        return [stat.S_IMODE(at.stat().st_mode) for at in tmp_path.iterdir()]

    with Outputs(force=True).new(path).growing() as add:
        add(b"grown")
        assert modes() == [mode, mode]
    assert (path.read_text(), modes()) == ("grown", [mode])
    Outputs(force=True).new(path).write(b"replaced")
    assert (path.read_text(), modes()) == ("replaced", [mode])


@pytest.mark.parametrize("force", [False, True])
def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_result(tmp_path, force, caplog):
    whole, grown = (Outputs(force).new(tmp_path / "net.json") for _ in range(2))
    (tmp_path / "net.json").write_text("theirs")
    whole.write(b"whole")
    with grown.growing() as add:
        add(b"grown")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"net.json": "theirs", "net.1.json": "whole", "net.2.json": "grown"}
    assert (whole.path.name, grown.path.name) == ("net.1.json", "net.2.json")
    assert "net.1.json" in caplog.messages[0]


def test_a_result_whose_folder_has_gone_is_saved_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "gone").mkdir()
    output = Outputs(force=False).new(tmp_path / "gone" / "net.json")
    (tmp_path / "gone").rmdir()
    with pytest.raises(ChipError, match="The result is saved as") as refusal:
        output.write(b"hours")
    assert Path(str(refusal.value).split("saved as ")[1]).read_bytes() == b"hours"


def test_stdout_may_be_named_as_an_output_even_if_it_goes_to_a_file(tmp_path, twin):
    (tmp_path / "in.pgn").write_text('[Event "a"]\n*')
    (tmp_path / "log").write_text("earlier\n")
    shell('"$0" annotate in.pgn --output /dev/stdout >> log', tmp_path)
    assert (tmp_path / "log").read_text().startswith('earlier\n[Event "a"]')


def test_a_full_disk_leaves_whole_games(tmp_path):
    added, grown = PgnFile(Outputs(False).appended(tmp_path / "added")), tmp_path / "grown"
    with Outputs(False).new(grown).growing() as grow:
        for add in added.add, lambda game: grow(game.encode()):
            add(GAME)
            with pytest.raises(ChipError, match="make room"), room_for(len(GAME) + 10):
                add(GAME)
    assert (added.output.path.read_text(), grown.read_text()) == (GAME, GAME)


def test_a_full_disk_leaves_whole_games_behind_stdout_too(tmp_path, twin):
    (tmp_path / "in.pgn").write_text(f'[Event "{"x" * 300}"]\n\n*\n\n' * 9)
    run = shell('ulimit -f 1; "$0" annotate in.pgn --device twin > out.pgn', tmp_path)
    assert (run.returncode, "cannot write to stdout" in run.stderr) == (2, True), run.stderr
    assert (tmp_path / "out.pgn").read_text().endswith('[Annotator "Bellrook"]\n\n*\n\n')


@pytest.mark.parametrize(
    "line",
    ["--version > /dev/full", "uci -h >&-", "uci --help > /dev/full", "uci >/dev/full <<E\nuci\nE"],
)
def test_a_stdout_that_cannot_be_written_gets_one_line(tmp_path, line):
    run = shell(f'"$0" {line}', tmp_path)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1), run.stderr
    assert run.stderr.startswith("error: cannot write to stdout")


@pytest.mark.parametrize("command", ["annotate", "suite"])
def test_printing_into_the_input_is_refused(tmp_path, command):
    (tmp_path / "x").write_text(GAME)
    (tmp_path / "link").symlink_to("x")
    run = shell(f'"$0" {command} link >> x', tmp_path)
    assert (run.returncode, (tmp_path / "x").read_text()) == (2, GAME)
    assert "stdout is the same file as link" in run.stderr
