"""A damaged cache is built again, with a notice, and a sound one is only read."""

import errno
import json
import shutil
import sys

import numpy as np
import pytest
from filelock import FileLock

from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import LARGE
from bellrook.hdl.toolchain import tools
from bellrook.hdl.toolchain.cache import COMPLETE, cached, damaged_files
from bellrook.sim.jit import entry_point, load
from bellrook.sim.simulator import simulator
from commands import bellrook, started


def rewrite(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


DAMAGE = {
    "empty": rewrite(lambda data: b""),
    "cut short": rewrite(lambda data: data[: len(data) // 2]),
    "zeroed": rewrite(lambda data: bytes(len(data))),
    "one bit": rewrite(lambda data: data[:-4] + bytes([data[-4] ^ 1]) + data[-3:]),
}

YOWASP = """
import os, pathlib
kept = pathlib.Path(os.environ["YOWASP_CACHE_DIR"], "package", "tool")
if not kept.exists():
    kept.parent.mkdir()
    kept.write_text("machine code")
print(kept.read_text())
"""
"""As the real one does, it trusts whatever it finds."""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Holds only a copy of the simulator that the other tests share."""
    usual_simulator = simulator.build_library(LARGE).parent
    monkeypatch.setenv("BELLROOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("YOWASP_CACHE_DIR", str(tmp_path / "yowasp"))
    shutil.copytree(usual_simulator, tmp_path / "cache" / usual_simulator.name)
    return tmp_path / "cache"


def forbid_writing(monkeypatch):
    """Permissions would not stop root, and all writing begins with a lock."""

    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(FileLock, "acquire", refuse)


def write_thing(folder):
    (folder / "inner").mkdir()
    (folder / "inner" / "product").write_text("all of it")


def total(numbers):
    return numbers[0] + numbers[1]


def freshly_loaded_total():
    """As a new process would get it. Returns the stages that it told of."""
    function, stages, numbers = entry_point(total), [], np.array([20, 22])
    load("sum", {function: (numbers,)}, stages.append)
    function.disable_compile()
    assert function(numbers) == 42
    return stages


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("victim", ["inner/product", COMPLETE])
def test_a_damaged_file_is_built_again_and_said_to_be_once(cache, caplog, victim, damage):
    folder = cached("thing", write_thing)
    DAMAGE[damage](folder / victim)
    assert len(damaged_files(cache)) == 1
    for _ in range(2):
        assert (cached("thing", write_thing) / "inner/product").read_text() == "all of it"
    assert (caplog.text.count("is damaged"), damaged_files(cache)) == (1, [])


def test_a_missing_file_is_built_again(cache, caplog):
    (cached("thing", write_thing) / "inner/product").unlink()
    assert (cached("thing", write_thing) / "inner/product").exists()
    assert "product is damaged or missing" in caplog.text


def test_numbas_code_is_compiled_once_and_again_if_it_is_damaged(cache, caplog):
    assert freshly_loaded_total() == ["compiling the sum, once"]
    assert freshly_loaded_total() == []
    [code] = cache.glob("sum-*/*.nbc")
    for damage in DAMAGE.values():
        damage(code)
        assert freshly_loaded_total() == ["compiling the sum, once"]
    assert caplog.text.count(f"{code} is damaged") == len(DAMAGE)


def test_a_damaged_simulator_is_never_loaded(cache, monkeypatch):
    [library] = cache.glob("*/chip.so")
    sound = library.read_bytes()
    monkeypatch.setattr(simulator, "_build", lambda *_: library.write_bytes(sound))
    DAMAGE["cut short"](library)
    run = bellrook("moves")
    assert (run.status, run.out.count("\n")) == (0, 20)
    assert f"note: the cached {library} is damaged" in run.err


def test_a_tool_that_yowasp_compiled_is_checked_too(cache, tmp_path, caplog):
    tool, log = tools.Tool("tool", (sys.executable, "-Sc", YOWASP), "1", "package"), cache / "log"
    tool.run(folder=cache, log=log)
    [kept] = (tmp_path / "yowasp").rglob("package/tool")
    DAMAGE["cut short"](kept)
    assert str(kept) in bellrook("doctor").out
    tools._compiled.cache_clear()
    tool.run(folder=cache, log=log)
    assert log.read_text().count("machine code") == 2
    assert f"{kept} is damaged" in caplog.text


def test_the_doctor_names_each_damaged_build(cache):
    assert "damaged" not in bellrook("doctor").out
    victims = [*cache.glob("*/chip.so"), cached("thing", write_thing) / COMPLETE]
    for victim in victims:
        DAMAGE["empty"](victim)
    findings = json.loads(bellrook("doctor", "--json").out)["findings"]
    faults = [at for at in findings if at["name"] == "cached file" and not at["ok"]]
    assert [fault["detail"].partition(" is damaged")[0] for fault in faults] == [*map(str, victims)]


def test_a_read_only_cache_serves_what_it_holds(cache, monkeypatch):
    freshly_loaded_total()
    forbid_writing(monkeypatch)
    before = {path: path.stat().st_mtime_ns for path in cache.rglob("*")}
    assert freshly_loaded_total() == []
    assert bellrook("moves").status == 0
    doctor = bellrook("doctor")
    assert (doctor.status, "read-only" in doctor.out) == (0, True)
    with pytest.raises(ChipError, match=r"Read-only file system.*set BELLROOK_CACHE"):
        cached("thing", write_thing)
    assert {path: path.stat().st_mtime_ns for path in cache.rglob("*")} == before


def test_a_full_disk_names_the_cure(cache):
    def fill(folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ChipError, match=r"No space left.*set BELLROOK_CACHE"):
        cached("thing", fill)


@pytest.mark.long
@pytest.mark.parametrize("device", ["sim", "twin"])
def test_the_real_program_survives_every_file_being_cut_short(cache, device):
    def moves():
        with started("moves", "--device", device) as run:
            out, err = run.communicate(timeout=900)
        assert (run.returncode, out.count("\n")) == (0, 20), err
        return err

    moves()
    for path in cache.glob(f"{device}-*/*"):
        DAMAGE["cut short"](path)
    assert "is damaged" in moves()
    assert moves() == ""
