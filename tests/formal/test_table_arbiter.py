"""The table's arbiter passes each request on once, and gives each reply to the core that asked.

It is held, in every cycle, to a *ledger*: the one request that it has taken and not yet passed on,
whose that is, and the owners of the reads that the memory has yet to answer, oldest first. An owner
is a word with its core's bit set, or zero for none.
"""

from itertools import pairwise
from typing import NamedTuple

import pytest

from bellrook.hdl.table.arbiter import TableArbiter
from circuit import Circuit, plant
from logic import (
    FALSE,
    TRUE,
    Bit,
    Disproved,
    Word,
    at_most_one,
    choose,
    every,
    possible,
    prove,
    some,
)

ADDRESS_BITS = 4


class Ledger(NamedTuple):
    holding: Bit
    request: Word
    holder: Word
    owners: list[Word]

    def holds_read(self):
        return self.holding & ~self.request[ADDRESS_BITS]

    def reads_of(self, core):
        return [self.holds_read() & self.holder[core], *(owner[core] for owner in self.owners)]

    def after(self, now):
        cores = range(len(self.holder))
        taken = Word(of(now, "request__valid")[at] & of(now, "request__ready")[at] for at in cores)
        request = self.request
        for at in cores:
            request = choose(taken[at], now[f"cores__{at}__request__payload"], request)

        passed, nobody = now["memory__request__ready"], Word.of(0, len(cores))
        moved_up = zip([*self.owners[1:], nobody], self.owners, strict=True)
        owners = [choose(now["memory__reply__valid"], *pair) for pair in moved_up]
        behind = [TRUE, *map(some, owners[:-1])]
        joins = [passed & self.holds_read() & behind[at] & ~some(owners[at]) for at in cores]
        return taken, Ledger(
            some(taken) | self.holding & ~passed,
            request,
            choose(some(taken), taken, self.holder),
            [choose(joins[at], self.holder, owners[at]) for at in cores],
        )


def of(now, port):
    """Its bit for each core."""
    return Word(now[f"cores__{core}__{port}"] for core in range(len(now.word("asker"))))


def facts(now, ledger):
    cores, depth = len(ledger.holder), len(ledger.holder) + 1
    first, level = now.word("askers.consume"), now.word("askers.level")
    rows, places = now.rows("askers.storage", depth), range(depth)
    ring = [first.pick(rows[(row + ahead) % depth] for row in places) for ahead in range(cores)]
    end = some(
        (first == row) & (level == count) & (now.word("askers.produce") == (row + count) % depth)
        for row in places
        for count in places
    )
    held = (now["memory__request__payload"] == ledger.request) & (
        now.word("asker") == ledger.holder
    )
    queued = (
        (some(owner) == ~(level < at + 1)) & some(owner).implies(ring[at] == owner)
        for at, owner in enumerate(ledger.owners)
    )
    return {
        "the memory is offered the request held": (now["memory__request__valid"] == ledger.holding)
        & ledger.holding.implies(held & some(ledger.holder)),
        "a request has one owner": every(map(at_most_one, [ledger.holder, *ledger.owners])),
        "a core has one read at most": every(
            at_most_one(ledger.reads_of(at)) for at in range(cores)
        ),
        "no gap is left": every(
            some(new).implies(some(old)) for old, new in pairwise(ledger.owners)
        ),
        "the queue holds the owners": end & every(queued),
    }


def prove_arbiter(cores):
    circuit = Circuit(TableArbiter(cores, ADDRESS_BITS))
    now, nobody = circuit.any_cycle(), Word.of(0, cores)
    request = Word.unknown(len(now["memory__request__payload"]))
    prove([], facts(circuit.power_up(), Ledger(FALSE, request, nobody, [nobody] * cores)))

    holder, *owners = (Word.unknown(cores) for _ in range(cores + 1))
    ledger, replies = Ledger(*Word.unknown(1), request, holder, owners), now["memory__reply__valid"]
    reading = (
        of(now, "request__valid")[at] & ~of(now, "request__payload.write")[at]
        for at in range(cores)
    )
    known = [
        *facts(now, ledger).values(),
        replies.implies(some(owners[0])),
        every(reads.implies(~some(ledger.reads_of(at))) for at, reads in enumerate(reading)),
    ]
    assert possible(*known, replies, some(owners[-1]))

    (taken, later), then = ledger.after(now), now.then()
    words = (then[f"cores__{at}__reply__payload"] for at in range(cores))
    claims = {
        "no request displaces another": at_most_one([ledger.holding, *taken]),
        "a request is taken if there is room": some(of(now, "request__valid")).implies(
            ledger.holding | some(taken)
        ),
        "a reply goes to its asker alone": of(then, "reply__valid")
        == choose(replies, owners[0], 0),
        "it is the memory's word": replies.implies(
            every(word == now["memory__reply__payload"] for word in words)
        ),
    }
    prove(known, claims | facts(then, later))


@pytest.mark.parametrize("cores", [2, 5])
def test_nothing_is_lost_or_duplicated(cores):
    prove_arbiter(cores)


def test_a_planted_bug_is_caught(monkeypatch):
    plant(
        monkeypatch,
        TableArbiter.elaborate,
        "request.ready & ~request.payload.write",
        "request.ready",
    )
    with pytest.raises(Disproved, match="holds the owners"):
        prove_arbiter(2)
