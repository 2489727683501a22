"""What the twin learns of quiet moves: killers, piece-to history and to-square history."""

from bellrook.hdl.spec.pruning import updated_history
from bellrook.hdl.spec.techniques import FAILURE_BITS
from bellrook.sim.jit import jit

from .state import HISTORY, KILLERS, SAFE, Core, Node


@jit
def update_history(core: Core, node: Node, is_cutoff: bool) -> None:
    """Learns from a quiet move that was searched before the horizon, and out of check."""
    killers = core.killers[core.ply]
    if is_cutoff and core.techniques & KILLERS and killers[0] != node.best_move:
        killers[0], killers[1] = node.best_move, killers[0]
    if not core.techniques & HISTORY:
        return
    move = node.black, node.piece, node.target
    history = core.piece_to_history[move]
    core.piece_to_history[move] = updated_history(history, is_cutoff, core.constants)
    if is_cutoff:
        core.to_square_history[node.black] |= 1 << node.target
    elif node.stage == SAFE:
        core.failures = core.failures + 1 & (1 << FAILURE_BITS) - 1
        if not core.failures:
            core.to_square_history[node.black] &= ~(1 << node.target)


@jit
def read_history_squares(core: Core, node: Node) -> None:
    """The chip picks a target as soon as it is done with the last, by the history of that time."""
    uses_history = node.stage == SAFE and core.techniques & HISTORY
    node.history_squares = core.to_square_history[node.black] if uses_history else 0
