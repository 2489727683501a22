"""The network's first layer: for each neuron, the sum of its weights for all the pieces."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.primitives.states import State
from bellrook.hdl.spec.network import FEATURES, NEURONS, AccumulatorValue, InputRow

from .rows import RowWrite
from .steps import Step

AccumulatorValues = data.ArrayLayout(AccumulatorValue, NEURONS)


class Accumulator(wiring.Component):
    """Reads a ``step``'s two rows of weights in one cycle, and adds them in the next.

    Both perspectives of every position on the path are on a stack, so unmaking a move takes no
    work.

    clear
        The board has been emptied.
    busy
        A step is being added.
    black
        That step belongs to Black's perspective.
    values, complete
        Two cycles after a perspective's last step, its ``values`` are ``complete``.
    """

    state: In(State)
    step: In(Step)
    clear: In(1)
    row: In(RowWrite)
    busy: Out(1)
    values: Out(AccumulatorValues)
    complete: Out(1)
    black: Out(1)

    def __init__(self, plies: int, rows: list[int]) -> None:
        super().__init__()
        self._plies, self._first_rows = plies, rows

    def elaborate(self, platform: object) -> Module:
        m = Module()
        step, values = self.step, self.values
        gains, losses = self._rows(m)
        stored = self._stack(m)

        adding = Signal(data.StructLayout(dict.fromkeys(("valid", "black", "first", "last"), 1)))
        m.d.sync += [adding[name].eq(step[name]) for name, _ in adding.shape()]
        m.d.sync += self.complete.eq(adding.valid & adding.last)
        m.d.comb += [self.busy.eq(adding.valid), self.black.eq(adding.black)]

        empty = Signal()
        with m.If(self.clear | self.state.decide):
            m.d.sync += empty.eq(self.clear)
        with m.If(adding.valid):
            for neuron in range(NEURONS):
                start = Mux(adding.first, Mux(empty, 0, stored[neuron]), values[neuron])
                change = (gains[neuron] - losses[neuron])[: AccumulatorValue.width]
                m.d.sync += values[neuron].eq(start + change.as_signed())
        return m

    def _rows(self, m: Module) -> tuple[Value, Value]:
        """A block RAM has two ports, so the host's writes borrow one of them."""
        rows = m.submodules.rows = block_ram(InputRow.size, FEATURES, self._first_rows, common=True)
        write, gain, loss, row = rows.write_port(), rows.read_port(), rows.read_port(), self.row
        m.d.comb += [
            write.addr.eq(Mux(row.inputs, row.address, self.step.gain)),
            write.data.eq(row.bits),
            write.en.eq(row.inputs),
            gain.addr.eq(write.addr),
            loss.addr.eq(self.step.loss),
            *(port.en.eq(self.step.valid & ~row.inputs) for port in (gain, loss)),
        ]
        return InputRow(gain.data), InputRow(loss.data)

    def _stack(self, m: Module) -> Value:
        """It is a ring, so that the root's values can stay where its set-up has left them."""
        m.submodules.stack = stack = block_ram(AccumulatorValues, 2 * self._plies)
        write, read, state, step = stack.write_port(), stack.read_port(), self.state, self.step
        top = Signal(range(self._plies))
        with m.If(state.make | state.unmake):
            m.d.sync += top.eq(top + Mux(state.make, 1, -1))
        was_black = Signal()
        m.d.sync += was_black.eq(self.black)
        m.d.comb += [
            write.addr.eq(Cat(was_black, top)),
            write.data.eq(self.values),
            write.en.eq(self.complete),
            read.addr.eq(Cat(step.black, top - step.from_parent)),
            read.en.eq(step.valid & step.first & ~self.complete),  # The two never meet.
        ]
        return read.data
