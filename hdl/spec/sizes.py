"""The limits of a core, for which the gateware's fields and the twin's arrays have room."""

MAX_PLIES = 64
"""The deepest stack."""

HISTORY_PLIES = 256
"""The ring of earlier positions is longer than the fifty-move rule and the stack together."""

MARK_BITS = 10
"""So many bits of a key pick its mark, which says that the position may be a repetition."""

MOST_TABLE_BITS = 14
MOST_CHECK_BITS = 32
"""Of a key: those that pick an entry of a core's own table, and those that the entry keeps."""

MOST_SHARED_BITS = 29
"""Those that pick an entry of the shared table, which is then 4 GB. The entry keeps the rest."""

MOST_SLOTS = 128
"""A job's id is a byte, of which at least one bit must tell it from the last in its slot."""

NAME_BYTES = 16
"""Of a preset's name."""
