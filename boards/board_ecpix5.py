"""LambdaConcept's ECPIX-5."""

from amaranth_boards.ecpix5 import ECPIX585Platform

from .board import FT2232H, FT4232H, WITHIN_AN_85F, Board, by_cores
from .families import ECP5

CORES = {"ecpix5-85f": (2, ""), "ecpix5-85f-full": (5, ", with all its cores")}
"""Two cores reach a depth as soon as three, which leave room for smaller tables.

Five visit the most positions, but have the narrow network and the leanest search.
"""

BOARDS = [
    Board(
        preset=by_cores(WITHIN_AN_85F, name)[cores],
        title=f"ECPIX-5 with an ECP5-5G 85F{remark}",
        platform=ECPIX585Platform,
        family=ECP5,
        device=("--um5g-85k", "--package", "CABGA554", "--speed", "8"),
        clock_mhz=84,
        bridge_baud=12_000_000,
        # The second is what newer versions of openFPGALoader call ecpix5_r03.
        loaders={FT2232H: "ecpix5", FT4232H: "ecpix5 -c ft4232"},
        usb_name="ECPIX",
        leds=(("rgb_led", 0, "g"), ("rgb_led", 1, "b"), ("rgb_led", 2, "r")),
        advice="its bridge has several ports, so try the others",
        crowded=by_cores(WITHIN_AN_85F, name),
    )
    for name, (cores, remark) in CORES.items()
]
