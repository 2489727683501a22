"""A core's end of the shared store, and the arbiter, with the other parts played by the test."""

import random

import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.sim import Simulator

from bellrook.hdl.table.arbiter import StoreArbiter
from bellrook.hdl.table.block_ram import BlockRamStore
from bellrook.hdl.table.shared import PATIENCE_BITS, QUEUED_WRITES, SharedStore

PATIENCE = 1 << PATIENCE_BITS


def simulate(design, *benches):
    simulator = Simulator(design)
    simulator.add_clock(1e-6)
    for bench in benches:
        simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("delay", [1, 30, PATIENCE + 5])
def test_a_late_reply_is_a_miss_and_answers_no_later_question(delay):
    store, answers, available = SharedStore(9), [], []

    async def bench(ctx):
        ctx.set(store.port.request.ready, 1)
        for cycle in range(delay + 2):
            ctx.set(store.asking, not answers)
            ctx.set(store.port.reply.valid, cycle == delay)  # Its zeros suit a key of zero.
            assert ctx.get(store.port.request.valid) == (cycle == 0)
            if ctx.get(store.answered):
                answers.append((cycle, ctx.get(store.hit), ctx.get(store.replaceable)))
            available.append(ctx.get(store.available))
            await ctx.tick()

    simulate(store, bench)
    assert answers == [(delay, 1, 1) if delay < PATIENCE else (PATIENCE, 0, 0)]
    assert available == [1, *[0] * delay, 1]


def test_writes_queue_or_are_dropped_and_a_read_comes_after_them():
    store, taken = SharedStore(9), []

    async def bench(ctx):
        for key in range(QUEUED_WRITES + 3):
            ctx.set(store.store, {"key": key, "shared": 1})
            await ctx.tick()
        ctx.set(store.store, {})
        for port, value in (store.key, 99), (store.asking, 1), (store.port.request.ready, 1):
            ctx.set(port, value)
        while ctx.get(store.port.request.valid):
            request = ctx.get(store.port.request.payload)
            taken.append((request.address, request.write))
            await ctx.tick()

    simulate(store, bench)
    assert taken == [*((key, 1) for key in range(QUEUED_WRITES)), (99, 0)]


def test_each_core_gets_the_replies_to_its_own_reads():
    m = Module()
    m.submodules.arbiter = arbiter = StoreArbiter(3, 9)
    m.submodules.store = store = BlockRamStore(9)
    wiring.connect(m, arbiter.memory, store.port)
    checked = []

    def core(number, port):
        async def bench(ctx):
            rng, words = random.Random(number), {}
            for _ in range(60):
                address, write = 4 * rng.randrange(4) + number, rng.random() < 0.5
                word = rng.getrandbits(59)
                ctx.set(port.request.payload, {"address": address, "write": write, "word": word})
                ctx.set(port.request.valid, 1)
                await ctx.tick().until(port.request.ready)
                ctx.set(port.request.valid, 0)
                if write:
                    words[address] = word
                else:
                    [read] = await ctx.tick().sample(port.reply.payload).until(port.reply.valid)
                    checked.append(read == words.get(address, 0))

        return bench

    simulate(m, *(core(*each) for each in enumerate(arbiter.cores)))
    assert (len(checked) > 60, all(checked)) == (True, True)
