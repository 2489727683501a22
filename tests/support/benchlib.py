"""What the cocotb benches share."""

import os

from cocotb.clock import Clock
from cocotb.triggers import FallingEdge

from bellrook.sim.testbench.positions import chess960_boards, rich_boards


def setting(name):
    return os.environ[f"BENCH_{name.upper()}"]


def bench_boards():
    count = int(setting("positions"))
    return rich_boards(count) + chess960_boards(count // 4)


def bitboard(squares):
    return sum(1 << square for square in set(squares))


def bitboards_of(position):
    """What the array must hold: pawn to king, then the occupied squares and the mover's."""
    pieces = position.squares.upper()
    kinds = [bitboard(at for at in range(64) if pieces[at] == kind) for kind in "PNBRQK"]
    return [*kinds, sum(kinds), bitboard(position.pieces_of(position.white))]


def bitboards_in(dut):
    names = [*(f"pieces__{index}" for index in range(6)), "occupied", "own"]
    return [int(getattr(dut, f"board__{name}").value) for name in names]


def drive(dut, **inputs):
    for name, value in inputs.items():
        getattr(dut, name).value = value


async def start(dut, *inputs):
    """Zeroes the ``inputs``. Benches then drive and sample at falling edges."""
    drive(dut, **dict.fromkeys(inputs, 0))
    Clock(dut.clk, 10, unit="ns").start(start_high=False)
    await FallingEdge(dut.clk)


async def cycle(dut, **inputs):
    drive(dut, **inputs)
    await FallingEdge(dut.clk)
