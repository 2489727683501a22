"""What the search knows about each position on its path, apart from scores."""

from amaranth import Module
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.ram import look_up
from bellrook.hdl.primitives.stack import Pointer, Stack
from bellrook.hdl.primitives.states import State
from bellrook.hdl.spec.pruning import MOST_COUNTED, null_depth
from bellrook.hdl.spec.sizes import MAX_PLIES
from bellrook.hdl.spec.techniques import Switches


class NodeFrame(data.Struct):
    """
    depth
        The plies left before quiescence.
    main_search
        The depth is not zero.
    top
        The job's subtree starts here.
    moved
        A legal move has been searched here.
    tried
        The number of such moves, up to ``MOST_COUNTED``.
    reduced
        The position is being searched to less than its full depth.
    scout
        It is being searched with a null window, in place of its full window.
    """

    depth: range(MAX_PLIES)
    main_search: 1
    top: 1
    in_check: 1
    moved: 1
    tried: range(MOST_COUNTED + 1)
    reduced: 1
    scout: 1


class NewDepth(data.Struct):
    """If ``valid``, the position is to have this ``depth``, which may be a ``reduced`` one."""

    valid: 1
    depth: range(MAX_PLIES)
    reduced: 1


class Node(wiring.Component):
    """Holds this position's ``frame``, and shows its ``parent``'s.

    A move's depth comes from ``Reductions``. The null move's depth and the check extension are
    here.

    start, depth
        Makes this position the top of a job, to be searched to that depth.
    checked
        From ``MoveGenerator``.
    new
        From ``Reductions``.
    was_unsafe
        In ``find_captures``: the last move was a losing capture, or went to an attacked square. Its
        check is then extended only in the last ply.
    null_window
        From ``Window``.
    making_null
        In ``make``: the move is the null move.
    legal
        While unmaking: the move was legal, and not null.
    again
        From ``Controller``. The position gets its full depth first, and its full window next time.
    scouting
        In ``make``: the move gets a null window.
    gives_check
        This is ``find_captures``, and the last move has given check.
    """

    state: In(State)
    switches: In(Switches)
    pointer: In(Pointer)
    start: In(1)
    depth: In(range(MAX_PLIES))
    checked: In(1)
    new: In(NewDepth)
    was_unsafe: In(1)
    null_window: In(1)
    making_null: In(1)
    legal: In(1)
    again: In(1)
    scouting: Out(1)
    gives_check: Out(1)
    frame: Out(NodeFrame)
    parent: Out(NodeFrame)

    def __init__(self, plies: int, *, stack_in_logic: bool) -> None:
        super().__init__()
        self._plies, self._stack_in_logic = plies, stack_in_logic

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.stack = stack = Stack(NodeFrame, self._plies, in_logic=self._stack_in_logic)
        state, switches, frame, parent = self.state, self.switches, self.frame, stack.parent
        m.d.comb += [
            stack.pointer.eq(self.pointer),
            stack.push.eq(state.make),
            stack.frame.eq(frame),
            self.parent.eq(parent),
            self.scouting.eq(switches.pvs & frame.main_search & frame.moved & ~self.null_window),
            self.gives_check.eq(state.find_captures & self.checked & ~frame.top),
        ]

        with m.If(self.new.valid):
            m.d.sync += [frame.depth.eq(self.new.depth), frame.reduced.eq(self.new.reduced)]

        with m.If(self.start):
            m.d.sync += [frame.depth.eq(self.depth), frame.main_search.eq(self.depth != 0)]
            m.d.sync += [frame.top.eq(1), frame.reduced.eq(0), frame.scout.eq(0)]
        with m.Elif(state.make):
            m.d.sync += [frame.top.eq(0), frame.scout.eq(self.scouting)]
            m.d.sync += frame.main_search.eq(frame.depth > 1)
            with m.If(self.making_null & switches.null_move):
                left = look_up(m, "null_depths", map(null_depth, range(self._plies)), frame.depth)
                m.d.sync += [frame.depth.eq(left), frame.main_search.eq(left != 0)]
        with m.Elif(state.find_captures):
            m.d.sync += [frame.in_check.eq(self.checked), frame.moved.eq(0), frame.tried.eq(0)]
        with m.Elif(state.unmake):
            m.d.sync += [
                frame.eq(parent),
                frame.moved.eq(parent.moved | self.legal),
                frame.tried.eq(parent.tried + (self.legal & (parent.tried != MOST_COUNTED))),
            ]

        unsafe = switches.quiet_order & self.was_unsafe & frame.main_search
        with m.If(self.gives_check & switches.check_extension & ~unsafe):
            m.d.sync += [frame.depth.eq(parent.depth), frame.main_search.eq(parent.main_search)]
        with m.If(self.again & ~frame.reduced):
            m.d.sync += frame.scout.eq(0)
        return m
