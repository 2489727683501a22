"""The static exchange evaluation: its rule, and the gateware against that rule."""

import random
from itertools import product

import chess
from amaranth import Cat
from amaranth.sim import Simulator

from bellrook.hdl.search.exchange import Exchange
from bellrook.hdl.spec.exchange import (
    ATTACKER_BITS,
    SECOND_ROOK,
    VALUES,
    backers,
    exchange_loses,
    is_risky,
)

KINDS = chess.PAWN, chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.ROOK, chess.QUEEN, chess.KING
"""For each bit of a set of attackers."""

SETS = [bits for bits in range(128) if not bits & SECOND_ROOK or bits & ATTACKER_BITS[chess.ROOK]]
RISKY = [pair for pair in product(range(1, 6), range(6)) if is_risky(*pair)]


def pieces_in(attackers):
    return [kind for at, kind in enumerate(KINDS) if attackers >> at & 1]


def gain(on_square, takers, others):
    """By playing the whole exchange out. Each side may stop."""
    if not takers:
        return 0
    return max((VALUES[on_square] or 99) - gain(takers[0], others, takers[1:]), 0)


def loses(piece, victim, ours, theirs):
    return exchange_loses(VALUES[victim] - VALUES[piece], backers(piece, ours), theirs)


def moves():
    for (piece, victim), ours in product(RISKY, SETS):
        if piece == chess.PAWN or ours & ATTACKER_BITS[piece]:
            yield piece, victim, ours


def test_the_rule_is_exact_up_to_two_defenders():
    for (piece, victim, ours), theirs in product(moves(), SETS):
        if theirs.bit_count() <= 2:
            lost = gain(piece, pieces_in(theirs), pieces_in(backers(piece, ours)))
            assert loses(piece, victim, ours, theirs) == (lost > VALUES[victim]), (piece, victim)


def test_if_a_piece_loses_so_does_every_dearer_one():
    """A safe stage drops a victim at its first losing move, and so may miss no other."""
    for victim, ours, theirs in product(range(5), SETS, SETS):
        movers = [at for at in (chess.PAWN, *pieces_in(ours)) if is_risky(at, victim)]
        verdicts = [loses(piece, victim, ours, theirs) for piece in movers]
        assert verdicts == sorted(verdicts), (victim, ours, theirs)


def stand(rng, attackers, is_own, free):
    """Pawns and kings stand beside the target, e4. Others count wherever the scan reaches them."""
    beside = {chess.PAWN: (chess.D5, chess.F3), chess.KING: (chess.E5, chess.D4)}
    for kind in pieces_in(attackers):
        yield beside[kind][is_own] if kind in beside else free.pop(), kind, is_own, True
    yield free.pop(), rng.choice(KINDS[:-1]), is_own, False


def test_the_gateware_follows_the_rule(thorough):
    exchange, rng, every_move = Exchange(), random.Random(1), [*moves()]
    far = [at for at in chess.SQUARES if chess.square_distance(at, chess.E4) > 1]

    async def bench(ctx):
        ctx.set(exchange.scanning, 1)
        for _ in range(30_000 if thorough else 1000):
            piece, victim, ours = rng.choice(every_move)
            theirs = rng.choice([at for at in rng.sample(SETS, 9) if at.bit_count() < 4] or SETS)
            free, boards, own, reached = rng.sample(far, 18), [0] * 7, 0, 0
            kings = [free.pop(), free.pop()]
            for square, kind, is_own, attacks in [
                *stand(rng, ours, True, free),
                *stand(rng, theirs, False, free),
            ]:
                boards[kind] |= 1 << square
                own, reached = own | is_own << square, reached | attacks << square
                kings[is_own] = square if kind == chess.KING else kings[is_own]
            for port, value in zip(exchange.pieces, boards[1:], strict=True):
                ctx.set(port, value)
            ctx.set(exchange.own, own)
            ctx.set(exchange.reached, reached)
            ctx.set(Cat(exchange.opponent_king, exchange.king), kings[0] | kings[1] << 6)
            target = {"file": 4, "rank": 3}
            ctx.set(exchange.move, {"piece": piece, "captured": victim, "target": target})
            await ctx.tick()
            case = piece, victim, ours, theirs
            assert ctx.get(exchange.loses) == loses(*case), case

    simulator = Simulator(exchange)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
