"""The laws that the proofs rest on are those of python-chess, and their assumptions can be met."""

import chess
import pytest

import laws
from bellrook.hdl.spec.block_ports import ChessPosition
from bellrook.sim.testbench.drivers import fields_of
from holding import move_of, position_of
from logic import Word, prove, some

POSITIONS = [
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "8/8/8/KPp4r/8/8/8/7k w - c6 0 2",
    "8/8/8/2k5/3Pp3/8/8/4K3 b - d3 0 1",
    "4k3/8/8/8/8/8/8/qRK3R1 w GB - 0 1",
    "1r4kr/8/8/8/8/8/8/4K3 b hb - 0 1",
]


@pytest.mark.parametrize("fen", POSITIONS)
def test_they_allow_the_moves_that_python_chess_does(fen):
    board = chess.Board(fen, chess960=not set(fen.split()[2]) <= set("KQkq-"))
    bits = sum(
        value << ChessPosition.as_shape()[name].offset for name, value in fields_of(board).items()
    )
    position, move = position_of(Word.of(bits, 278)), Word.unknown(15)
    listed = some(
        move == at.from_square | at.to_square << 6 | (at.promotion or 0) << 12
        for at in board.legal_moves
    )
    legal = laws.is_legal(position, move_of(move))
    prove([], {"it is sound": laws.is_sound(position), "the moves agree": legal == listed})


@pytest.mark.long
def test_a_legal_move_leads_from_a_sound_position_to_another():
    position, move = position_of(Word.unknown(278)), move_of(Word.unknown(15))
    known = laws.is_sound(position), laws.is_legal(position, move)
    prove(known, {"it is sound": laws.is_sound(laws.after(position, move))})
