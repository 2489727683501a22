"""The 64 tiled cells and their wires, scan by scan, against the reference."""

import cocotb

from bellrook.hdl.movegen.array import Edit
from bellrook.hdl.movegen.cell import Scan
from bellrook.hdl.protocol.packing import pack
from bellrook.sim.testbench.scoreboard import fen_of, reference_of
from benchlib import bench_boards, bitboard, bitboards_in, bitboards_of, cycle, start


async def scan(dut, **fields):
    await cycle(dut, edit=0, scan=pack(Scan, **fields))
    return int(dut.board__pending.value)


async def loaded_positions(dut):
    """Each has had its danger scan."""
    inputs = "edit scan focus castling barred saved_pending saved_danger"
    await start(dut, *inputs.split())
    for board in bench_boards():
        position = reference_of(board)
        passant = 0 if position.passant is None else 1 << position.passant
        await cycle(
            dut, edit=pack(Edit, clear=1), scan=0, black=not position.white, passant=passant
        )
        for square, piece in board.piece_map().items():
            content = {"write__target__piece": piece.piece_type}
            content["write__target__own"] = piece.color == board.turn
            await cycle(dut, edit=pack(Edit, enable=1, origin=square, target=square, **content))
        await scan(dut, danger=1)
        yield position, fen_of(board)


def plain_moves(position):
    """The candidates that the cells find by themselves: not castling, and no king into danger."""
    danger, king = position.attacked_by(not position.white), "K" if position.white else "k"
    for move in position.candidate_moves():
        by_king = position.squares[move.origin] == king
        if not (by_king and (move.target in danger or position.castling_rook(move) is not None)):
            yield move


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def it_holds_the_position_and_finds_the_danger(dut):
    async for position, fen in loaded_positions(dut):
        assert bitboards_in(dut) == bitboards_of(position), fen
        assert dut.board__danger.value == bitboard(position.attacked_by(not position.white)), fen


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def victims_and_their_aggressors_are_the_candidate_moves(dut):
    async for position, fen in loaded_positions(dut):
        found, danger = set(), int(dut.board__danger.value)
        victims = await scan(dut, victims=1, noisy=1, quiet=1)
        for target in (square for square in range(64) if victims >> square & 1):
            dut.focus.value = target
            await scan(dut, restore=1)  # Nothing is pending after this.
            captures = position.squares[target] != "." or target == position.passant
            own = await scan(
                dut,
                aggressors=1,
                pieces_may=1,
                king_may=not danger >> target & 1,
                pawn_captures=captures,
                pawn_pushes=not captures,
            )
            assert own, f"{fen}: victim {target} has no aggressor"
            found |= {(origin, target) for origin in range(64) if own >> origin & 1}
        assert found == {move[:2] for move in plain_moves(position)}, fen


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def in_check_the_victims_include_every_evasion_and_few_others(dut):
    checks = needed = offered = 0
    async for position, fen in loaded_positions(dut):
        if position.in_check(position.white):
            dut.focus.value = position.squares.index("K" if position.white else "k")
            await scan(dut, evasions=1, pieces_may=1, pawn_captures=1)
            victims = await scan(dut, victims=1, noisy=1, quiet=1, evading=1)
            evasions = bitboard(move.target for move in position.legal_moves())
            assert victims & evasions == evasions, fen
            checks += 1
            needed += evasions.bit_count()
            offered += victims.bit_count()
    assert checks >= 10
    assert offered < 1.5 * needed
