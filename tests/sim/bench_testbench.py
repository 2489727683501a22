"""The public testbench against sound and faulty designs, which are modelled here.

A design is the list of the items that it gives for each position. An output that an item leaves
out is X, as is every output between items.
"""

from unittest import mock

import chess
import cocotb
import pytest
from cocotb.triggers import RisingEdge
from cocotb.types import LogicArray

from bellrook.sim.testbench import MismatchError, check_evaluator, check_move_generator, checks
from bellrook.sim.testbench.drivers import fields_of

MATE = chess.Board("R5k1/5ppp/8/8/8/8/8/4K3 b - -")
STALEMATE = chess.Board("7k/5Q2/6K1/8/8/8/8/8 b - -")
PAWN = chess.Board("k7/8/8/8/8/8/7P/K7 w - -")
CHESS960 = chess.Board("1k6/8/8/8/8/8/5PPP/5KR1 w G -", chess960=True)
BOARDS = [MATE, STALEMATE, PAWN, CHESS960]

AFTER = [f"after_{field}" for field in fields_of(PAWN)]
FIELDS = ["move_origin", "move_target", "move_promotion", "move_end", "in_check", *AFTER, "score"]


def move_item(board, move):
    after = board.copy()
    after.push(move)
    item = {f"after_{field}": int(value) for field, value in fields_of(after).items()}
    if not item["after_passant"]:
        del item["after_passant_file"]
    rook_files = item.pop("after_rook_files")
    if item["after_rights"]:  # Only White's short castling, in CHESS960.
        item["after_rook_files"] = f"{'X' * 9}{rook_files:03b}"
    ends = {"move_origin": move.from_square, "move_target": move.to_square}
    return item | ends | {"move_promotion": 0, "move_end": 0, "in_check": int(board.is_check())}


def sound_generator():
    return [
        [move_item(board, move) for move in board.legal_moves]
        + [{"move_end": 1, "in_check": int(board.is_check())}]
        for board in BOARDS
    ]


def show(dut, output, item):
    getattr(dut, f"{output}_valid").value = item.get("valid", 1) if item else 0
    for name in FIELDS:
        port = getattr(dut, name)
        value = item.get(name, "X" * len(port))
        port.value = LogicArray(value) if isinstance(value, str) and len(port) > 1 else value


async def act(dut, output, answers, *, waits=True, takes=True):
    """It takes each position only when it has answered it."""
    show(dut, output, {})
    dut.position_ready.value = 0
    for items in answers:
        await RisingEdge(dut.clk)
        while dut.position_valid.value != 1:
            await RisingEdge(dut.clk)
        for item in items:
            show(dut, output, item)
            await RisingEdge(dut.clk)
            while waits and getattr(dut, f"{output}_ready").value != 1:
                await RisingEdge(dut.clk)
        show(dut, output, {})
        dut.position_ready.value = int(takes)
        await RisingEdge(dut.clk)
        dut.position_ready.value = 0


async def refuses_generator(dut, answers, board, words, **manner):
    cocotb.start_soon(act(dut, "move", answers, **manner))
    with pytest.raises(MismatchError) as caught:
        await check_move_generator(dut, BOARDS)
    assert board.board_fen() in str(caught.value)
    assert words in str(caught.value)


@cocotb.test()
async def a_generator_may_be_x_wherever_it_has_no_meaning(dut):
    cocotb.start_soon(act(dut, "move", sound_generator()))
    await check_move_generator(dut, BOARDS)


@cocotb.test()
@cocotb.parametrize(
    fault=[
        (MATE, 0, "in_check", 0, "with move_end, in_check is 0x0, not 0x1"),
        (STALEMATE, 0, "in_check", 1, "with move_end, in_check is 0x1, not 0x0"),
        (PAWN, -1, "in_check", 1, "with move_end, in_check is 0x1"),
        (PAWN, -1, "in_check", "X", "in_check is X"),
        (PAWN, -1, "move_end", "Z", "move_end is Z"),
        (PAWN, 0, "valid", "X", "move_valid is X"),
        (PAWN, 0, "move_target", chess.C3, "missing: a1b2\nextra: a1c3"),
        (PAWN, 0, "move_promotion", chess.QUEEN, "extra: a1b2q"),
        (PAWN, -2, "after_passant_file", 6, "with h2h4, after_passant_file is 0x6, not 0x7"),
        (CHESS960, -2, "after_rook_files", 7, "after_rook_files is 0x7, not 0x6"),
    ]
)
async def one_wrong_output_is_caught(dut, fault):
    board, index, port, value, words = fault
    answers = sound_generator()
    answers[BOARDS.index(board)][index][port] = value
    await refuses_generator(dut, answers, board, words)


@cocotb.test()
@cocotb.parametrize(port=[*move_item(CHESS960, chess.Move.from_uci("h2h4"))])
async def an_x_in_any_output_of_a_move_is_caught(dut, port):
    answers = sound_generator()
    del answers[-1][-2][port]  # A double step, which keeps the castling right.
    await refuses_generator(dut, answers, CHESS960, f"{port} is X")


@cocotb.test()
@cocotb.parametrize(port=[at for at in AFTER if not at.endswith(("_file", "_files"))])
async def a_wrong_bit_in_the_position_after_a_move_is_caught(dut, port):
    answers = sound_generator()
    answers[-1][0][port] ^= 1
    await refuses_generator(dut, answers, CHESS960, f"{port} is 0x")


@cocotb.test()
async def a_second_end_is_caught(dut):
    answers = sound_generator()
    answers[-1].append(answers[-1][-1])
    await refuses_generator(dut, answers, CHESS960, "move_valid is high after the last")


@cocotb.test()
async def a_move_that_does_not_wait_is_caught(dut):
    cocotb.start_soon(act(dut, "move", sound_generator()[-1:], waits=False))
    with pytest.raises(MismatchError, match="withdrawn before it was taken"):
        await check_move_generator(dut, [CHESS960], stalls=0.5)


@cocotb.test()
async def a_score_may_be_x_while_it_is_not_valid(dut):
    cocotb.start_soon(act(dut, "score", [[{"score": 100}], [{"score": -900 & 0xFFFF}]]))
    await check_evaluator(dut, [PAWN, STALEMATE], "material")


@cocotb.test()
@cocotb.parametrize(
    fault=[
        ([{"score": 101}], True, "the score is 101, not 100"),
        ([{"score": "Z" + "0" * 15}], True, "score is Z0"),
        ([{"score": 100, "valid": "X"}], True, "score_valid is X"),
        ([{"score": 100}] * 2, True, "score_valid is high after the last"),
        ([{"score": 100}], False, "position_ready never took it"),
    ]
)
async def a_faulty_evaluator_is_caught(dut, fault):
    items, takes, words = fault
    cocotb.start_soon(act(dut, "score", [items], takes=takes))
    with (
        mock.patch.object(checks, "PATIENCE_CYCLES", 2 * checks.QUIET_CYCLES),
        pytest.raises(MismatchError, match=words),
    ):
        await check_evaluator(dut, [PAWN], "material")
