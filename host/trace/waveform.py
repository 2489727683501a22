"""A recording as a waveform, with a layout for GTKWave."""

from io import StringIO
from itertools import groupby

import chess
from vcd import VCDWriter
from vcd.gtkw import GTKWSave

from bellrook.sim.simulator.probes import (
    BITBOARD,
    COUNT,
    FLAG,
    PROBES,
    SIGNED,
    SQUARE,
    STATE,
    Probe,
)

from .recording import Recording, Signals, state_of

CYCLE_NS = 20
WIDTHS = {BITBOARD: 64, FLAG: 1, COUNT: 32, SIGNED: 16}
FORMATS = {BITBOARD: "hex", COUNT: "dec", SIGNED: "signed"}
OPEN_GROUPS = "controller", "window", "move", "arbiter"


def _shown(probe: Probe, signals: Signals) -> int | str:
    value = signals[probe.name]
    if not isinstance(probe.kind, str):
        return next((member.name for member in probe.kind if member.value == value), str(value))
    if probe.kind == STATE:
        return state_of(signals)
    return chess.square_name(value) if probe.kind == SQUARE else value


def vcd_text(recording: Recording) -> str:
    text = StringIO()
    comment = f"{recording.board.fen()} to depth {recording.depth}. {recording.summary}"
    with VCDWriter(text, "1 ns", date="", comment=comment) as writer:
        clock, variables = writer.register_var("bellrook", "clk", "wire", 1), []
        for probe in PROBES:
            width = WIDTHS.get(str(probe.kind))
            kind = "wire" if width else "string"
            variables.append(
                writer.register_var(f"bellrook.{probe.group}", probe.name, kind, width)
            )
        for number, signals in enumerate(recording.cycles):
            writer.change(clock, CYCLE_NS * number, 1)
            for probe, variable in zip(PROBES, variables, strict=True):
                writer.change(variable, CYCLE_NS * number, _shown(probe, signals))
            writer.change(clock, CYCLE_NS * number + CYCLE_NS // 2, 0)
    return text.getvalue()


def layout_text(vcd_name: str) -> str:
    """For a file beside the waveform."""
    text = StringIO()
    layout = GTKWSave(text)
    layout.dumpfile(vcd_name, abspath=False)
    layout.zoom_markers(-5.5)
    layout.trace("bellrook.clk")
    for group, probes in groupby(PROBES, lambda probe: probe.group):
        with layout.group(group, closed=group not in OPEN_GROUPS):
            for probe in probes:
                width = WIDTHS.get(str(probe.kind), 1)
                name = f"bellrook.{group}.{probe.name}" + f"[{width - 1}:0]" * (width > 1)
                layout.trace(name, datafmt=FORMATS.get(str(probe.kind), "bin"))
    return text.getvalue()
