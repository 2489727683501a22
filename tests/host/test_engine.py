"""A misuse of the Python interface gives the right answer or a ChipError, and harms nothing."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from bellrook.host import ChipError, open_device

PERFT = {1: 20, 2: 400, 3: 8902}
NUMBER_TYPES = (
    np.int8,
    np.uint8,
    np.int32,
    np.uint64,
    np.float32,
    np.array,
    float,
    Decimal,
    Fraction,
)
WAIT_S = 120


def essence(analysis):
    return analysis.lines, analysis.depth, analysis.nodes, type(analysis.depth)


@pytest.mark.parametrize("kind", NUMBER_TYPES)
@pytest.mark.parametrize(
    "limits", [{"depth": 4}, {"nodes": 120}, {"mate": 2}, {"depth": 2, "multipv": 3, "time_s": 100}]
)
def test_a_number_of_any_type_is_its_value(twin, kind, limits):
    typed = {name: kind(value) for name, value in limits.items()}
    assert essence(twin.analyse(**typed)) == essence(twin.analyse(**limits))


@pytest.mark.parametrize("kind", NUMBER_TYPES)
def test_so_it_is_in_the_other_calls(kind):
    with open_device("twin", threads=kind(2)) as engine:
        engine.set_hash(kind(2))
        assert (engine.info.cores, engine.perft(depth=kind(3)).nodes) == (2, PERFT[3])


def test_a_node_limit_may_be_reckoned_or_endless(twin):
    assert essence(twin.analyse(nodes=1001 / 2)) == essence(twin.analyse(nodes=500))
    for nodes in (math.inf, 10**400):
        assert twin.analyse(nodes=nodes, depth=2).depth == 2


NO_NUMBERS = "4", b"4", [4], np.array([1, 2]), 4j, math.nan, -1, -(10**400)
MISUSES = [
    *(
        ("analyse", {name: wrong})
        for name in ("depth", "time_s", "nodes", "mate", "multipv")
        for wrong in NO_NUMBERS
    ),
    *(("perft", {"depth": wrong}) for wrong in (*NO_NUMBERS, None, 2.5, math.inf)),
    *(("set_hash", {"megabytes": wrong}) for wrong in (*NO_NUMBERS, None, 0.5, 1 << 70)),
    ("analyse", {"depth": 2.5}),
    ("evaluate", {"position": None}),
    ("legal_moves", {"moves": 5}),
    ("analyse", {"depth": 1, "without": [1]}),
    ("analyse", {"depth": 1, "on_depth": "print"}),
    ("analyse", {"depth": 1, "stop": True}),
    ("perft", {"depth": 1, "on_count": 1}),
    ("set_tablebases", {"path": 7}),
]


def test_a_refused_call_leaves_the_engine_as_it_was(twin):
    before = essence(twin.analyse(depth=3))
    for method, arguments in MISUSES:
        with pytest.raises(ChipError, match=r"must be|needs|no room"):
            getattr(twin, method)(**arguments)
        assert essence(twin.analyse(depth=3)) == before, (method, arguments)


@pytest.mark.parametrize("name", ["device", "threads", "preset", "weights", "progress"])
def test_a_device_is_not_opened_with_an_argument_of_the_wrong_type(name):
    with pytest.raises(ChipError, match=f"{name} must be a"):
        open_device(**{"device": "twin", name: 0.5})


def test_threads_take_turns(engine):
    def ask(number):
        depth = number % 3 + 1
        if number % 2:
            return engine.perft(depth=depth).nodes
        return essence(engine.analyse(moves="e4", depth=depth))

    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(ask, range(24)))
    assert found == [ask(number) for number in range(6)] * 4
    assert found[1:6:2] == [PERFT[2], PERFT[1], PERFT[3]]


CALLS = {
    "evaluate": {},
    "legal_moves": {},
    "perft": {"depth": 1},
    "analyse": {"depth": 1},
    "set_hash": {"megabytes": 1},
    "set_tablebases": {"path": ""},
}


@pytest.mark.parametrize("method", CALLS)
def test_a_callback_cannot_use_its_engine_and_the_call_goes_on(twin, method):
    refused = []

    def meddle(heard):
        with pytest.raises(ChipError, match="its callback cannot use it"):
            getattr(twin, method)(**CALLS[method])
        refused.append(heard)

    assert essence(twin.analyse(depth=4, on_depth=meddle)) == essence(twin.analyse(depth=4))
    assert twin.perft(depth=3, on_count=meddle).nodes == PERFT[3]
    assert len(refused) == 5


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_a_callback_that_fails_leaves_the_engine_usable(engine, error):
    def fail(_):
        raise error

    with pytest.raises(error):
        engine.analyse(depth=3, on_depth=fail)
    assert engine.perft(depth=2).nodes == PERFT[2]


@pytest.mark.parametrize(("device", "threads"), [("sim", 1), ("twin", 1), ("twin", 2)])
def test_closing_from_another_thread_ends_a_search_with_what_it_has(device, threads):
    engine = open_device(device, threads=threads)
    begun, stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as others:
        search = others.submit(engine.analyse, depth=25, on_depth=lambda _: begun.set(), stop=stop)
        try:
            assert begun.wait(WAIT_S)
            others.submit(engine.close).result(WAIT_S)
            assert search.result(WAIT_S).best_move
            assert not stop.is_set()
        finally:
            stop.set()
    with pytest.raises(ChipError, match="has been closed"):
        engine.evaluate()


def test_closing_from_another_thread_ends_a_perft_in_the_middle_of_a_job():
    engine, begun = open_device("sim"), threading.Event()
    submit, counts = engine._device.submit, []

    def watch(job):
        if len(job.records) == 4:  # Millions of leaves follow.
            begun.set()
        return submit(job)

    engine._device.submit = watch
    engine._device.accepted = lambda outcome: counts.append(outcome.nodes) or outcome
    with ThreadPoolExecutor() as others:
        perft = others.submit(engine.perft, depth=9)
        assert begun.wait(WAIT_S)
        engine.close()
        with pytest.raises(ChipError, match="has been closed"):
            perft.result(WAIT_S)
    assert max(counts) < 1_000_000


def test_a_callback_may_close_its_engine():
    engine = open_device("twin")
    assert engine.analyse(depth=25, on_depth=lambda _: engine.close()).depth == 1
    with pytest.raises(ChipError, match="has been closed"):
        engine.evaluate()


def test_a_ping_changes_nothing(engine):
    before = engine.evaluate(moves="e4")
    engine.ping()
    assert engine.evaluate(moves="e4") == before
