"""The SDRAM controller at any clock, and broken on purpose so that the model must object."""

import itertools
import random
from dataclasses import replace

import pytest
from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.sim import Simulator

from bellrook.boards.memory import sdram
from bellrook.boards.memory.sdram import SdramController
from bellrook.boards.memory.startup_test import StartupTest
from bellrook.boards.memory.timing import Timing
from bellrook.host import ChipError
from memory_traffic import OUTPUTS, Traffic
from sdram_model import Sdram, Violation

MHZ = 1_000_000
PAUSE_NS = 1000
"""In place of 200 microseconds, which only the cocotb bench sits through."""


def controller_at(mhz, **broken):
    return SdramController(replace(Timing.at(mhz * MHZ), **{"power_up": mhz} | broken))


def simulate(design, pins, model, cycles, step):
    async def bench(ctx):
        for _ in range(cycles):
            ctx.set(pins.sensed, model.sensed)
            step(ctx)
            levels = {name: ctx.get(Value.cast(getattr(pins, name))) for name in OUTPUTS}
            model.cycle(**levels)
            await ctx.tick()

    simulator = Simulator(design)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


def serve(ctx, port, traffic):
    request = traffic.offer()
    ctx.set(port.request.valid, request is not None)
    ctx.set(port.request.payload, request or {})
    if request and ctx.get(port.request.ready):
        traffic.taken(request)
    if ctx.get(port.reply.valid):
        traffic.replied(ctx.get(port.reply.payload))


def run(controller, mhz, traffic, cycles=2000):
    model = Sdram(mhz * MHZ, PAUSE_NS)
    step = lambda ctx: serve(ctx, controller.port, traffic)  # noqa: E731
    simulate(controller, controller.pins, model, cycles, step)
    return traffic


@pytest.mark.parametrize("mhz", [10, 48, 72, 100])
def test_no_rule_is_broken_at_any_clock(mhz):
    assert run(controller_at(mhz), mhz, Traffic()).replies > 30
    assert 8192 * Timing.at(mhz * MHZ).refresh_interval / (mhz * MHZ) < 0.064


@pytest.mark.parametrize("mhz", [9, 101])
def test_a_clock_that_the_part_cannot_take_is_refused(mhz):
    with pytest.raises(ChipError, match="10 to 100 MHz"):
        Timing.at(mhz * MHZ)


@pytest.mark.parametrize(
    ("broken", "objection"),
    [
        ({"power_up": 98}, "first pause is too short"),
        ({"first_refreshes": 7}, "too few refreshes"),
        ({"refresh_interval": 2400}, "tREF"),
        ({"refresh": 6}, "tRFC"),
        ({"set_mode": 1}, "tMRD"),
        ({"open_to_access": 2}, "tRCD"),
        ({"close_to_open": 2}, "tRP"),
        ({"data_to_close": 1}, "tWR"),
        ({"read_to_write": 6}, "both ends drive"),
    ],
)
def test_the_model_objects_to_each_wait_that_is_cut(broken, objection):
    with pytest.raises(Violation, match=objection):
        run(controller_at(100, **broken), 100, Traffic(), cycles=4000)


@pytest.mark.parametrize(
    ("name", "value", "objection"),
    [
        ("ALL_BANKS", 0, "does not close all banks"),
        ("MODE", 0x12, "tCK"),
        ("MODE", 0x23, "cut short|no data|tWR"),
        ("MODE", 0x222, "unknown bit"),
    ],
)
def test_the_model_objects_to_a_wrong_start_up(monkeypatch, name, value, objection):
    monkeypatch.setattr(sdram, name, value)
    with pytest.raises(Violation, match=objection):
        run(controller_at(45), 45, Traffic())


@pytest.mark.parametrize(
    ("commands", "objection"),
    [
        ("ACTIVE0 - - PRECHARGE0", "tRAS"),
        ("ACTIVE0 ACTIVE1", "tRRD"),
        ("ACTIVE0 - - - - - - - ACTIVE0", "a row is open"),
        ("ACTIVE0 - - - - - - - REFRESH0", "a row is open"),
        ("READ0", "no row is open"),
        ("ACTIVE0 - - READ0 - - PRECHARGE0", "a read is cut short"),
        ("ACTIVE0 - - WRITE0", "a write has no data"),
    ],
)
def test_the_model_objects_to_what_no_wait_of_this_controller_guards(commands, objection):
    model = Sdram(100 * MHZ, power_up_ns=0)
    start_up = f"- PRECHARGE0 - - {'REFRESH0 - - - - - - ' * 8} MODE0 -"
    codes = {"-": 7, "MODE": 0, "REFRESH": 1, "PRECHARGE": 2, "ACTIVE": 3, "WRITE": 4, "READ": 5}

    def give(words, masked):
        for word in words.split():
            name, bank = (word, 0) if word == "-" else (word[:-1], int(word[-1]))
            address = {"PRECHARGE": masked << 10, "MODE": 0x22}.get(name, 0)
            levels = 1, codes[name], bank, address, masked, 0, 0
            model.cycle(**dict(zip(OUTPUTS, levels, strict=True)))

    give(start_up, masked=1)
    with pytest.raises(Violation, match=objection):
        give(commands, masked=0)


class Reads:
    """Of these addresses, as fast as they are taken."""

    def __init__(self, addresses):
        self._addresses, self.replies = addresses, 0
        self.taken(None)

    def offer(self):
        return self._request

    def taken(self, _):
        self._request = {"address": next(self._addresses)}

    def replied(self, _):
        self.replies += 1


@pytest.mark.parametrize(("order", "most_cycles"), [("sweep", 4.3), ("random", 5.3)])
def test_banks_overlap(order, most_cycles):
    rng = random.Random(1)
    addresses = itertools.count() if order == "sweep" else iter(lambda: rng.getrandbits(22), -1)
    start_up = 2 * 45 + 40
    reads = run(controller_at(45), 45, Reads(addresses), cycles=start_up + 2000)
    assert 4 <= 2000 / reads.replies <= most_cycles


def stuck(bit, level):
    return lambda place, value: (place, value & ~(1 << bit) | level << bit)


FAULTS = {
    "a data pin that is low": stuck(3, 0),
    "a data pin that is high": stuck(15, 1),
    "a bank pin that is low": lambda at, value: ((at[0] & 1, *at[1:]), value),
    "an address pin that is low": lambda at, value: ((*at[:2], at[2] & ~4), value),
    "a cell that is low": lambda at, value: (at, value & ~(at == (3, 0, 15))),
    "a cell that is high": lambda at, value: (at, value | (at == (3, 0, 15))),
    "no chip": lambda at, value: (at, 0xFFFF),
}


@pytest.mark.parametrize("fault", [None, *FAULTS])
def test_only_a_memory_that_passes_the_start_up_test_is_used(fault):
    m, bits = Module(), 4
    m.submodules.controller = controller = controller_at(45)
    m.submodules.test = test = StartupTest(bits)
    ours, theirs = test.memory.request, controller.port.request
    wiring.connect(m, controller.port.reply, test.memory.reply)
    m.d.comb += [theirs.valid.eq(ours.valid), ours.ready.eq(theirs.ready)]
    m.d.comb += [theirs.payload[name].eq(ours.payload[name]) for name, _ in ours.payload.shape()]
    traffic, verdicts = Traffic(bits), set()

    def step(ctx):
        serve(ctx, test.user, traffic)
        verdicts.add((ctx.get(test.sound), ctx.get(test.failed)))

    model = Sdram(45 * MHZ, PAUSE_NS, *([FAULTS[fault]] if fault else []))
    simulate(m, controller.pins, model, 800, step)
    assert verdicts == {(0, 0), (0, 1) if fault else (1, 0)}
    assert (traffic.replies > 0) == (fault is None)
