"""The fast and the tiled slow evaluator against the reference, under random weights."""

import cocotb

from bellrook.hdl.spec.terms import TERMS
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from benchlib import bench_boards
from positions import random_weights
from stepper import Stepper

WEIGHTS = random_weights(1)


@cocotb.test(timeout_time=100, timeout_unit="ms")
async def each_term_is_counted_and_weighted(dut):
    stepper, seen = await Stepper(dut).start(), set()
    await stepper.store(WEIGHTS.uploads())
    for board in bench_boards():
        await stepper.set_up(board)
        found = {"pieces": dut.fast.value.to_signed()}
        for bit, term in enumerate(TERMS):
            dut.terms.value = 1 << bit
            await stepper.enter()
            await stepper.step("decide", "evaluate")
            found[term] = dut.slow.value.to_signed()
        assert found == evaluate(reference_of(board), WEIGHTS), fen_of(board)
        seen |= {term for term, score in found.items() if score}
    assert seen == {"pieces", *TERMS}, "the positions leave a term untested"


@cocotb.test(timeout_time=100, timeout_unit="ms")
async def the_fast_score_follows_make_and_unmake(dut):
    stepper = await Stepper(dut).start()
    await stepper.store(WEIGHTS.uploads())
    for board in bench_boards():
        position = reference_of(board)
        before = evaluate(position, WEIGHTS, slow=False)["pieces"]
        await stepper.set_up(board)
        for move in position.legal_moves():
            case = f"{move.uci()} in {fen_of(board)}"
            await stepper.play(board, move)
            after = evaluate(position.after(move), WEIGHTS, slow=False)["pieces"]
            assert dut.fast.value.to_signed() == after, f"after {case}"
            await stepper.unmake()
            assert dut.fast.value.to_signed() == before, f"after taking back {case}"
