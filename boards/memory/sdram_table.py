"""The shared table in SDRAM."""

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.errors import ChipError
from bellrook.hdl.primitives.feed import Wires
from bellrook.hdl.table.port import TablePort

from .epochs import Epochs
from .sdram import Pins, SdramController
from .startup_test import StartupTest
from .timing import USUAL, Geometry, Timing


class SdramTable(wiring.Component):
    """From ``reset``, it starts the SDRAM, tests it and wipes it; ``port`` is busy until then."""

    def __init__(self, timing: Timing, address_bits: int, geometry: Geometry = USUAL) -> None:
        if address_bits > (most := geometry.address_bits):
            raise ChipError(f"the SDRAM allows shared_bits of {most}, not {address_bits}")
        self._timing, self._address_bits, self._geometry = timing, address_bits, geometry
        super().__init__({"reset": In(1), "port": In(TablePort(address_bits)), "pins": Out(Pins())})

    def elaborate(self, platform: object) -> Module:
        wires, reset = Wires(self), self.reset
        epochs = wires.add("epochs", Epochs(self._address_bits), reset=reset)
        test = wires.add("test", StartupTest(self._address_bits), reset=reset)
        controller = SdramController(self._timing, self._address_bits, self._geometry)
        wires.add("controller", controller, reset=reset)

        wires.join(wiring.flipped(self.port), epochs.user)
        wires.join(epochs.memory, test.user)
        wires.join(test.memory, controller.port)
        wires.join(controller.pins, wiring.flipped(self.pins))
        wires.feed(epochs, failed=test.failed)
        return wires.checked()
