"""A core's local table: small, and quick enough to probe in every position."""

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.presets import Preset
from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.primitives.wiper import Wipe, write_or_wipe
from bellrook.hdl.rules.zobrist import KEY_BITS
from bellrook.hdl.spec.table_entry import LocalSlot, TableEntry

from .client import TableWrite


class LocalTable(wiring.Component):
    """A ``store`` always replaces, and must not come in the cycle of a ``probe``.

    probe, arriving_key
        Looks a position up.
    key
        The same key, a cycle later.
    hit, entry
        The answer, in that later cycle.
    """

    probe: In(1)
    arriving_key: In(KEY_BITS)
    key: In(KEY_BITS)
    store: In(TableWrite)
    wipe: In(Wipe)
    hit: Out(1)
    entry: Out(TableEntry)

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self._index_bits, self._check_bits = preset.table_bits, preset.check_bits

    def _check(self, key: Value) -> Value:
        return key[self._index_bits :][: self._check_bits]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.entries = entries = block_ram(LocalSlot, 1 << self._index_bits)
        write, read, store = entries.write_port(), entries.read_port(), self.store
        m.d.comb += [
            read.addr.eq(self.arriving_key),
            read.en.eq(self.probe & ~write.en),
            self.hit.eq(read.data.check == self._check(self.key)),
            self.entry.eq(read.data.entry),
        ]
        slot = Signal(LocalSlot)
        m.d.comb += [slot.check.eq(self._check(store.key)), slot.entry.eq(store.entry)]
        write_or_wipe(m, write, self.wipe, enable=store.local, address=store.key, value=slot)
        return m
