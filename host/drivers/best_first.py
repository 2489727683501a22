"""What the drivers that keep a tree of their own share."""

from bellrook.hdl.rules.encoding import INFINITY, MATE, MAX_STATIC
from bellrook.host.scheduling.path import SearchPath
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove

from .context import Context


def moves_at(context: Context, path: SearchPath, first: PackedMove = NO_MOVE) -> list[PackedMove]:
    """The likeliest first. There are none where the game is over, or a job's path must end."""
    ply = len(path.steps)
    if not ply:
        return [move for move, _ in context.root.candidates(0)]
    if ply >= context.worker.longest_path - 1 or context.tree.is_drawn(path):
        return []
    return [move for move, _ in context.tables.ordering.moves(path.board, ply, first)]


async def probe(context: Context, path: SearchPath, depth: int) -> Result:
    """The mover's score and best move, by a short search on the chip."""
    if context.tree.is_drawn(path) or path.board.is_stalemate():
        return 0, ()
    if path.board.is_checkmate():
        return len(path.steps) - MATE, ()
    if context.tablebases:
        if (verdict := context.tablebases.score(path.board, len(path.steps))) is not None:
            return verdict, ()
    return await context.worker.search(path, depth, -INFINITY, INFINITY)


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
