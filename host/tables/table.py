"""The host's transposition table."""

import mmap
import struct
from typing import NamedTuple

from bellrook.hdl.errors import ChipError
from bellrook.hdl.rules.encoding import INFINITY, MAX_STATIC

from .packed_move import NO_MOVE, PackedMove

DEFAULT_MEGABYTES = 16

UNKNOWN = -INFINITY
"""A static score that has not been asked for."""

_SLOT = struct.Struct("<QbhhHhe")
_NO_KEY = bytes(8)
_NODE_UNIT, _MOST_NODES = 1024, 60_000 * 1024
"""Nodes are kept as a 16-bit float."""


class Entry(NamedTuple):
    """A search to ``depth`` put the score between these bounds, in so many ``nodes``."""

    depth: int = -1
    lower_bound: int = -INFINITY
    upper_bound: int = INFINITY
    move: PackedMove = NO_MOVE
    static: int = UNKNOWN
    nodes: float = 0


NOTHING = Entry()


def shifted(score: int, plies: int) -> int:
    """A mate's score as seen from ``plies`` further along its line. Other scores stay."""
    if MAX_STATIC <= abs(score) < INFINITY:
        return score + plies if score > 0 else score - plies
    return score


class Table:
    """One block of memory, which never grows. A new position takes the slot of an old one."""

    def __init__(self, megabytes: int = DEFAULT_MEGABYTES) -> None:
        if megabytes < 1:
            raise ChipError(f"the table needs 1 MB or more, not {megabytes}")
        try:
            # The system hands the pages over as they are touched, so any size is ready at once.
            self._memory = mmap.mmap(-1, megabytes << 20, access=mmap.ACCESS_COPY)
        except (OSError, OverflowError):
            raise ChipError(f"there is no room for a table of {megabytes} MB; try less") from None
        self.megabytes = megabytes
        self._slots = len(self._memory) // _SLOT.size
        self._used = 0

    @property
    def permille_used(self) -> int:
        return 1000 * self._used // self._slots

    def probe(self, key: int, ply: int) -> Entry:
        found, depth, lower_bound, upper_bound, move, static, nodes = _SLOT.unpack_from(
            self._memory, key % self._slots * _SLOT.size
        )
        if found != key:
            return NOTHING
        lower_bound, upper_bound = shifted(lower_bound, -ply), shifted(upper_bound, -ply)
        return Entry(depth, lower_bound, upper_bound, move, static, nodes * _NODE_UNIT)

    def store(self, key: int, ply: int, entry: Entry) -> None:
        depth, lower_bound, upper_bound, move, static, nodes = entry
        lower_bound, upper_bound = shifted(lower_bound, ply), shifted(upper_bound, ply)
        offset = key % self._slots * _SLOT.size
        nodes = min(nodes, _MOST_NODES) / _NODE_UNIT
        self._used += self._memory[offset : offset + len(_NO_KEY)] == _NO_KEY
        _SLOT.pack_into(
            self._memory, offset, key, depth, lower_bound, upper_bound, move, static, nodes
        )
