"""What the twin learns of quiet moves: killers, and the two kinds of history."""

from bellrook.hdl.spec.techniques import FAILURE_BITS, GOOD_MERIT, MOST_MERIT, POOR_MERIT, REWARD
from bellrook.sim.jit import Record, jit

from .state import HISTORY, KILLERS, NONE, SAFE


@jit
def learn(core: Record, node: Record, refutes: bool) -> None:
    """From a quiet move before the horizon, and out of check."""
    killers = core.killers[core.ply]
    if refutes and core.techniques & KILLERS and killers[0] != node.best_move:
        killers[0], killers[1] = node.best_move, killers[0]
    if not core.techniques & HISTORY:
        return
    move = node.black, node.piece, node.target
    core.merits[move] = min(max(core.merits[move] + (REWARD if refutes else -1), 0), MOST_MERIT)
    if refutes:
        core.favoured[node.black] |= 1 << node.target
    elif node.stage == SAFE:
        core.failures = core.failures + 1 & (1 << FAILURE_BITS) - 1
        if not core.failures:
            core.favoured[node.black] &= ~(1 << node.target)


@jit
def favour(core: Record, node: Record) -> None:
    """The chip picks a target as soon as it is done with the last, by the history of that time."""
    heeded = node.stage == SAFE and core.techniques & HISTORY
    node.favoured = core.favoured[node.black] if heeded else 0


@jit
def demerit(core: Record, node: Record) -> int:
    """The plies by which its history has a late move reduced more."""
    if node.captured != NONE or not core.techniques & HISTORY:
        return 0
    merit: int = core.merits[node.black, node.piece, node.target]
    return (merit < POOR_MERIT) - (merit >= GOOD_MERIT)
