"""The ports between the cores and the memory that holds their shared table."""

from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.protocol.layouts import TableStatus
from bellrook.hdl.spec.table_entry import SharedSlot

ENTRY_BITS = SharedSlot.as_shape().size


def _streams(address_bits: int, word_bits: int) -> dict[str, wiring.Member]:
    request = data.StructLayout({"address": address_bits, "write": 1, "word": word_bits})
    return {
        "request": Out(stream.Signature(request)),
        "reply": In(stream.Signature(word_bits, always_ready=True)),
    }


class MemoryPort(wiring.Signature):
    """The user's side of words that are read or written at any address.

    1. Requests are carried out in order, so a read sees every write before it.
    2. Each read gets one ``reply``, which cannot wait. A write gets none.
    3. A request that is not yet taken may be changed or withdrawn.
    """

    def __init__(self, address_bits: int, word_bits: int) -> None:
        super().__init__(_streams(address_bits, word_bits))


class TablePort(wiring.Signature):
    """The same for entries of the shared table, with two more rules.

    4. ``forget`` makes every word zero. The ``status`` is busy from the next cycle until it is.
    5. A memory that is busy, or has failed, need take no request.
    """

    def __init__(self, address_bits: int) -> None:
        streams = _streams(address_bits, ENTRY_BITS)
        super().__init__({**streams, "forget": Out(1), "status": In(TableStatus)})
