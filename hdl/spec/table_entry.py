"""The entries of the chip's transposition tables: each core's local table, and the shared one."""

from amaranth import signed
from amaranth.lib import data

from bellrook.hdl.rules.encoding import FromTo
from bellrook.hdl.rules.zobrist import KEY_BITS

from .sizes import MOST_CHECK_BITS, MOST_SHARED_BITS


class TableEntry(data.Struct):
    """After a search to ``depth``, ``score`` was a lower bound, an upper bound, or both.

    A score that does not fit is stored as neither. So mates, whose scores depend on the ply, need
    no adjusting. A depth that does not fit wraps, and so only claims less.
    """

    move: FromTo
    depth: 5
    lower_bound: 1
    upper_bound: 1
    score: signed(13)


class LocalSlot(data.Struct):
    """``check`` is some bits of the key, other than those of the index."""

    check: MOST_CHECK_BITS
    entry: TableEntry


SHARED_CHECK_BITS = KEY_BITS - MOST_SHARED_BITS


class SharedSlot(data.Struct):
    """
    check
        The key's top bits, with every other bit of the entry folded in by exclusive-or. So an
        entry in which any one bit has flipped belongs to no position that will ask for it.
    age
        Counts the roots that the host has set, and wraps.
    busy
        A core is searching the position.
    """

    check: SHARED_CHECK_BITS
    age: 2
    busy: 1
    entry: TableEntry
