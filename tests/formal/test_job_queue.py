"""The link's queue runs each job that it accepts once, from the bytes that came, and answers it.

The ``facts`` are true at power-up, and if they are true in one cycle they are in the next, whatever
comes down the wire. So they always are, and so are the ``promises`` that follow from them.
"""

from dataclasses import replace
from itertools import combinations

import pytest

from bellrook.hdl.link.dispatcher import Dispatcher
from bellrook.hdl.link.job_queue import JobQueue
from bellrook.hdl.link.link import Link
from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.protocol.layouts import SLOT_BYTES, Kind
from circuit import Circuit, plant
from logic import Disproved, Word, at_most_one, choose, every, possible, prove, some


class State:
    """One cycle, and where the job of the watched ``slot``, which may be any, has got to."""

    def __init__(self, now, slot):
        self.now, self.slot, self.working = now, slot, now.word("dispatcher.working")
        self.slots, self.cores = len(now["queue.busy"]), range(len(self.working))
        self.jobs = [now[f"dispatcher.slot_of_core{core}"] for core in self.cores]
        self.running = some(self.working[core] & (self.jobs[core] == slot) for core in self.cores)
        self.waiting, self.busy, self.due, self.used, self.answered = (
            slot.pick(now[f"queue.{name}"])
            for name in ("waiting", "busy", "due", "used", "answered")
        )
        self.ending = slot.pick(now["dispatcher.finished"])
        self.id = Word([*slot, *slot.pick(now.rows("queue.tags", self.slots))])
        self.addressed = now["queue.id"][: len(slot)] == slot

    def byte(self, offset):
        return Word([*offset, *self.slot]).pick(
            self.now.rows("queue.jobs", self.slots * SLOT_BYTES)
        )

    def facts(self):
        now, working = self.now, self.working
        length, arrives = now["deframer.length"], now["deframer.byte__valid"]
        offset, good, ended = (
            now["deframer.byte__payload.offset"],
            now["queue.good"],
            now["deframer.ended"],
        )
        settled = ended | good | ~(length < 2) & ~(arrives & (offset == 1))
        stages = self.waiting, self.running, self.ending
        together = now["dispatcher.in_step"] & some(working)
        pairs = list(combinations(self.cores, 2))
        alike = every(working) & every(self.jobs[one] == self.jobs[other] for one, other in pairs)
        apart = ~some(working[a] & working[b] & (self.jobs[a] == self.jobs[b]) for a, b in pairs)
        feeding, slot, at = (
            now["dispatcher.feed_state"],
            now["dispatcher.slot"],
            now["dispatcher.offset"],
        )
        fed = every(
            now.word("dispatcher.fed")[core].implies(self.jobs[core] == slot) for core in self.cores
        )
        read = ((slot == self.slot) & ~now["queue.stale"]).implies(
            now["queue.data"] == self.byte(at)
        )
        dispatched = {
            "a busy slot's job is in one stage": at_most_one(stages) & (self.busy == some(stages)),
            "no two cores have one job, unless all have": choose(together, alike, apart),
            "a core is fed its own job's bytes": feeding.implies(fed & read),
            "feeding starts at the kind": feeding | (at == 1) | (now["queue.waiting"] == 0),
            "results come from a core": some(
                now["dispatcher.source"] == core for core in self.cores
            ),
        }
        return {
            "bytes are counted": (length < SLOT_BYTES + 1)
            & arrives.implies(Word([*offset, *Word.of(0, 1)]) + 1 == length),
            "a frame is judged before the next is under way": ended.implies((length == 0) & ~good)
            & good.implies(length < 2),
            "a slot found free is so": (settled & now["queue.free"] & self.addressed).implies(
                ~self.busy
            ),
            "a restart finds the queue empty": now["restart"].implies(
                ~good & (now["queue.waiting"] == 0) & ~self.busy
            ),
            **{name: now["restart"] | fact for name, fact in dispatched.items()},
        }

    def promises(self, then):
        now, offset = self.now, Word.unknown(len(self.now["dispatcher.offset"]))
        job = now["queue.good"] & now["queue.greeted"] & self.addressed
        job &= (now["queue.kind"] != Kind.HELLO.value) & (now["queue.kind"] != Kind.CANCEL.value)
        new = job & now["queue.free"] & ~(self.used & (self.id == now["queue.id"]))
        taken = some(
            now[f"cores__{core}__result__valid"]
            & now[f"cores__{core}__result__ready"]
            & (at == self.slot)
            for core, at in enumerate(self.jobs)
        )
        value, place = now["deframer.byte__payload.value"], now["deframer.byte__payload.offset"]
        filed = now["deframer.byte__valid"] & self.addressed & (place == offset) & (place != 0)
        filed &= then.now["queue.free"]
        return {
            "a new job waits, and no other": then.waiting == (new | self.waiting & ~then.running),
            "its id is remembered": choose(new, then.id == now["queue.id"], then.id == self.id)
            & (then.used == (self.used | new)),
            "only a waiting job starts": then.running.implies(self.waiting | self.running),
            "it runs until its result is taken": self.running.implies(then.running != taken),
            "it ends just then": then.ending == taken,
            "a reply is due for each result and repeat": then.due
            == (self.due & ~self.answered | self.ending | job & ~new),
            "a reply that was due is begun": self.answered.implies(
                then.now["responder.reply_id"] == self.id
            ),
            "a busy slot's bytes stay": self.busy.implies(then.byte(offset) == self.byte(offset)),
            "a free slot's are filed": then.byte(offset) == choose(filed, value, self.byte(offset)),
        }


def prove_queue(cores, slots):
    circuit = Circuit(Link(replace(DEFAULT, cores=cores, slots=slots)))
    watched, now = Word.unknown(slots.bit_length() - 1), circuit.any_cycle({"reset": 0})
    prove([], State(circuit.power_up(), watched).facts())

    state, then = State(now, watched), State(now.then(), watched)
    known = [
        *state.facts().values(),
        *State(now, now["dispatcher.slot"]).facts().values(),
        every(
            now[f"cores__{core}__result__valid"].implies(state.working[core])
            for core in state.cores
        ),
    ]
    known = [*prove(known, then.facts()), ~now["queue.hello"], ~now["restart"]]
    for stage in "waiting", "running", "ending", "due":
        assert possible(*known, ~getattr(state, stage), getattr(then, stage))
    prove(known, state.promises(then))


@pytest.mark.parametrize(("cores", "slots"), [(2, 4), pytest.param(5, 16, marks=pytest.mark.long)])
def test_no_job_is_lost_or_run_twice(cores, slots):
    prove_queue(cores, slots)


@pytest.mark.long
@pytest.mark.parametrize(
    ("method", "sound", "faulty", "claim"),
    [
        (JobQueue.elaborate, "is_job & ~known & free", "is_job & free", "and no other"),
        (Dispatcher._feed, "~working.any(), ~working.all()", "~working.any(), 1", "one stage"),
    ],
    ids=["a repeat is run", "a job starts with no core free"],
)
def test_a_planted_bug_is_caught(monkeypatch, method, sound, faulty, claim):
    plant(monkeypatch, method, sound, faulty)
    with pytest.raises(Disproved, match=claim):
        prove_queue(2, 4)
