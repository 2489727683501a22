"""A core's local table: small, and quick enough to probe in every position before the horizon."""

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.presets import Preset
from bellrook.hdl.primitives.ram import block_ram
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
    forget, busy
        ``forget`` starts to wipe the table, which is ``busy`` until that is done.
    """

    probe: In(1)
    arriving_key: In(KEY_BITS)
    key: In(KEY_BITS)
    store: In(TableWrite)
    forget: In(1)
    hit: Out(1)
    entry: Out(TableEntry)
    busy: Out(1)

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
            write.en.eq(store.local | self.busy),
            read.addr.eq(self.arriving_key),
            read.en.eq(self.probe & ~write.en),
            self.hit.eq(read.data.check == self._check(self.key)),
            self.entry.eq(read.data.entry),
        ]
        wiped = Signal(self._index_bits)
        with m.If(self.busy):
            m.d.comb += write.addr.eq(wiped)
            m.d.sync += [wiped.eq(wiped + 1), self.busy.eq(~wiped.all())]
        with m.Else():
            m.d.comb += write.addr.eq(store.key)
            m.d.comb += write.data.check.eq(self._check(store.key))
            m.d.comb += write.data.entry.eq(store.entry)
        with m.If(self.forget):
            m.d.sync += self.busy.eq(1)
        return m
