"""The shape of the neural network, and of the registers that hold it. See docs/network.md"""

from amaranth import signed
from amaranth.lib import data

from bellrook.hdl.rules.encoding import Piece, Square
from bellrook.hdl.rules.enums import IntEnum

from .terms import PHASE_BITS

NEURONS = 32
"""The neurons of each side's perspective. Every three cost a block RAM."""

InputWeight = signed(7)

AccumulatorValue = signed(10)
"""A neuron's weights, summed over the pieces. It wraps, so the order cannot matter."""

ACTIVATION_BITS = 6
MAX_ACTIVATION = (1 << ACTIVATION_BITS) - 1
"""A neuron's activation is its accumulated value, clipped to lie from zero to this."""

OUTPUT_BITS = 5
MOST_OUTPUT = (1 << OUTPUT_BITS) - 1
"""An output weight lies from minus this to this."""

FRACTION_BITS = 3
"""An activation times its output weight is in eighths of a centipawn."""

MOST_BIAS_CP = 1000

BUCKET_BITS = 3
BUCKETS = 1 << BUCKET_BITS
BUCKET_SHIFT = PHASE_BITS - BUCKET_BITS
"""The phase, shifted down by so much, chooses the output weights."""

PerspectiveScore = signed(18)
"""One perspective's share of the score."""


class Feature(data.Struct):
    """A piece, as one side sees it: from its own end of the board. No piece has a row of zeros."""

    square: Square
    opponent: 1
    piece: Piece


FEATURES = 1 << Feature.as_shape().size
FIRST_FEATURE = 128 * Piece.PAWN.value
LAST_FEATURE = 128 * Piece.KING.value + 127

InputRow = data.ArrayLayout(InputWeight, NEURONS)


class OutputWeight(data.Struct):
    """A negative weight multiplies the activation's complement, so that no product has a sign."""

    size: OUTPUT_BITS
    negative: 1


class OutputRow(data.Struct):
    """For one bucket and perspective. ``offset`` takes back what negative weights have added."""

    weights: data.ArrayLayout(OutputWeight, NEURONS)
    offset: PerspectiveScore


ROW_WORDS = -(-max(InputRow.size, OutputRow.as_shape().size) // 16)


class NetworkRegister(IntEnum, shape=8):
    """A row comes as ``ROW_WORDS`` words, lowest first. A last write says where it is to go."""

    WORD = 0
    INPUT = 1  # To this ``Feature``.
    OUTPUT = 2  # To twice the bucket for the mover's perspective, plus 1 for the opponent's.
