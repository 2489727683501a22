"""Make and unmake against the reference."""

import random

import chess
import cocotb

from bellrook.hdl.protocol.packing import unpack
from bellrook.hdl.rules.encoding import Rules
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from benchlib import bench_boards, bitboards_in, bitboards_of
from stepper import Stepper


def held(dut):
    rights, passant, file, clock = (
        unpack(Rules, int(dut.rules.value), name)
        for name in ("rights", "passant", "passant_file", "clock")
    )
    return {
        "bitboards": bitboards_in(dut),
        "white": not dut.black.value,
        "king": int(dut.king.value),
        "rights": {right for bit, right in enumerate("KQkq") if rights >> bit & 1},
        "passant file": file if passant else None,
        "clock": clock,
    }


def due(position):
    return {
        "bitboards": bitboards_of(position),
        "white": position.white,
        "king": position.king(position.white),
        "rights": {
            "QKqk"[2 * (rook > 7) + (rook > position.king(rook < 8))] for rook in position.rights
        },
        "passant file": None if position.passant is None else position.passant % 8,
        "clock": min(position.clock, 100),
    }


@cocotb.test(timeout_time=100, timeout_unit="ms")
async def every_move_is_made_and_taken_back(dut):
    stepper = await Stepper(dut).start()
    for board in bench_boards():
        position = reference_of(board)
        await stepper.set_up(board)
        for move in position.candidate_moves():
            case, after = f"{move.uci()} in {fen_of(board)}", position.after(move)
            await stepper.play(board, move)
            assert held(dut) == due(after), f"after {case}"
            # `exposed` is not defined for kings that touch. The generator never offers such a
            # move, as the benches of the array and the generator show.
            if chess.square_distance(*map(after.squares.index, "Kk")) > 1:
                assert dut.exposed.value == after.in_check(position.white), f"legality of {case}"
            await stepper.unmake()
            assert held(dut) == due(position), f"after taking back {case}"


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def the_stack_holds_a_line_to_its_end(dut):
    stepper, rng = await Stepper(dut).start(), random.Random(2)
    for fen in (chess.STARTING_FEN, "r3k2r/8/8/8/8/8/8/4K1NR w Kkq - 95 80"):
        board = chess.Board(fen)
        line = [reference_of(board)]
        await stepper.set_up(board)
        while len(line) < 64:
            move = rng.choice(line[-1].legal_moves())
            await stepper.play(board, move)
            board.push_uci(move.uci())
            line.append(line[-1].after(move))
            assert held(dut) == due(line[-1]), fen_of(board)
        for position in reversed(line[:-1]):
            await stepper.unmake()
            board.pop()
            assert held(dut) == due(position), fen_of(board)
