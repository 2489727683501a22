"""The move generator and the evaluator, each alone behind stream ports, for other designs."""

from bellrook.hdl.rules.encoding import Piece
from bellrook.hdl.spec.block_ports import ChessPosition, LegalMove

from .evaluator import EvaluatorBlock
from .movegen import MoveGeneratorBlock
from .verilog import block_verilog

__all__ = [
    "ChessPosition",
    "EvaluatorBlock",
    "LegalMove",
    "MoveGeneratorBlock",
    "Piece",
    "block_verilog",
]
