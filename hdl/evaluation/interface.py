"""What the search asks of any evaluator."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.array import Board
from bellrook.hdl.presets import Preset
from bellrook.hdl.primitives.stack import Pointer
from bellrook.hdl.primitives.states import State
from bellrook.hdl.protocol.layouts import RegisterWrite
from bellrook.hdl.rules.encoding import Move, Score, Square
from bellrook.hdl.spec.terms import PHASE_BITS, TERMS
from bellrook.hdl.weights.weights import NO_WEIGHTS, Weights


class Evaluator(wiring.Component):
    """Follows the search by its ``state``, and scores each position for the side to move.

    1. ``fast_score`` is valid from ``find_captures`` on.
    2. The search wants more only if that lies near the window. Unless the evaluator is ``ready`` in
       ``decide``, the search then waits in ``evaluate`` until it is.
    3. In the next cycle, ``slow_score`` is what must be added to ``fast_score``.

    It starts with the ``weights`` that it is built with.

    move, extra, last, rook_file, black, king, opponent_king, pointer, board
        From the generator and ``Position``. A move's victim is there a cycle before ``make``,
        unless the state is then ``null_move``.
    phase
        From ``Material``.
    clear
        The board has been emptied.
    write
        Sets a weight.
    wanted
        The job may ask for a slow score. If not, the logic for that may rest.
    terms
        A bit for each of its terms. Only those that are set count.
    """

    state: In(State)
    move: In(Move)
    extra: In(1)
    last: In(Move)
    rook_file: In(3)
    black: In(1)
    king: In(Square)
    opponent_king: In(Square)
    pointer: In(Pointer)
    board: In(Board())
    phase: In(PHASE_BITS)
    clear: In(1)
    write: In(RegisterWrite)
    wanted: In(1)
    terms: In(len(TERMS))
    fast_score: Out(Score)
    slow_score: Out(Score)
    ready: Out(1)

    def __init__(self, preset: Preset, *, tiled: bool, weights: Weights = NO_WEIGHTS) -> None:
        super().__init__()
        self._preset, self._tiled, self._weights = preset, tiled, weights
