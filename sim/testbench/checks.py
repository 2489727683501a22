"""Whole tests of a block: they drive its ports, and raise ``MismatchError`` at its first fault."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import chess
import cocotb

from bellrook.hdl.rules.encoding import Score
from bellrook.hdl.weights.weights import Weights

from .drivers import Monitor, PositionDriver, StreamError, fields_of, start
from .scoreboard import MismatchError, check_moves, check_score

MOST_MOVES = 500
"""More than any position has."""

MOVE_PORTS = "move_origin", "move_target", "move_promotion", "move_end"
AFTER_FIELDS = "squares", "black", "rights", "passant", "passant_file"

UNPLAYABLE = (
    chess.STATUS_TOO_MANY_KINGS
    | chess.STATUS_PAWNS_ON_BACKRANK
    | chess.STATUS_INVALID_EP_SQUARE
    | chess.STATUS_OPPOSITE_CHECK
)

Boards = Iterable[chess.Board | str]


async def _fed(dut: Any, output: str, given: Boards, stalls: float) -> list[chess.Board]:
    """Resets the design, and goes on to offer it these positions as fast as it takes them."""
    boards = [chess.Board(at) if isinstance(at, str) else at for at in given]
    if not boards:
        raise ValueError("there are no positions to test with; give some, such as rich_boards(100)")
    for board in boards:
        if board.status() & UNPLAYABLE or None in map(board.king, chess.COLORS):
            raise ValueError(f"{board.fen()} is no legal position; leave it out")
    await start(dut, "position_valid", f"{output}_ready")
    cocotb.start_soon(PositionDriver(dut, stalls).send_all(boards))
    return boards


@contextmanager
def _at(board: chess.Board) -> Iterator[None]:
    try:
        yield
    except StreamError as error:
        raise MismatchError(board, str(error)) from None


def _uci(seen: dict[str, int]) -> str:
    origin, target = (chess.SQUARE_NAMES[seen[f"move_{end}"]] for end in ("origin", "target"))
    return origin + target + ["", *"pnbrqk?"][seen["move_promotion"]]


def _check_extras(board: chess.Board, move: str, seen: dict[str, int]) -> None:
    after = board.copy(stack=False)
    after.push_uci(move)
    due = {f"after_{field}": value for field, value in fields_of(after).items()}
    for port, value in (due | {"in_check": board.is_check()}).items():
        if seen.get(port, value) != value:
            raise MismatchError(board, f"with {move}, {port} is {seen[port]:#x}, not {value:#x}")


async def check_move_generator(
    dut: Any, boards: Boards, *, ordered: bool = False, stalls: float = 0.2
) -> None:
    """Each position must get each legal move once, and then the end.

    ``after`` and ``in_check`` are checked too, if the design has them.
    """
    extras = [
        at for at in ("in_check", *(f"after_{at}" for at in AFTER_FIELDS)) if hasattr(dut, at)
    ]
    monitor = Monitor(dut, "move", stalls)
    for board in await _fed(dut, "move", boards, stalls):
        given: list[dict[str, int]] = []
        with _at(board):
            while not (seen := await monitor.take(*MOVE_PORTS, *extras))["move_end"]:
                given.append(seen)
                if len(given) > MOST_MOVES:
                    raise StreamError(f"there is no end after {MOST_MOVES} moves")
        check_moves(board, map(_uci, given), ordered=ordered)
        for seen in given:
            _check_extras(board, _uci(seen), seen)


async def check_evaluator(
    dut: Any, boards: Boards, weights: Weights | str = "network", *, stalls: float = 0.2
) -> None:
    """Each position must get the reference's score under these ``weights``."""
    monitor, sign = Monitor(dut, "score", stalls), 1 << Score.width - 1
    for board in await _fed(dut, "score", boards, stalls):
        with _at(board):
            bits = (await monitor.take("score"))["score"]
        check_score(board, (bits ^ sign) - sign, weights)
