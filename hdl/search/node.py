"""What the search knows about each position on its path, apart from scores."""

from amaranth import Module
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.stack import Pointer, parent_of
from bellrook.hdl.primitives.states import State
from bellrook.hdl.spec.pruning import MOST_TRIED
from bellrook.hdl.spec.sizes import MAX_PLIES
from bellrook.hdl.spec.techniques import Switches


class Depth(data.Struct):
    """
    plies, is_left
        Those before quiescence, and whether there are any.
    reduced
        They are fewer than the position's full depth.
    extended
        The move that led here cost no depth.
    verifies
        That was a null move. If it reaches beta, the parent goes on at this depth.
    """

    plies: range(MAX_PLIES)
    is_left: 1
    reduced: 1
    extended: 1
    verifies: 1


class NodeFrame(data.Struct):
    """
    top
        The job's subtree starts here.
    moved
        A legal move has been searched here.
    tried
        The number of such moves, up to ``MOST_TRIED``.
    scout
        The position is being searched with a null window, in place of its full window.
    """

    depth: Depth
    top: 1
    in_check: 1
    moved: 1
    tried: range(MOST_TRIED + 1)
    scout: 1


class Node(wiring.Component):
    """Holds this position's ``frame``, and shows its ``parent``'s.

    start, job_depth
        Makes this position the top of a job, to be searched to that depth.
    checked
        From ``MoveGenerator``.
    depth
        From ``Reductions``.
    null_window, reaches_beta
        From ``Window``.
    legal
        While unmaking: the move was legal, and not null.
    again
        From ``Controller``. The position gets its full depth first, and its full window next time.
    scouting
        In ``make``: the move gets a null window.
    """

    state: In(State)
    switches: In(Switches)
    pointer: In(Pointer)
    start: In(1)
    job_depth: In(range(MAX_PLIES))
    checked: In(1)
    depth: In(Depth)
    null_window: In(1)
    reaches_beta: In(1)
    legal: In(1)
    again: In(1)
    scouting: Out(1)
    frame: Out(NodeFrame)
    parent: Out(NodeFrame)

    def __init__(self, plies: int, *, stack_in_logic: bool) -> None:
        super().__init__()
        self._plies, self._in_logic = plies, stack_in_logic

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, frame, depth = self.state, self.frame, self.frame.depth
        parent = parent_of(m, frame, self.pointer, state.make, self._plies, in_logic=self._in_logic)
        m.d.comb += [
            self.parent.eq(parent),
            self.scouting.eq(self.switches.pvs & depth.is_left & frame.moved & ~self.null_window),
        ]

        m.d.sync += depth.eq(self.depth)
        with m.If(self.start):
            m.d.sync += [depth.eq(0), frame.top.eq(1), frame.scout.eq(0)]
            m.d.sync += [depth.plies.eq(self.job_depth), depth.is_left.eq(self.job_depth != 0)]
        with m.Elif(state.make):
            m.d.sync += [frame.top.eq(0), frame.scout.eq(self.scouting)]
        with m.Elif(state.find_captures):
            m.d.sync += [frame.in_check.eq(self.checked), frame.moved.eq(0), frame.tried.eq(0)]
        with m.Elif(state.unmake):
            m.d.sync += [
                frame.eq(parent),
                frame.moved.eq(parent.moved | self.legal),
                frame.tried.eq(parent.tried + (self.legal & (parent.tried != MOST_TRIED))),
            ]
            with m.If(self.switches.null_move & depth.verifies & self.reaches_beta):
                m.d.sync += depth.plies.eq(depth.plies)
        with m.If(self.again & ~depth.reduced):
            m.d.sync += frame.scout.eq(0)
        return m
