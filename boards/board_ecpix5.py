"""LambdaConcept's ECPIX-5."""

from dataclasses import replace

from amaranth_boards.ecpix5 import ECPIX585Platform

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.spec.evaluators import CLASSIC

from .board import FT2232H, FT4232H, Board
from .families import ECP5

PRESET = replace(DEFAULT, name="ecpix5-85f", shared_bits=15, external_memory=False)
"""Its shared store takes 112 of the 208 block RAMs. A core takes 41, or 20 without the network."""

BOARDS = [
    Board(
        preset=PRESET,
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
        crowded={
            3: replace(PRESET, shared_bits=14),
            4: replace(PRESET, shared_bits=13),
            5: replace(PRESET, shared_bits=14, evaluator=CLASSIC),
        },
    )
]
