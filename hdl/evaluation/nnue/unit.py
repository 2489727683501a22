"""The network unit: the weights, the accumulators and the arithmetic, for one core or several."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.feed import Wires
from bellrook.hdl.protocol.layouts import RegisterWrite
from bellrook.hdl.rules.bitboards import union, when
from bellrook.hdl.spec.network import BUCKET_BITS, Shape
from bellrook.hdl.weights.network import Network

from .accumulator import Accumulator
from .output import OutputLayer
from .port import NetworkPort, Step
from .rows import RowWriter, squared_register


class StepArbiter(wiring.Component):
    """Serves the ``cores`` in rotation, a position at a time, so that none waits for ever."""

    def __init__(self, cores: int) -> None:
        asking = NetworkPort().members["step"].signature
        chosen = {"step": Out(Step), "valid": Out(1), "core": Out(range(cores))}
        super().__init__({"cores": In(asking).array(cores), **chosen})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        cores, count = self.cores, len(self.cores)
        served = Signal(count, init=1)  # One-hot: the core that had the last step.
        midway = Signal()
        for number, core in enumerate(cores):
            # Going backwards from this core, one that asks comes before the one last served.
            earlier = [(number - back) % count for back in range(1, count)]
            outranked = union(
                [0]
                + [
                    cores[other].valid & ~Cat(served[at] for at in earlier[: back + 1]).any()
                    for back, other in enumerate(earlier)
                ]
            )
            m.d.comb += core.ready.eq(Mux(midway, served[number], ~outranked) if earlier else 1)
        taken = Cat(core.valid & core.ready for core in cores)
        m.d.comb += [
            self.valid.eq(taken.any()),
            self.step.eq(
                union(when(bit, at.payload) for bit, at in zip(taken, cores, strict=True))
            ),
            self.core.eq(union(when(bit, number) for number, bit in enumerate(taken))),
        ]
        m.d.sync += midway.eq(self.valid & ~self.step.last)
        with m.If(self.valid):
            m.d.sync += served.eq(taken)
        return m


class NetworkUnit(wiring.Component):
    """A pipeline that takes one ``Step`` a cycle from one of its ``cores``.

    It starts with the weights of the ``network``, and takes others by ``write``. A core can change
    nothing but its own accumulators, so its neighbours can delay its score but never alter it.
    """

    def __init__(
        self, shape: Shape, cores: int, plies: int, network: Network | None = None
    ) -> None:
        super().__init__({"cores": In(NetworkPort()).array(cores), "write": In(RegisterWrite)})
        self._shape, self._plies, self._network = shape, plies, network

    def elaborate(self, platform: object) -> Module:
        wires, shape, network = Wires(self), self._shape, self._network
        rows = network.input_rows() if network else []
        arbiter = wires.add("arbiter", StepArbiter(len(self.cores)))
        writer = wires.add("writer", RowWriter())
        accumulator = wires.add(
            "accumulator", Accumulator(shape, len(self.cores), self._plies, rows)
        )
        output = wires.add("output", OutputLayer(shape, network))

        for core, asking in zip(self.cores, arbiter.cores, strict=True):
            wires.join(wiring.flipped(core.step), asking)
            wires.feed(core, score=output.score)
        wires.pass_on(arbiter, accumulator, "step valid core")
        wires.pass_on(accumulator, output, "adding adds values")
        buckets = Cat(core.bucket for core in self.cores)
        wires.feed(output, bucket=buckets.word_select(accumulator.adding_core, BUCKET_BITS))
        wires.feed(writer, write=self.write)
        wires.feed(accumulator, row=writer.row)
        squared = squared_register(wires.m, self.write, init=bool(network and network.squared))
        wires.feed(output, row=writer.row, squared=squared)
        return wires.checked()
