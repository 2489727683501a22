"""The network evaluator, updated move by move, against a reference that starts afresh.

All the cores of the design work at once, each on positions of its own.
"""

import random
from dataclasses import replace

import chess
import cocotb

from bellrook.hdl.spec.evaluators import NETWORK
from bellrook.hdl.spec.network import NARROW
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from benchlib import bench_boards, drive, setting
from designs import NETWORK_PRESETS
from networks import ending_boards, extreme_network, random_network
from stepper import INPUTS, Stepper

PRESET = NETWORK_PRESETS[setting("preset")]


class CorePorts:
    """One core's ports, by the names that a lone ``Datapath`` gives them."""

    def __init__(self, dut, number):
        self.clk, self._dut, self._number = dut.clk, dut, number

    def __getattr__(self, name):
        setattr(self, name, port := getattr(self._dut, f"cores__{self._number}__{name}"))
        return port


async def together(tasks):
    return [await task for task in [*map(cocotb.start_soon, tasks)]]


async def on_all_cores(dut, weights, work, boards):
    """Returns what ``work(stepper, weights, boards)`` gives for each core's share of the boards."""
    steppers = [Stepper(CorePorts(dut, number)) for number in range(PRESET.cores)]
    for stepper in steppers[1:]:
        drive(stepper.dut, **dict.fromkeys(INPUTS, 0))
    await steppers[0].start()
    rows = set(weights.network.uploads[:-1])  # A unit that is shared hears only the first core.
    rowless = [job for job in weights.uploads() if job not in rows]
    await together(
        stepper.store(rowless if number else weights.uploads())
        for number, stepper in enumerate(steppers)
    )
    for stepper in steppers:
        stepper.dut.terms.value = (1 << len(NETWORK.terms)) - 1
    return await together(
        work(stepper, weights, boards[number :: PRESET.cores])
        for number, stepper in enumerate(steppers)
    )


async def assert_scores(stepper, position, weights, case):
    """From ``decide``, as the controller asks. Returns the cycles of its wait."""
    dut, terms = stepper.dut, evaluate(position, weights)
    assert dut.fast.value.to_signed() == terms["pieces"] + terms["ending"], case
    waited = await stepper.wait(lambda: dut.ready.value)
    await stepper.step("evaluate")
    assert dut.slow.value.to_signed() == terms["network"], case
    return waited


def kind_of(board, move):
    move = board.parse_uci(move.uci())
    special = board.is_castling(move), board.is_en_passant(move), bool(move.promotion)
    return board.turn, board.is_capture(move), *special


async def follow_moves(stepper, weights, boards):
    """Returns each kind of move that was made, with each wait that it had."""
    seen, rng = set(), random.Random(1)
    for board in boards:
        position = reference_of(board)
        await stepper.set_up(board)
        await assert_scores(stepper, position, weights, f"in {fen_of(board)}")
        for move in position.legal_moves():
            case = f"{move.uci()} in {fen_of(board)}"
            if rng.random() < 0.3:  # As if it were illegal, the move is unmade with no score.
                await stepper.play(board, move)
                await stepper.step(*["decide"] * rng.randint(1, 4))
                await stepper.unmake()
            await stepper.play(board, move)
            waited = await assert_scores(stepper, position.after(move), weights, f"after {case}")
            await stepper.unmake()
            seen.add((kind_of(board, move), waited))
        await stepper.enter()
        await assert_scores(stepper, position, weights, f"back in {fen_of(board)}")
    return seen


async def score_each(stepper, weights, boards):
    for board in boards:
        await stepper.set_up(board)
        await assert_scores(stepper, reference_of(board), weights, f"in {fen_of(board)}")


@cocotb.test(timeout_time=1, timeout_unit="sec")
async def the_score_follows_make_and_unmake(dut):
    weights = random_network(1, PRESET.neurons)
    seen = set().union(*await on_all_cores(dut, weights, follow_moves, bench_boards()))
    # For each side: a quiet move, a capture, castling, en passant, and promotion in both ways.
    assert len({kind for kind, _ in seen}) == 2 * 6, "the positions leave a kind of move untested"
    quiet_waits = {waited for kind, waited in seen if not any(kind[1:])}
    assert PRESET.cores == 1 or len(quiet_waits) > 4, "the cores have hardly contended"


@cocotb.test(timeout_time=1, timeout_unit="sec")
@cocotb.parametrize(sign=[1, -1])
async def extreme_weights_overflow_nothing(dut, sign):
    boards = [chess.Board(), *bench_boards()[::16]]
    await on_all_cores(dut, extreme_network(2, sign, PRESET.neurons), follow_moves, boards)


@cocotb.test(timeout_time=1, timeout_unit="sec")
@cocotb.parametrize(squared=[True, False])
async def endings_are_scored_by_the_rules_of_the_weights_format(dut, squared):
    weights = random_network(3, PRESET.neurons if squared else min(PRESET.neurons, NARROW))
    network = replace(weights.network, squared=squared).widened(PRESET.neurons)
    weights = replace(weights, network=network)
    await on_all_cores(dut, weights, score_each, ending_boards(150, seed=1 + squared))
