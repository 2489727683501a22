"""The twin's transposition table, entry for entry the chip's."""

from bellrook.hdl.protocol.packing import fields
from bellrook.hdl.rules.encoding import MATE
from bellrook.hdl.spec.sizes import MOST_SHARED_BITS
from bellrook.hdl.spec.table_entry import SHARED_CHECK_BITS, Finding, PrivateEntry, SharedEntry
from bellrook.hdl.spec.techniques import ELDERS, KEPT_PLIES, TEAMWORK_DEPTH, TRUSTED_CLOCK
from bellrook.sim.jit import Record, jit, lowest_square

from .state import TABLE_CUTS, TURNS, Store

_FINDING, _PRIVATE, _SHARED = fields(Finding), fields(PrivateEntry), fields(SharedEntry)
MOVE, DEPTH, LOWER_BOUND, UPPER_BOUND, SCORE = (
    _FINDING[name][0] for name in ("move", "depth", "lower_bound", "upper_bound", "score")
)
MOVE_MASK, DEPTH_MASK, SCORE_MASK = (_FINDING[name][1] for name in ("move", "depth", "score"))
SCORE_LIMIT = (SCORE_MASK + 1) // 2

PRIVATE_FINDING, FINDING_MASK = _PRIVATE["finding"][:2]
AGE, BUSY, SHARED_FINDING = (_SHARED[name][0] for name in ("age", "busy", "finding"))
SHARED_CHECK_MASK, AGE_MASK = _SHARED["check"][1], _SHARED["age"][1]

ASKING_CYCLES = 4
"""What a look into the shared store takes beside the memory's own time."""


@jit
def _key(node: Record) -> int:
    passant = 8 | lowest_square(node.passant) & 7 if node.passant else 0
    return node.key ^ (node.black | node.rights << 1 | passant << 5)


@jit
def _private_place(core: Record, node: Record) -> tuple[int, int]:
    """The index and the check."""
    key = _key(node)
    return key & (1 << core.table_bits) - 1, key >> core.table_bits & (1 << core.check_bits) - 1


@jit
def _shared_check(node: Record, entry: int) -> int:
    rest = entry >> SHARED_CHECK_BITS
    return (node.key >> MOST_SHARED_BITS ^ rest ^ rest >> SHARED_CHECK_BITS) & SHARED_CHECK_MASK


@jit
def _take_turn(core: Record, store: Store) -> int:
    """Books the memory's first free turn from now. Returns the cycles until then."""
    first = turn = core.cycles // core.access
    while store.turns[turn & TURNS - 1] == turn:
        turn += 1
    store.turns[turn & TURNS - 1] = turn
    return (turn - first) * core.access


@jit
def _finding(node: Record) -> int:
    fails_high, fits = node.best >= node.beta, -SCORE_LIMIT <= node.best < SCORE_LIMIT
    finding = node.best_move << MOVE | (node.depth & DEPTH_MASK) << DEPTH
    if fits:
        finding |= (fails_high or node.raised) << LOWER_BOUND | (not fails_high) << UPPER_BOUND
    return finding | (node.best & SCORE_MASK) << SCORE


@jit
def _share(core: Record, store: Store, node: Record, busy: int) -> None:
    entry = core.age << AGE | busy << BUSY | _finding(node) << SHARED_FINDING
    store.words[_key(node) & len(store.words) - 1] = entry | _shared_check(node, entry)
    _take_turn(core, store)


@jit
def keep(core: Record, store: Store, node: Record) -> None:
    """Stores what the search of a position has found."""
    index, check = _private_place(core, node)
    core.table[index] = check | _finding(node) << PRIVATE_FINDING
    if node.shared:
        _share(core, store, node, 0)


@jit
def probe(core: Record, node: Record) -> int:
    """The ``Finding`` in the core's own table, or zero."""
    index, check = _private_place(core, node)
    entry = core.table[index]
    matches = entry & (1 << PRIVATE_FINDING) - 1 == check
    return entry >> PRIVATE_FINDING & FINDING_MASK if matches else 0


@jit
def move_of(finding: int) -> int:
    return finding >> MOVE & MOVE_MASK


@jit
def _may_cut(core: Record, node: Record, null_window: bool) -> bool:
    return core.techniques & TABLE_CUTS != 0 and null_window and node.clock < TRUSTED_CLOCK


@jit
def settles(core: Record, node: Record, finding: int, null_window: bool) -> bool:
    """If so, the finding's score is now ``best``."""
    if _may_cut(core, node, null_window) and finding >> DEPTH & DEPTH_MASK >= node.depth:
        score = (finding >> SCORE ^ SCORE_LIMIT) - SCORE_LIMIT
        if finding >> (LOWER_BOUND if score >= node.beta else UPPER_BOUND) & 1:
            node.best = score
            return True
    return False


@jit
def _in_team(core: Record, node: Record, null_window: bool) -> bool:
    return core.teamwork and node.depth >= TEAMWORK_DEPTH and _may_cut(core, node, null_window)


@jit
def consult(
    core: Record, store: Store, parent: Record, node: Record, finding: int, null_window: bool
) -> tuple[int, bool]:
    """Asks the shared store. Returns the better finding, and whether the position is to be left."""
    core.cycles += _take_turn(core, store) + core.latency + ASKING_CYCLES
    entry = store.words[_key(node) & len(store.words) - 1]
    resident = entry >> SHARED_FINDING
    deeper = resident >> DEPTH & DEPTH_MASK > node.depth + KEPT_PLIES
    node.shared = not (deeper and entry >> AGE & AGE_MASK == core.age)
    if entry & SHARED_CHECK_MASK != _shared_check(node, entry):
        return finding, False
    if entry >> BUSY & 1 and _in_team(core, node, null_window):
        is_young = core.ply > core.top and (node.scout or parent.tried >= ELDERS)
        first_pass = not (parent.second_pass or node.second_pass)
        if is_young and first_pass and -SCORE_LIMIT <= node.beta < SCORE_LIMIT:
            node.best, parent.unfinished = MATE, 1
            return resident, True
    return resident, settles(core, node, resident, null_window)


@jit
def mark_busy(core: Record, store: Store, node: Record, null_window: bool) -> None:
    if node.shared and _in_team(core, node, null_window):
        _share(core, store, node, 1)
