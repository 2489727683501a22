"""The PLLs: the settings within each family's limits, and the primitive for one of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from amaranth import Instance, Signal, Value

from bellrook.hdl.errors import ChipError

MHZ = 1_000_000


class Late(NamedTuple):
    """A second ``clock``, which follows the PLL's output by so many ``degrees``."""

    clock: Value
    degrees: int


@dataclass(frozen=True)
class Pll(ABC):
    """The oscillator runs at ``reference_hz * multiplier / input_divider``."""

    reference_hz: int
    input_divider: int
    multiplier: int
    output_divider: int

    OWNS_PAD: ClassVar[bool] = False
    """The oscillator's pad must be given to the PLL itself, with no buffer between."""

    @property
    def detector_hz(self) -> float:
        return self.reference_hz / self.input_divider

    @property
    def oscillator_hz(self) -> float:
        return self.detector_hz * self.multiplier

    @property
    def output_hz(self) -> int:
        return round(self.oscillator_hz / self.output_divider)

    @classmethod
    @abstractmethod
    def settings(cls, reference_hz: int) -> Iterator[Self]:
        """All that the data sheet allows."""

    @abstractmethod
    def instance(
        self, reference: Value, output: Value, locked: Value, late: Late | None = None
    ) -> Instance: ...

    @classmethod
    def nearest(cls, reference_hz: int, wanted_hz: float) -> Self:
        """Of equally near settings, that with the fastest detector, which jitters least."""
        settings = list(cls.settings(reference_hz))
        lowest_hz = min(pll.output_hz for pll in settings)
        if not lowest_hz * 0.99 <= wanted_hz < float("inf"):
            raise ChipError(
                f"the PLL cannot make {wanted_hz / MHZ:g} MHz; "
                f"ask for {lowest_hz / MHZ:.2f} or more"
            )
        return min(
            settings,
            key=lambda pll: (abs(pll.output_hz - wanted_hz), pll.input_divider, -pll.multiplier),
        )


class Ecp5Pll(Pll):
    """``CLKOP`` closes the loop at the detector's rate, which leaves ``CLKOS`` any divider."""

    @classmethod
    def settings(cls, reference_hz: int) -> Iterator[Self]:
        # ecppll lets the detector go down to 3.125 MHz, but below the data sheet's 10 the lock
        # signal is known to fail, and the reset depends on it.
        for input_divider in range(1, reference_hz // (10 * MHZ) + 1):
            for multiplier in range(1, 81):
                for output_divider in range(1, 129):
                    pll = cls(reference_hz, input_divider, multiplier, output_divider)
                    if 400 * MHZ <= pll.oscillator_hz <= 800 * MHZ and pll.output_hz <= 400 * MHZ:
                        yield pll

    def instance(
        self, reference: Value, output: Value, locked: Value, late: Late | None = None
    ) -> Instance:
        divider = self.output_divider
        second = (late.clock, divider, 8 * divider * late.degrees // 360) if late else None
        return self._instance(reference, output, locked, second)

    def with_quarter_rate(
        self, reference: Value, output: Value, locked: Value, slow: Value
    ) -> Instance:
        """``slow`` rises with every fourth edge of the ``output``."""
        return self._instance(reference, output, locked, (slow, 4 * self.output_divider, 0))

    def _instance(
        self, reference: Value, output: Value, locked: Value, second: tuple[Value, int, int] | None
    ) -> Instance:
        """A ``second`` output has a divider, and a delay in eighths of the oscillator's cycle."""
        feedback, second_output = Signal(), {}
        if second:
            clock, divider, delay = second
            second_output = {
                "p_CLKOS2_ENABLE": "ENABLED",
                "p_CLKOS2_DIV": divider,
                "p_CLKOS2_CPHASE": divider - 1 + delay // 8,
                "p_CLKOS2_FPHASE": delay % 8,
                "o_CLKOS2": clock,
            }
        unused = "RST STDBY PHASESEL0 PHASESEL1 PLLWAKESYNC ENCLKOP"
        return Instance(
            "EHXPLLL",
            # The loop filter's settings are those that ecppll always gives.
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            p_FEEDBK_PATH="CLKOP",
            p_CLKI_DIV=self.input_divider,
            p_CLKFB_DIV=1,
            p_CLKOP_ENABLE="ENABLED",
            p_CLKOP_DIV=self.multiplier,
            p_CLKOP_CPHASE=self.multiplier - 1,
            p_CLKOS_ENABLE="ENABLED",
            p_CLKOS_DIV=self.output_divider,
            p_CLKOS_CPHASE=self.output_divider - 1,
            i_CLKI=reference,
            i_CLKFB=feedback,
            o_CLKOP=feedback,
            o_CLKOS=output,
            o_LOCK=locked,
            **second_output,
            **{f"i_{port}": 0 for port in unused.split()},
            **{f"i_{port}": 1 for port in ("PHASEDIR", "PHASESTEP", "PHASELOADREG")},
        )


class Ice40Pll(Pll):
    """In simple feedback mode, within the limits that icepll applies."""

    @classmethod
    def settings(cls, reference_hz: int) -> Iterator[Self]:
        for input_divider in range(1, 17):
            for multiplier in range(1, 129):
                for exponent in range(1, 7):
                    pll = cls(reference_hz, input_divider, multiplier, 1 << exponent)
                    if (
                        10 * MHZ <= pll.detector_hz <= 133 * MHZ
                        and 533 * MHZ <= pll.oscillator_hz <= 1066 * MHZ
                        and 16 * MHZ <= pll.output_hz <= 275 * MHZ
                    ):
                        yield pll

    @property
    def filter_range(self) -> int:
        return 1 + sum(self.detector_hz >= limit * MHZ for limit in (17, 26, 44, 66, 101))

    def instance(
        self, reference: Value, output: Value, locked: Value, late: Late | None = None
    ) -> Instance:
        if late is not None:
            raise ChipError("the SDRAM's clock is made only on an ECP5; leave `sdram` out")
        return Instance(
            "SB_PLL40_PAD" if self.OWNS_PAD else "SB_PLL40_CORE",
            p_FEEDBACK_PATH="SIMPLE",
            p_DIVR=self.input_divider - 1,
            p_DIVF=self.multiplier - 1,
            p_DIVQ=self.output_divider.bit_length() - 1,
            p_FILTER_RANGE=self.filter_range,
            **{"i_PACKAGEPIN" if self.OWNS_PAD else "i_REFERENCECLK": reference},
            i_RESETB=1,
            i_BYPASS=0,
            o_PLLOUTGLOBAL=output,
            o_LOCK=locked,
        )


class Ice40PadPll(Ice40Pll):
    """For an oscillator on the PLL's own pad, which is then of no use as a plain input."""

    OWNS_PAD = True
