"""The shared table in SDRAM: its epochs, and the timing that the models charge for it."""

import gc
import random
from dataclasses import replace

import pytest
from amaranth import Value
from amaranth.sim import Simulator

from bellrook.boards.memory.epochs import EPOCH_BITS
from bellrook.boards.memory.sdram_table import SdramTable
from bellrook.boards.memory.timing import USUAL, Geometry, Timing
from bellrook.hdl.presets import DEFAULT
from bellrook.host import ChipError
from bellrook.sim.memory import MemoryTiming
from memory_traffic import OUTPUTS
from sdram_model import Sdram

BITS = 6
WORDS, EPOCHS = 1 << BITS, 1 << EPOCH_BITS


class User:
    """Of a table that has started. ``cycles`` are all so far."""

    def __init__(self, ctx, table, model):
        self._ctx, self._table, self._model, self.port = ctx, table, model, table.port
        self.cycles, self.replies = 0, []

    async def tick(self):
        ctx, pins = self._ctx, self._table.pins
        ctx.set(pins.sensed, self._model.sensed)
        if ctx.get(self.port.reply.valid):
            self.replies.append(ctx.get(self.port.reply.payload))
        taken = ctx.get(self.port.request.ready)
        self._model.cycle(**{name: ctx.get(Value.cast(getattr(pins, name))) for name in OUTPUTS})
        await ctx.tick()
        self.cycles += 1
        assert self.cycles < 20_000
        return taken

    async def request(self, address, word=None):
        payload = {"address": address, "write": word is not None, "word": word or 0}
        self._ctx.set(self.port.request.payload, payload)
        self._ctx.set(self.port.request.valid, 1)
        while not await self.tick():
            pass
        self._ctx.set(self.port.request.valid, 0)

    async def read(self, address):
        self.replies.clear()
        await self.request(address)
        while not self.replies:
            await self.tick()
        return self.replies[0]

    async def settle(self):
        while self._ctx.get(self.port.status).busy:
            await self.tick()
        return self._ctx.get(self.port.status)

    async def forget(self):
        self._ctx.set(self.port.forget, 1)
        await self.tick()
        self._ctx.set(self.port.forget, 0)
        await self.settle()


def using(script, mhz=45, geometry=USUAL, **model):
    table = SdramTable(replace(Timing.at(mhz * 10**6), power_up=mhz), BITS, geometry)

    async def bench(ctx):
        user = User(ctx, table, Sdram(mhz * 10**6, 1000, **model))
        await script(user, await user.settle())

    simulator = Simulator(table)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("told", [True, False])
def test_a_smaller_sdram_passes_its_test_only_if_its_geometry_is_given(told):
    def lacking_lines(place, value):
        bank, row, column = place
        return (bank % 2, row % 8, column % 16), value

    async def script(user, status):
        assert status.failed != told

    using(script, geometry=Geometry(1, 3, 4) if told else USUAL, fault=lacking_lines)


def test_it_starts_empty_and_no_word_comes_back_when_its_epoch_does():
    async def script(user, status):
        assert (status.address_bits, status.failed) == (BITS, 0)
        for address in range(WORDS):
            assert await user.read(address) == 0
            await user.request(address, address + 1)
        assert [await user.read(at) for at in range(WORDS)] == [*range(1, WORDS + 1)]
        for epoch in range(1, EPOCHS + 1):
            started = user.cycles
            await user.forget()
            assert user.cycles - started < WORDS
            if epoch in (1, EPOCHS):
                assert [await user.read(at) for at in range(WORDS)] == [0] * WORDS

    using(script)


def test_a_memory_that_fails_its_test_is_never_busy_again():
    async def script(user, status):
        assert status.failed
        started = user.cycles
        await user.forget()
        assert user.cycles == started + 1

    using(script, fault=lambda place, value: (place, value | 1))


@pytest.mark.parametrize("mhz", [45, 60])
def test_the_models_charge_its_latency_and_its_rate(mhz):
    modelled, rng = MemoryTiming.of(DEFAULT, mhz * 10**6), random.Random(1)

    async def script(user, _):
        waits = []
        for address in range(9):
            started = user.cycles
            await user.read(address)
            waits.append(user.cycles - 1 - started)
        assert sorted(waits)[4] == modelled.latency
        started = user.cycles
        for _ in range(200):
            await user.request(rng.randrange(WORDS), rng.choice([None, 1]))
        assert (user.cycles - started) / 200 == pytest.approx(modelled.access, abs=0.5)

    using(script, mhz)


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
def test_a_table_larger_than_the_sdram_is_refused():
    with pytest.raises(ChipError, match="shared_bits of 22, not 23"):
        SdramTable(Timing.at(45_000_000), 23)
    gc.collect()
