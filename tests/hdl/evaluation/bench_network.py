"""The network evaluator, updated move by move, against a reference that starts afresh."""

import cocotb

from bellrook.hdl.spec.evaluators import NETWORK
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from benchlib import bench_boards
from networks import ending_boards, extreme_network, random_network
from stepper import Stepper


async def started(dut, weights):
    stepper = await Stepper(dut).start()
    await stepper.store(weights)
    dut.terms.value = (1 << len(NETWORK.terms)) - 1
    return stepper


async def assert_scores(stepper, position, weights, case):
    """From ``decide``, as the controller asks."""
    dut, terms = stepper.dut, evaluate(position, weights)
    assert dut.fast.value.to_signed() == terms["pieces"] + terms["ending"], case
    if not dut.ready.value:
        await stepper.step("decide")
    assert dut.ready.value, f"the network is more than a cycle late {case}"
    await stepper.step("evaluate")
    assert dut.slow.value.to_signed() == terms["network"], case


def kind_of(board, move):
    move = board.parse_uci(move.uci())
    special = board.is_castling(move), board.is_en_passant(move), bool(move.promotion)
    return board.turn, board.is_capture(move), *special


async def follow_moves(dut, weights, boards):
    """Returns the kinds of move that were made."""
    stepper, kinds = await started(dut, weights), set()
    for board in boards:
        position = reference_of(board)
        await stepper.set_up(board)
        await assert_scores(stepper, position, weights, f"in {fen_of(board)}")
        for move in position.legal_moves():
            case = f"{move.uci()} in {fen_of(board)}"
            await stepper.play(board, move)
            await assert_scores(stepper, position.after(move), weights, f"after {case}")
            await stepper.unmake()
            kinds.add(kind_of(board, move))
        await stepper.enter()
        await assert_scores(stepper, position, weights, f"back in {fen_of(board)}")
    return kinds


@cocotb.test(timeout_time=1, timeout_unit="sec")
async def the_score_follows_make_and_unmake(dut):
    kinds = await follow_moves(dut, random_network(1), bench_boards())
    # For each side: a quiet move, a capture, castling, en passant, and promotion in both ways.
    assert len(kinds) == 2 * 6, "the positions leave a kind of move untested"


@cocotb.test(timeout_time=1, timeout_unit="sec")
@cocotb.parametrize(sign=[1, -1])
async def extreme_weights_overflow_nothing_but_the_accumulator(dut, sign):
    await follow_moves(dut, extreme_network(2, sign), bench_boards()[::8])


@cocotb.test(timeout_time=1, timeout_unit="sec")
async def endings_are_scored_by_rule(dut):
    weights = random_network(3)
    stepper = await started(dut, weights)
    for board in ending_boards(300, seed=1):
        await stepper.set_up(board)
        await assert_scores(stepper, reference_of(board), weights, f"in {fen_of(board)}")
