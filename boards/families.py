"""How each FPGA family is built for."""

from dataclasses import dataclass

from .pll import Ecp5Pll, Ice40Pll, Pll

# No memory of the chip is read in the cycle in which it is written. Unless Yosys is told so, it
# spends some 1,400 logic cells on defining what such a read would give.
NO_COLLISIONS = "setparam -set COLLISION_X_MASK 1'1 t:$memrd_v2 r:CLK_ENABLE=1 %i"

# The cells are written to fall into four-input LUTs. Mapping them as they stand takes fewer cells
# than ABC's usual restructuring, and costs a tenth of the clock.
KEEP_STRUCTURE = "scratchpad -set abc9.script +&st;&if,{W};&mfs"


@dataclass(frozen=True)
class Family:
    """``pins`` and ``routed`` are an option and a file of nextpnr's, and ``placing`` more options.

    ``cells`` and ``rams`` are cell types.
    """

    pll: type[Pll]
    synthesis: str
    router: str
    pins: tuple[str, str]
    routed: tuple[str, str]
    packer: tuple[str, ...]
    suffix: str
    cells: str
    rams: str
    placing: tuple[str, ...] = ()

    def script(self) -> str:
        """For Yosys: from ``top.il`` to ``top.json``."""
        return f"read_rtlil top.il\n{NO_COLLISIONS}\n{self.synthesis} -top top -json top.json\n"


ECP5 = Family(
    pll=Ecp5Pll,
    synthesis="synth_ecp5 -nowidelut",
    router="nextpnr-ecp5",
    pins=("--lpf", "top.lpf"),
    routed=("--textcfg", "top.config"),
    packer=("ecppack", "--compress"),
    suffix=".bit",
    cells="TRELLIS_COMB",
    rams="DP16KD",
    # The default placer needs a fifth more wire, and the router then crawls through the congestion.
    placing=("--placer", "static"),
)

ICE40 = Family(
    pll=Ice40Pll,
    synthesis=f"{KEEP_STRUCTURE}\nsynth_ice40",
    router="nextpnr-ice40",
    pins=("--pcf", "top.pcf"),
    routed=("--asc", "top.asc"),
    packer=("icepack",),
    suffix=".bin",
    cells="ICESTORM_LC",
    rams="ICESTORM_RAM",
)
