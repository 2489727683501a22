"""Whole tests of a block: they drive its ports, and raise ``MismatchError`` at its first fault.

An output is checked whenever the manual gives it a meaning, and is not read at any other time.
"""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import chess
import cocotb

from bellrook.hdl.rules.encoding import Score
from bellrook.hdl.weights.weights import Weights

from .drivers import (
    EVERY_BIT,
    PATIENCE_CYCLES,
    Monitor,
    PositionDriver,
    StreamError,
    fields_of,
    read_port,
    sample,
    start,
)
from .scoreboard import MismatchError, check_moves, check_score

MOST_MOVES = 500
"""More than any position has."""

QUIET_CYCLES = 200
"""After the last position's answer, a design is watched so long for one too many."""

MOVE_PORTS = "move_origin", "move_target", "move_promotion"

UNPLAYABLE = (
    chess.STATUS_TOO_MANY_KINGS
    | chess.STATUS_PAWNS_ON_BACKRANK
    | chess.STATUS_INVALID_EP_SQUARE
    | chess.STATUS_OPPOSITE_CHECK
)

Boards = Iterable[chess.Board | str]


Item = dict[str, int]
"""What a stream hands over: the value of each port that has a meaning, by the port's name."""


def _playable(given: Boards) -> list[chess.Board]:
    boards = [chess.Board(at) if isinstance(at, str) else at for at in given]
    if not boards:
        raise ValueError("there are no positions to test with; give some, such as rich_boards(100)")
    for board in boards:
        if board.status() & UNPLAYABLE or None in map(board.king, chess.COLORS):
            raise ValueError(f"{board.fen()} is no legal position; leave it out")
    return boards


@contextmanager
def _blamed_on(board: chess.Board) -> Iterator[None]:
    try:
        yield
    except StreamError as error:
        raise MismatchError(board, str(error)) from None


async def _check_each(
    dut: Any,
    output: str,
    given: Boards,
    stalls: float,
    check_answer: Callable[[Monitor, chess.Board], Awaitable[None]],
) -> None:
    """Resets the design, and offers it the positions as fast as it takes them."""
    boards = _playable(given)
    driver, monitor = PositionDriver(dut, stalls), Monitor(dut, output, stalls)

    async def feed() -> None:
        for board in boards:
            with _blamed_on(board):
                await driver.send(board)

    await start(dut, "position_valid", f"{output}_ready")
    feeding = cocotb.start_soon(feed())
    for board in boards:
        with _blamed_on(board):
            await check_answer(monitor, board)
    with _blamed_on(boards[-1]):
        for cycle in range(PATIENCE_CYCLES):
            if await sample(dut, f"{output}_valid"):
                raise StreamError(f"{output}_valid is high after the last position's answer")
            if cycle >= QUIET_CYCLES and feeding.done():
                return
        raise StreamError("the position was answered, but position_ready never took it")


def _uci(item: Item) -> str:
    origin, target = (chess.SQUARE_NAMES[item[f"move_{end}"]] for end in ("origin", "target"))
    return origin + target + ["", *"pnbrqk?"][item["move_promotion"]]


def _meaningful_bits(fields: Item) -> Item:
    """A mask for each field of a position."""
    rook_files = sum(0b111 << 3 * right for right in range(4) if fields["rights"] >> right & 1)
    return dict.fromkeys(fields, EVERY_BIT) | {
        "passant_file": EVERY_BIT if fields["passant"] else 0,
        "rook_files": rook_files if fields["chess960"] else 0,
    }


def _optional_ports(board: chess.Board, item: Item) -> dict[str, tuple[int, int]]:
    """The value that each must have with this item, and the mask of its bits that count."""
    due = {"in_check": (int(board.is_check()), EVERY_BIT)}
    if not item["move_end"] and _uci(item) in map(chess.Move.uci, board.legal_moves):
        after = board.copy(stack=False)
        after.push_uci(_uci(item))
        fields = fields_of(after)
        for field, mask in _meaningful_bits(fields).items():
            due[f"after_{field}"] = fields[field], mask
    return due


def _read_move(dut: Any, board: chess.Board) -> Item:
    """The optional ports are checked at once, in each cycle in which the item is offered."""
    item = {"move_end": read_port(dut, "move_end")}
    if not item["move_end"]:
        item |= {port: read_port(dut, port) for port in MOVE_PORTS}
    for port, (due, mask) in _optional_ports(board, item).items():
        if hasattr(dut, port) and (value := read_port(dut, port, mask)) != due:
            when = "move_end" if item["move_end"] else _uci(item)
            raise StreamError(f"with {when}, {port} is {value:#x}, not {due:#x}")
    return item


async def check_move_generator(
    dut: Any, boards: Boards, *, ordered: bool = False, stalls: float = 0.2
) -> None:
    """Each position must get each legal move once, and then the end.

    ``after`` and ``in_check`` are checked too, if the design has them.
    """

    async def check_answer(monitor: Monitor, board: chess.Board) -> None:
        moves: list[str] = []
        while not (item := await monitor.take_with(partial(_read_move, dut, board)))["move_end"]:
            moves.append(_uci(item))
            if len(moves) > MOST_MOVES:
                raise StreamError(f"there is no end after {MOST_MOVES} moves")
        check_moves(board, moves, ordered=ordered)

    await _check_each(dut, "move", boards, stalls, check_answer)


async def check_evaluator(
    dut: Any, boards: Boards, weights: Weights | str = "network", *, stalls: float = 0.2
) -> None:
    """Each position must get the reference's score under these ``weights``."""
    sign = 1 << Score.width - 1

    async def check_answer(monitor: Monitor, board: chess.Board) -> None:
        bits = (await monitor.take("score"))["score"]
        check_score(board, (bits ^ sign) - sign, weights)

    await _check_each(dut, "score", boards, stalls, check_answer)
