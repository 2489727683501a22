"""One cell against a model of one square, on random signals."""

import random

import cocotb

from bellrook.hdl.movegen.cell import Cell, Scan, Write
from bellrook.hdl.protocol.packing import pack
from benchlib import cycle, start

KINDS = ".PNBRQK"
RAYS = [f"rays__{index}" for index in range(8)]
WIRES = [*RAYS, "knight_hit", "king_hit", "pawn_hit", "push_hit"]
MARKS = ["at_focus", "passant", "last_rank", "castling", "barred", "saved_pending", "saved_danger"]
ROUNDS = 3000
assert {*WIRES[8:], *MARKS} < Cell.ports(1).keys()


async def place(dut, rng, kind, own, pending, danger):
    """Writes as origin or as target, with something else offered to the other."""
    as_target = rng.random() < 0.5
    mine, other = ("target", "origin") if as_target else ("origin", "target")
    contents = {f"{mine}__piece": KINDS.index(kind), f"{mine}__own": own}
    contents |= {f"{other}__piece": rng.randrange(7), f"{other}__own": rng.randrange(2)}
    await cycle(
        dut,
        **dict.fromkeys(WIRES + MARKS, 0) | {"saved_pending": pending, "saved_danger": danger},
        write=pack(Write, turn=rng.randrange(2), **contents),
        selected=1,
        at_target=int(as_target),
        scan=pack(Scan, restore=1),
    )
    dut.write.value = dut.selected.value = dut.at_target.value = 0


def content(dut):
    held = [kind for at, kind in enumerate(KINDS[1:]) if getattr(dut, f"pieces__{at}").value]
    assert len(held) == int(dut.occupied.value)
    return "".join(held) or ".", int(dut.own.value)


async def squares(dut):
    """Random contents, each with a few random signals arriving."""
    rng = random.Random(1)
    await start(dut, "write", "scan", "selected", "at_target", *WIRES, *MARKS)
    for _ in range(ROUNDS):
        kind = rng.choice("..." + KINDS)
        square = {"kind": kind, "own": int(kind != "." and rng.random() < 0.5)}
        square |= {"pending": rng.randrange(2), "danger": rng.randrange(2)}
        await place(dut, rng, **square)
        yield rng, square, {wire: int(rng.random() < 0.15) for wire in WIRES}


def arrivals(wires):
    """The kinds of piece, pawns aside, whose signal is among those arriving."""
    straight, diagonal = any(wires[ray] for ray in RAYS[:4]), any(wires[ray] for ray in RAYS[4:])
    return "N" * wires["knight_hit"] + "BQ" * diagonal + "RQ" * straight + "K" * wires["king_hit"]


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def it_holds_its_piece_and_changes_hands_with_the_turn(dut):
    async for _, square, _ in squares(dut):
        kind, own = square["kind"], square["own"]
        await cycle(dut, scan=0, write=pack(Write, origin__piece=1, target__piece=2))
        assert content(dut) == (kind, own), square
        await cycle(dut, write=pack(Write, turn=1))
        assert content(dut) == (kind, int(kind != "." and not own)), square


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def it_transmits_as_its_piece_moves(dut):
    channels = {"straight": "RQ", "diagonal": "BQ", "knight": "N", "king": "K", "pawn": "P"}
    async for rng, square, _ in squares(dut):
        scan = rng.choice(["danger", "victims", "aggressors", "evasions"])
        focus = scan in ("aggressors", "evasions") and rng.random() < 0.3
        await cycle(dut, scan=pack(Scan, **{scan: 1}), at_focus=int(focus))
        speaks = {
            "danger": not square["own"],
            "victims": square["own"],
            "aggressors": False,
            "evasions": not square["own"] and square["kind"] in "BRQ",
        }[scan]
        for channel, kinds in channels.items():
            sends = (speaks and square["kind"] in kinds) or focus
            assert getattr(dut, f"send_{channel}").value == bool(sends), (square, scan, channel)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def any_capturing_signal_is_danger(dut):
    async for _, square, wires in squares(dut):
        await cycle(dut, scan=pack(Scan, danger=1), **wires)
        assert dut.danger.value == bool(arrivals(wires) or wires["pawn_hit"]), (square, wires)
        assert dut.pending.value == square["pending"]


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def it_is_a_victim_if_a_wanted_move_ends_here(dut):
    async for rng, square, wires in squares(dut):
        scan = {name: rng.randrange(2) for name in ("noisy", "quiet", "evading")}
        empty = square["kind"] == "."
        passant, last_rank = int(empty and rng.random() < 0.3), rng.randrange(2)
        wires |= {"passant": passant, "last_rank": last_rank, "barred": int(rng.random() < 0.2)}
        await cycle(dut, scan=pack(Scan, victims=1, **scan), **wires)

        plain = "quiet" if empty else "noisy"
        moves = ["noisy"] if wires["pawn_hit"] and passant else []
        if "K" in arrivals(wires) and not square["danger"]:
            moves.append(plain)
        if square["pending"] or not scan["evading"]:
            if arrivals(wires).strip("K") or (wires["pawn_hit"] and not empty):
                moves.append(plain)
            if wires["push_hit"] and empty:
                moves.append("noisy" if last_rank else "quiet")
        expected = not (square["own"] or wires["barred"]) and any(scan[move] for move in moves)
        assert dut.pending.value == expected, (square, scan, wires)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def it_is_an_aggressor_if_its_own_kind_of_signal_arrives(dut):
    async for rng, square, wires in squares(dut):
        allowing = "pieces_may", "king_may", "pawn_captures", "pawn_pushes"
        scan = {name: rng.randrange(2) for name in allowing}
        scan["validating"] = int(rng.random() < 0.3)
        wires["barred"] = int(rng.random() < 0.2)
        focus = int(not square["own"] and rng.random() < 0.3)
        await cycle(dut, scan=pack(Scan, aggressors=1, **scan), at_focus=focus, **wires)
        kind = square["kind"]
        if kind == "P":
            reaches = wires["pawn_hit"] & scan["pawn_captures"]
            reaches |= wires["push_hit"] & scan["pawn_pushes"]
        else:
            reaches = kind in arrivals(wires) and scan["king_may" if kind == "K" else "pieces_may"]
        taken = (focus and not scan["validating"]) or square["own"]
        found = square["own"] and reaches and not wires["barred"]
        expected = found or (square["pending"] and not taken)
        assert dut.pending.value == bool(expected), (square, scan, wires)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def any_capturing_signal_makes_it_a_checking_square(dut):
    async for _, square, wires in squares(dut):
        await cycle(dut, scan=pack(Scan, checks=1), **wires)
        assert dut.pending.value == bool(arrivals(wires) or wires["pawn_hit"]), (square, wires)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def it_shows_what_an_exchange_needs_whichever_side_it_is_on(dut):
    async for rng, square, wires in squares(dut):
        x_rays, kind = rng.randrange(2), square["kind"]
        await cycle(dut, scan=pack(Scan, x_rays=x_rays), **wires)
        assert dut.reached.value == (kind in arrivals(wires).strip("K")), (square, wires)
        assert dut.pending.value == square["pending"]
        assert dut.supported.value == (sum(wires.values()) > 1), wires
        for relay, sliders in (dut.relay_straight, "RQ"), (dut.relay_diagonal, "BQ"):
            assert relay.value == (kind in "." + sliders * x_rays), (square, x_rays)
