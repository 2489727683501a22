"""One square of the move generator: a piece, a transmitter and a receiver."""

from amaranth import Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.primitives.tiling import LaneCell
from bellrook.hdl.rules.bitboards import two_or_more, union, when
from bellrook.hdl.rules.encoding import PIECES, Piece


class Content(data.Struct):
    """What a cell is told to hold. ``own`` means that it belongs to the side to move next."""

    piece: Piece
    own: 1


class Write(data.Struct):
    """New contents for the selected cells. On ``turn`` every other piece changes hands."""

    origin: Content
    target: Content
    turn: 1


class Scan(data.Struct):
    """One pass of signals over the board. At most one of the first seven fields is set.

    danger
        The opponent's pieces transmit. ``danger`` becomes the squares that they attack.
    victims
        The mover's pieces transmit. ``pending`` becomes the squares that they can move to:
        captures and promotions if ``noisy``, and the rest if ``quiet``, both of which are clear
        in any other scan. With ``evading``, only the king may leave the squares that were pending.
        With ``opponent_king``, the opposing king becomes pending too.
    aggressors
        The focus transmits as every kind of piece, and stops being pending. The mover's pieces
        that it reaches become pending, if the ``*_may`` field for their kind allows, or for a
        pawn ``pawn_captures`` or ``pawn_pushes``. If ``validating``, a pending focus stays so.
        The mover's other pieces stop being pending.
    evasions
        The focus, which is the mover's king, transmits likewise, against the opponent's sliders.
        ``pending`` comes to include every checker, and every square that would block one.
    checks
        The focus transmits likewise. ``pending`` becomes the squares that it reaches.
    restore
        ``pending`` and ``danger`` take their saved values.
    retire
        The mover's selected or barred piece stops being pending.

    With none of them the focus still transmits, for ``reached`` to show its attackers. Then with
    ``x_rays``, a slider passes on the rays of its own kinds.
    """

    danger: 1
    victims: 1
    aggressors: 1
    evasions: 1
    checks: 1
    restore: 1
    retire: 1
    noisy: 1
    quiet: 1
    evading: 1
    opponent_king: 1
    pieces_may: 1
    king_may: 1
    pawn_captures: 1
    pawn_pushes: 1
    validating: 1
    x_rays: 1


class Cell(LaneCell):
    """``lanes`` squares, side by side. No lane depends on another.

    Ports other than ``write`` and ``scan`` have a bit for each lane.

    selected
        The cell takes a content from ``write``.
    at_target
        It takes the target's content, and not the origin's.
    at_focus
        This is the focus, the one square that transmits in a scan for aggressors, evasions or
        checks.
    passant
        This is the en passant square.
    last_rank
        A pawn promotes here.
    castling
        Castling makes this a victim, or an aggressor, whatever the signals say.
    barred
        This scan must not make the square pending, whatever the signals and castling say.
    saved_pending, saved_danger
        From the stack, for a restore.
    rays
        A slider's signal arrives, for each of ``DIRECTIONS``.
    knight_hit, king_hit, pawn_hit, push_hit
        A knight's jump, a king's step, a pawn's capture or a pawn's push arrives.
    pieces, occupied, own
        The content, with ``pieces`` one-hot from pawn to king.
    pending
        On one of the mover's pieces, it is an aggressor yet to be tried. Elsewhere it is a victim.
    danger
        The opponent attacks this square.
    attacked
        A capturing signal arrives in this cycle.
    supported
        Two signals or more arrive in this cycle.
    reached
        The signal of this knight's or slider's own kind arrives in this cycle.
    send_straight, send_diagonal, send_knight, send_king, send_pawn
        The transmitter.
    relay_straight, relay_diagonal
        Such a ray goes on through this square.
    """

    @staticmethod
    def ports(lanes: int) -> dict[str, wiring.Member]:
        inputs = (
            "selected at_target at_focus passant last_rank castling barred "
            "saved_pending saved_danger knight_hit king_hit pawn_hit push_hit"
        )
        outputs = (
            "occupied own pending danger attacked supported reached "
            "send_straight send_diagonal send_knight send_king send_pawn "
            "relay_straight relay_diagonal"
        )
        return {
            "write": In(Write),
            "scan": In(Scan),
            "rays": In(lanes).array(8),
            "pieces": Out(lanes).array(len(PIECES)),
            **{name: In(lanes) for name in inputs.split()},
            **{name: Out(lanes) for name in outputs.split()},
        }

    def elaborate(self, platform: object) -> Module:
        m = Module()
        self._hold(m)
        self._transmit(m)
        self._receive(m)
        return m

    def _hold(self, m: Module) -> None:
        origin, target = self.write.origin, self.write.target

        def written(old: Value, at_origin: Value, at_target: Value) -> Value:
            new = self.choose(self.at_target, self.spread(at_target), self.spread(at_origin))
            return self.choose(self.selected, new, old)

        for piece, held in zip(PIECES, self.pieces, strict=True):
            m.d.sync += held.eq(written(held, origin.piece == piece, target.piece == piece))
        filled = origin.piece != Piece.NONE, target.piece != Piece.NONE
        turned = Mux(self.write.turn, self.occupied & ~self.own, self.own)
        m.d.sync += self.occupied.eq(written(self.occupied, *filled))
        m.d.sync += self.own.eq(written(turned, origin.own, target.own))

    def _transmit(self, m: Module) -> None:
        scan, focus = self.scan, self.at_focus
        pawn, knight, bishop, rook, queen, king = self.pieces
        movers = when(scan.victims, self.own)
        steppers = movers | when(scan.danger, ~self.own)
        sliders = movers | when(scan.danger | scan.evasions, ~self.own)
        m.d.comb += [
            self.send_straight.eq(focus | sliders & (rook | queen)),
            self.send_diagonal.eq(focus | sliders & (bishop | queen)),
            self.send_knight.eq(focus | steppers & knight),
            self.send_king.eq(focus | steppers & king),
            self.send_pawn.eq(focus | steppers & pawn),
            self.relay_straight.eq(~self.occupied | when(scan.x_rays, rook | queen)),
            self.relay_diagonal.eq(~self.occupied | when(scan.x_rays, bishop | queen)),
        ]

    def _receive(self, m: Module) -> None:
        scan, rays = self.scan, self.rays
        pawn, knight, bishop, rook, queen, king = self.pieces
        straight, diagonal = union(rays[:4]), union(rays[4:])
        piece_hit = straight | diagonal | self.knight_hit
        m.d.comb += self.attacked.eq(piece_hit | self.king_hit | self.pawn_hit)
        signals = [*rays, self.knight_hit, self.king_hit, self.pawn_hit, self.push_hit]
        m.d.comb += self.supported.eq(two_or_more(signals))

        wanted = when(scan.noisy, self.occupied & ~self.own) | when(scan.quiet, ~self.occupied)
        by_pawn = self.choose(self.occupied, self.pawn_hit, self.push_hit & ~self.last_rank)
        helps = self.pending | self.spread(~scan.evading)
        victim = wanted & ((piece_hit | by_pawn) & helps | self.king_hit & ~self.danger)
        promotion = self.push_hit & self.last_rank & ~self.occupied & helps
        victim |= when(scan.noisy, promotion | self.pawn_hit & self.passant)

        # Moves are symmetric: a piece reaches the focus if the focus, moving like it, reaches it.
        like = straight & (rook | queen) | diagonal & (bishop | queen) | self.knight_hit & knight
        m.d.comb += self.reached.eq(like)
        as_pawn = when(scan.pawn_captures, self.pawn_hit) | when(scan.pawn_pushes, self.push_hit)
        reaches = when(scan.pieces_may, like) | when(scan.king_may, self.king_hit & king)
        reaches |= as_pawn & pawn
        aggressor = reaches & (when(scan.aggressors, self.own) | self.spread(scan.evasions))

        # Rays meet head-on between the king and a checker. They also do between two of the
        # opponent's sliders, which only costs the odd illegal try.
        between = union(rays[index] & rays[index + 1] for index in range(0, 8, 2))

        taken = self.at_focus & self.spread(scan.aggressors & ~scan.validating)
        taken |= self.own & (self.selected | self.barred | self.spread(scan.aggressors))
        kept = when(scan.aggressors | scan.retire, self.pending & ~taken)
        restored = when(scan.restore, self.saved_pending)
        found = (victim | aggressor | self.castling) & ~self.barred
        found |= when(scan.evasions, between) | when(scan.checks, self.attacked)
        found |= when(scan.opponent_king, king & ~self.own)
        finding = scan.victims | scan.aggressors | scan.evasions | scan.checks
        with m.If(finding | scan.restore | scan.retire):
            m.d.sync += self.pending.eq(found | kept | restored)
        with m.If(scan.danger | scan.restore):
            m.d.sync += self.danger.eq(Mux(scan.restore, self.saved_danger, self.attacked))
