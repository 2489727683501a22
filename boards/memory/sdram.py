"""An SDRAM controller for words at random addresses, as a hash table asks for them."""

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.rules.enums import Enum
from bellrook.hdl.table.port import MemoryPort

from .timing import (
    BANK_BITS,
    BURST,
    BURST_BITS,
    CAS_LATENCY,
    COLUMN_BITS,
    PIN_BITS,
    ROW_BITS,
    USUAL,
    WORD_BITS,
    Geometry,
    Timing,
)

ADDRESS_BITS = USUAL.address_bits

MODE = CAS_LATENCY << 4 | BURST_BITS
ALL_BANKS = 1 << 10


class Command(Enum, shape=3):
    """The levels of RAS#, CAS# and WE#, from the highest bit."""

    SET_MODE = 0b000
    REFRESH = 0b001
    PRECHARGE = 0b010
    ACTIVATE = 0b011
    WRITE = 0b100
    READ = 0b101
    NOTHING = 0b111


class Place(data.Struct):
    """A word's address. The bank is lowest, so that a sweep goes round the banks."""

    bank: BANK_BITS
    burst: COLUMN_BITS - BURST_BITS
    row: ROW_BITS


class Pins(wiring.Signature):
    """The inner side of the I/O registers. ``masked`` is DQM, and ``driving`` enables ``data``."""

    def __init__(self) -> None:
        super().__init__(
            {
                "clock_enable": Out(1),
                "command": Out(Command, init=Command.NOTHING),
                "bank": Out(BANK_BITS),
                "address": Out(ROW_BITS),
                "masked": Out(1, init=1),
                "driving": Out(1),
                "data": Out(PIN_BITS),
                "sensed": In(PIN_BITS),
            }
        )


class Wait:
    """``over`` from so many cycles after the one in which it is started."""

    def __init__(self, m: Module, name: str, longest: int, *, at_first: int = 0) -> None:
        self._m, self._left = m, Signal(range(longest + 1), name=name, init=at_first)
        self.over = Signal(name=f"{name}_over", init=not at_first)
        with m.If(~self.over):
            m.d.sync += [self._left.eq(self._left - 1), self.over.eq(self._left == 1)]

    def start(self, cycles: int) -> None:
        self._m.d.sync += [self._left.eq(cycles - 1), self.over.eq(cycles == 1)]


class Bank:
    """``spent``: its open row has had its access, and is to be closed."""

    def __init__(self, m: Module, number: int, longest: int) -> None:
        self.open, self.spent = (Signal(name=f"bank{number}_{at}") for at in ("open", "spent"))
        self.wait = Wait(m, f"bank{number}_wait", longest)
        self.idle = ~self.open & self.wait.over


class SdramController(wiring.Component):
    """Opens a row for each request, makes one burst, and closes the row.

    The next request's row is opened during that burst if it lies in another bank, so the data pins
    can be busy in every cycle. Rows are closed by a command of their own, because Alliance's parts
    allow no command at all during an access that closes its own row.

    No request is taken until the start-up is over, after twice ``timing.power_up``.
    """

    def __init__(
        self, timing: Timing, address_bits: int = ADDRESS_BITS, geometry: Geometry = USUAL
    ) -> None:
        super().__init__({"port": In(MemoryPort(address_bits, WORD_BITS)), "pins": Out(Pins())})
        self._timing, self._geometry = timing, geometry
        self._held = Signal.like(self.port.request.payload, name="held", reset_less=True)
        self._holding = Signal(name="holding")
        self._refreshes_due = Signal(range(timing.first_refreshes + 2), name="refreshes_due")

    def _place(self, address: Value) -> Place:
        geometry, fields = self._geometry, []
        used = geometry.bank_bits, geometry.column_bits - BURST_BITS, geometry.row_bits
        for bits, (_, field) in zip(used, Place.as_shape(), strict=True):
            part, address = address[:bits], address[bits:]
            fields += [part, Const(0, field.width - len(part))]
        return Place(Cat(fields))

    def _give(
        self, m: Module, command: Command, bank: Value | int = 0, address: Value | int = 0
    ) -> None:
        pins = self.pins
        m.d.comb += [pins.command.eq(command), pins.bank.eq(bank), pins.address.eq(address)]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        timing, pins = self._timing, self.pins
        quiet = Wait(m, "quiet", timing.power_up, at_first=timing.power_up)
        longest = timing.open_to_open + timing.data_to_close + BURST
        banks = [Bank(m, number, longest) for number in range(1 << BANK_BITS)]
        turns = Wait(m, "until_read", BURST), Wait(m, "until_write", timing.read_to_write)

        with m.If(quiet.over), m.FSM():
            with m.State("POWER"):  # Some parts want their pause with the clock disabled,
                m.d.sync += pins.clock_enable.eq(1)
                quiet.start(timing.power_up + 1)
                m.next = "CLOSE"
            with m.State("CLOSE"):  # and some with it enabled. Then close whatever is open,
                self._give(m, Command.PRECHARGE, address=ALL_BANKS)
                quiet.start(timing.close_to_open)
                m.d.sync += self._refreshes_due.eq(timing.first_refreshes)
                m.next = "WAKE"
            with m.State("WAKE"):  # refresh a few times, and choose the burst and the latency.
                with m.If(self._refreshes_due.any()):
                    self._refresh(m, quiet)
                with m.Else():
                    self._give(m, Command.SET_MODE, address=MODE)
                    quiet.start(timing.set_mode)
                    m.d.sync += pins.masked.eq(0)
                    m.next = "WORK"
            with m.State("WORK"):
                self._choose(m, banks, quiet, *turns)

        self._time_refreshes(m)
        self._send_data(m)
        self._gather_data(m)
        return m

    def _choose(
        self, m: Module, banks: list[Bank], quiet: Wait, until_read: Wait, until_write: Wait
    ) -> None:
        """One command a cycle. An access comes first, as the data pins are the bottleneck."""
        request, held = self.port.request, self._held
        rested = Array(bank.wait.over for bank in banks)[self._place(held.address).bank]
        idle = Array(bank.idle for bank in banks)[self._place(request.payload.address).bank]

        with m.If(self._holding & rested & Mux(held.write, until_write.over, until_read.over)):
            self._access(m, banks, until_read, until_write)
        for number, bank in enumerate(banks):
            with m.Elif(bank.spent & bank.wait.over):
                self._close(m, number, bank)
        with m.Elif(self._refreshes_due.any()):
            with m.If(Cat(bank.idle for bank in banks).all()):
                self._refresh(m, quiet)
        with m.Elif(~self._holding & idle):
            m.d.comb += request.ready.eq(1)
            with m.If(request.valid):
                self._open(m, banks)

    def _open(self, m: Module, banks: list[Bank]) -> None:
        asked = self.port.request.payload
        place = self._place(asked.address)
        self._give(m, Command.ACTIVATE, place.bank, place.row)
        m.d.sync += [self._held.eq(asked), self._holding.eq(1)]
        for number, bank in enumerate(banks):
            with m.If(place.bank == number):
                m.d.sync += bank.open.eq(1)
                bank.wait.start(self._timing.open_to_access)

    def _access(self, m: Module, banks: list[Bank], until_read: Wait, until_write: Wait) -> None:
        timing, place = self._timing, self._place(self._held.address)

        def burst(command: Command, to_write: int, to_close: int) -> None:
            self._give(m, command, place.bank, place.burst << BURST_BITS)
            until_read.start(BURST)
            until_write.start(to_write)
            for number, bank in enumerate(banks):
                with m.If(place.bank == number):
                    m.d.sync += bank.spent.eq(1)
                    bank.wait.start(max(to_close, timing.open_to_close - timing.open_to_access))

        m.d.sync += self._holding.eq(0)
        with m.If(self._held.write):
            burst(Command.WRITE, BURST, BURST - 1 + timing.data_to_close)
        with m.Else():
            burst(Command.READ, timing.read_to_write, BURST)

    def _close(self, m: Module, number: int, bank: Bank) -> None:
        timing = self._timing
        self._give(m, Command.PRECHARGE, number)
        m.d.sync += [bank.open.eq(0), bank.spent.eq(0)]
        open_for = max(timing.open_to_close, timing.open_to_access + BURST)
        bank.wait.start(max(timing.close_to_open, timing.open_to_open - open_for))

    def _refresh(self, m: Module, quiet: Wait) -> None:
        self._give(m, Command.REFRESH)
        quiet.start(self._timing.refresh)
        m.d.sync += self._refreshes_due.eq(self._refreshes_due - 1)

    def _time_refreshes(self, m: Module) -> None:
        """The timer runs free, so a refresh that is late does not delay the next."""
        interval = Wait(m, "until_refresh", self._timing.refresh_interval)
        with m.If(interval.over & ~self.pins.masked):
            interval.start(self._timing.refresh_interval)
            with m.If(self.pins.command == Command.REFRESH):
                m.d.sync += self._refreshes_due.eq(self._refreshes_due)
            with m.Else():
                m.d.sync += self._refreshes_due.eq(self._refreshes_due + 1)

    def _send_data(self, m: Module) -> None:
        """A write's first column goes with its command."""
        rest, columns_left = Signal(WORD_BITS - PIN_BITS, reset_less=True), Signal(BURST - 1)
        starting = self.pins.command == Command.WRITE
        word = Mux(starting, self._held.word, rest)
        m.d.comb += [self.pins.data.eq(word), self.pins.driving.eq(starting | columns_left[0])]
        m.d.sync += [rest.eq(word[PIN_BITS:]), columns_left.eq(Mux(starting, -1, columns_left[1:]))]

    def _gather_data(self, m: Module) -> None:
        reply, reads = self.port.reply, Signal(self._timing.read_to_data + BURST - 1)
        earlier = Signal(WORD_BITS - PIN_BITS, reset_less=True)
        m.d.sync += reads.eq(Cat(self.pins.command == Command.READ, reads))
        m.d.sync += earlier.eq(reply.payload[PIN_BITS:])
        m.d.comb += [reply.valid.eq(reads[-1]), reply.payload.eq(Cat(earlier, self.pins.sensed))]
