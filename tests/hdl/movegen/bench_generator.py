"""The tiled array, the arbiter and the generator: the full move set, and its order."""

import cocotb

from bellrook.sim.reference.search import ordered_moves
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from benchlib import bench_boards
from stepper import Stepper


@cocotb.test(timeout_time=100, timeout_unit="ms")
async def the_legal_moves_come_in_the_documented_order(dut):
    stepper = await Stepper(dut).start()
    for board in bench_boards():
        await stepper.set_up(board)
        found = [move.uci() for move in await stepper.legal_moves()]
        assert found == [move.uci() for move in ordered_moves(reference_of(board))], fen_of(board)
