"""LambdaConcept's ECPIX-5."""

from dataclasses import replace

from amaranth_boards.ecpix5 import ECPIX585Platform

from bellrook.hdl.presets import DEFAULT

from .board import FT2232H, FT4232H, Board
from .families import ECP5

BOARDS = [
    Board(
        preset=replace(DEFAULT, name="ecpix5-85f", shared_bits=15, external_memory=False),
        title="ECPIX-5 with an ECP5-5G 85F",
        platform=ECPIX585Platform,
        family=ECP5,
        device=("--um5g-85k", "--package", "CABGA554", "--speed", "8"),
        clock_mhz=72,
        bridge_baud=12_000_000,
        # The second is what newer versions of openFPGALoader call ecpix5_r03.
        loaders={FT2232H: "ecpix5", FT4232H: "ecpix5 -c ft4232"},
        leds=(("rgb_led", 0, "g"), ("rgb_led", 1, "b"), ("rgb_led", 2, "r")),
        advice="its bridge has several ports, so try the others",
        network_cores=2,
    )
]
