"""Draws by repetition."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.position import is_short
from bellrook.hdl.primitives.ram import block_ram
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.encoding import Move, Piece
from bellrook.hdl.rules.zobrist import EXTRA, KEY_BITS, white_words
from bellrook.hdl.spec.histories import CORRECTION_KEY_BITS
from bellrook.hdl.spec.sizes import HISTORY_PLIES, MARK_BITS, MAX_PLIES

NEAREST_REPEAT = 4
"""Each side must move away and back."""


class KeyWord(data.Struct):
    """The low ``bits`` of what changes the key in this cycle, and whether that is a pawn."""

    bits: CORRECTION_KEY_BITS
    of_pawn: 1


class Repetition(wiring.Component):
    """Tells whether the position stood once since the root, or twice at any time.

    Comparing with every earlier position would take up to 50 cycles. So each position on the way
    here marks one bit of a small table, picked by its key. Only a position that finds its bit
    marked ``may_repeat``, in ``decide``. The state ``find_repetition`` then compares one key a
    cycle until ``done``, when ``repeated`` is the answer.

    move, last, rook_file, black, reversible_plies, ply
        From the generator and ``Position``.
    clear
        The board has been emptied.
    forget, busy
        ``forget`` starts to wipe the marks, which are ``busy`` until that is done.
    key
        The position's key, from ``decide`` on.
    arriving_key
        The same a cycle sooner, in ``find_captures``.
    word
        For the keys of parts of the position.
    """

    state: In(State)
    move: In(Move)
    last: In(Move)
    rook_file: In(3)
    black: In(1)
    reversible_plies: In(7)
    ply: In(range(MAX_PLIES))
    clear: In(1)
    forget: In(1)
    key: Out(KEY_BITS)
    arriving_key: Out(KEY_BITS)
    word: Out(KeyWord)
    busy: Out(1)
    may_repeat: Out(1)
    done: Out(1)
    repeated: Out(1)

    def __init__(self, key_bits: int) -> None:
        super().__init__()
        self._key_bits = key_bits

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, bits = self.state, self._key_bits
        # `marked` is what the position's mark was on arrival, to be put back on leaving.
        visit = Signal(data.StructLayout({"key": bits, "marked": 1}))

        # One word arrives in each cycle from `make` on: the victim's, the origin's, the target's
        # and, after `make_extra`, the rest.
        m.submodules.words = words = block_ram(bits, len(white_words(bits)), white_words(bits))
        word, key, move, last = words.read_port(), self.arriving_key, self.move, self.last
        made = Signal()
        made_extra = Signal()
        arriving = Signal()
        m.d.sync += [made.eq(state.make), made_extra.eq(state.make_extra)]
        m.d.sync += arriving.eq(state.make | made | made_extra)
        with m.If(state.make):
            m.d.comb += word.addr.eq(Cat(move.origin, move.piece))
        with m.Elif(made_extra & (last.piece == Piece.KING)):
            rank = last.target.rank ^ is_short(last)
            m.d.comb += word.addr.eq(Cat(self.rook_file, rank, Const(EXTRA)))
        with m.Elif(made | made_extra):
            m.d.comb += word.addr.eq(Cat(last.target, Mux(made, last.placed, Const(EXTRA))))
        with m.Elif(~state.null_move):
            m.d.comb += word.addr.eq(Cat(move.target, move.captured))
        coloured = Mux(self.black, word.data, word.data.rotate_left(1))
        m.d.comb += [
            key.eq(visit.key ^ Mux(state.make | arriving, coloured, 0)),
            self.key.eq(visit.key),
            self.word.bits.eq(Mux(state.make | arriving, coloured, 0)),
        ]
        is_extra = word.addr[-3:] == EXTRA
        m.d.sync += self.word.of_pawn.eq(Mux(is_extra, last.piece, word.addr[-3:]) == Piece.PAWN)

        m.submodules.marks = marks = block_ram(1, 1 << MARK_BITS)
        set_mark, mark = marks.write_port(), marks.read_port()
        wiped = Signal(MARK_BITS)
        leaving = state.unmake | state.re_search
        m.d.comb += [
            set_mark.addr.eq(Mux(self.busy, wiped, visit.key)),
            set_mark.data.eq(state.make | leaving & visit.marked),
            set_mark.en.eq(state.make | leaving | self.busy),
            mark.addr.eq(key),
            mark.en.eq(~set_mark.en),
            self.may_repeat.eq(mark.data & (self.reversible_plies >= NEAREST_REPEAT)),
        ]
        with m.If(self.busy):
            m.d.sync += [wiped.eq(wiped + 1), self.busy.eq(~wiped.all())]
        with m.If(self.forget):
            m.d.sync += self.busy.eq(1)

        m.submodules.history = history = block_ram(visit.shape().size, HISTORY_PLIES)
        record, look = history.write_port(), history.read_port()
        earlier = visit.shape()(look.data)
        length = Signal(range(HISTORY_PLIES))
        distance = Signal.like(self.reversible_plies)
        m.d.comb += [
            record.addr.eq(length),
            record.data.eq(visit),
            record.en.eq(state.make),
            look.addr.eq(length - Mux(state.find_repetition, distance, Mux(state.unmake, 2, 1))),
            look.en.eq(~state.make),
        ]
        m.d.sync += visit.key.eq(key)
        with m.If(state.make):
            m.d.sync += length.eq(length + 1)
        with m.Elif(state.unmake):
            m.d.sync += [length.eq(length - 1), visit.eq(earlier)]
        with m.Elif(state.decide):
            m.d.sync += visit.marked.eq(mark.data)
        with m.If(self.clear):
            m.d.sync += visit.eq(0)

        # Each entry is addressed in one cycle, compared in the next and acted on in the third.
        comparing = Signal()
        decisive = Signal()
        oldest = Signal()
        seen = Signal()
        same = Signal()
        was_decisive = Signal()
        was_oldest = Signal()
        m.d.sync += [
            distance.eq(Mux(state.find_repetition, distance + 2, NEAREST_REPEAT)),
            comparing.eq(state.find_repetition),
            decisive.eq(distance < self.ply),
            oldest.eq(distance[1:] == self.reversible_plies[1:]),
            same.eq(comparing & (earlier.key == visit.key)),
            was_decisive.eq(decisive),
            was_oldest.eq(comparing & oldest),
            seen.eq(state.find_repetition & (seen | same)),
        ]
        m.d.comb += [
            self.repeated.eq(same & (was_decisive | seen)),
            self.done.eq(self.repeated | was_oldest),
        ]
        return m
