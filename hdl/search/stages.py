"""Steps each position through the stages of its moves."""

from typing import cast

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.stack import Pointer, Stack
from bellrook.hdl.primitives.states import State
from bellrook.hdl.spec.stages import Stage
from bellrook.hdl.spec.techniques import Switches


class StageFrame(data.Struct):
    """``table_due`` says that the table move is still to be tried.

    ``StageFilter`` explains ``pawn_defended``, and ``Pruner`` explains ``futile`` and
    ``skips_unsafe``.
    """

    stage: Stage
    upcoming: Stage
    table_due: 1
    futile: 1
    skips_unsafe: 1
    pawn_defended: 1


def plain_stages(m: Module, main_search: Value, quiet: Value) -> StageFrame:
    """The frame of a core that has only ``NOISY`` and ``REST``."""
    frame = Signal(StageFrame, name="plain_stages")
    m.d.comb += [
        frame.stage.eq(Mux(quiet, Stage.REST, Stage.NOISY)),
        frame.upcoming.eq(Mux(main_search & ~quiet, Stage.REST, Stage.DONE)),
    ]
    return cast(StageFrame, frame)


class Stages(wiring.Component):
    """Holds this position's ``frame``, and shows its ``parent``'s.

    The states ``table_or_killer`` and ``find_victims`` each start the ``upcoming`` stage.

    has_table_move
        From ``TableClient``.
    futile, skips_unsafe
        From ``Pruner``.
    pawn_defended
        From ``StageFilter``.
    """

    state: In(State)
    switches: In(Switches)
    pointer: In(Pointer)
    main_search: In(1)
    in_check: In(1)
    has_table_move: In(1)
    futile: In(1)
    skips_unsafe: In(1)
    pawn_defended: In(1)
    frame: Out(StageFrame)
    parent: Out(StageFrame)

    def __init__(self, plies: int, *, stack_in_logic: bool) -> None:
        super().__init__()
        self._plies, self._stack_in_logic = plies, stack_in_logic

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.stack = stack = Stack(StageFrame, self._plies, in_logic=self._stack_in_logic)
        state, frame, switches = self.state, self.frame, self.switches
        m.d.comb += [
            stack.pointer.eq(self.pointer),
            stack.push.eq(state.make),
            stack.frame.eq(frame),
            self.parent.eq(stack.parent),
        ]

        stage = Mux(state.prune, Stage.NOISY, frame.upcoming)
        following = Signal(Stage)
        with m.If(stage >= Stage.REST):
            m.d.comb += following.eq(Stage.DONE)
        with m.Elif(switches.killers & (stage < Stage.SECOND_KILLER)):
            m.d.comb += following.eq(stage + 1)
        with m.Elif(switches.quiet_order & (stage < Stage.SAFE)):
            m.d.comb += following.eq(Stage.SAFE)
        with m.Else():
            m.d.comb += following.eq(Mux(frame.skips_unsafe, Stage.CHECKS, Stage.REST))

        with m.If(state.decide | state.decide_again):
            may_stand_pat = ~self.main_search & ~self.in_check
            m.d.sync += [
                frame.eq(0),
                frame.upcoming.eq(Mux(may_stand_pat, Stage.DONE, Stage.REST)),
            ]
        with m.Elif(state.seeks_aggressors()):
            m.d.sync += frame.pawn_defended.eq(self.pawn_defended)
        with m.Elif(state.prune):
            m.d.sync += [
                frame.table_due.eq(self.has_table_move),
                frame.futile.eq(self.futile),
                frame.skips_unsafe.eq(self.skips_unsafe),
            ]
            with m.If(~self.in_check):
                m.d.sync += frame.upcoming.eq(Mux(self.futile, Stage.CHECKS, following))
        with m.Elif(state.table_or_killer & frame.table_due):
            m.d.sync += frame.table_due.eq(0)
        with m.Elif(state.table_or_killer | state.find_victims):
            m.d.sync += [frame.stage.eq(frame.upcoming), frame.upcoming.eq(following)]
        with m.Elif(state.unmake):
            m.d.sync += frame.eq(stack.parent)
        return m
