"""What the drivers that keep a tree of their own share."""

from collections.abc import Callable

from bellrook.hdl.rules.encoding import INFINITY, MATE, MAX_STATIC
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove

from .context import Context


def moves_at(context: Context, first: PackedMove = NO_MOVE) -> list[PackedMove]:
    """The likeliest first. There are none where the game is over, or a job's path must end."""
    path, ply = context.path, len(context.path.steps)
    if not ply:
        return [at.move for at in context.root.candidates(0)]
    if ply >= context.worker.longest_path - 1 or context.tree.is_drawn():
        return []
    return [at.move for at in context.tables.ordering.moves(path.board, ply, first)]


def start_probe(context: Context, depth: int, on_result: Callable[[Result], None]) -> None:
    """Starts a short search for the mover's score and best move. Several may run at once."""
    board, ply = context.path.board, len(context.path.steps)
    if context.tree.is_drawn() or board.is_stalemate():
        on_result((0, ()))
    elif board.is_checkmate():
        on_result((ply - MATE, ()))
    elif context.tablebases and (score := context.tablebases.score(board, ply)) is not None:
        on_result((score, ()))
    else:
        context.worker.start_search(depth, -INFINITY, INFINITY, lambda result, _: on_result(result))


def publish(context: Context, lines: list[Result], depth: int, probe_depth: int) -> None:
    """Gives the root the first of the lines that ``depth`` found. A mate is shown to its end."""
    context.seldepth = max(context.seldepth, len(lines[0][1]) + probe_depth)
    shown = [
        context.extender.follow((score, line), probe_depth, 0)
        if abs(score) >= MAX_STATIC
        else (score, line)
        for score, line in lines[: context.root.wanted]
    ]
    context.root.replace(shown, depth)
