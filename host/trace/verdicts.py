"""What the search has learnt of a move as it takes it back, and of a position as it leaves."""

from bellrook.host.control.results import Score

from .replay import Cycle, Ending, Ply
from .wording import capital, is_mate, move_name, side_name

REASONS = {
    Ending.CHECKMATE: "{side} has no legal move, and is in check",
    Ending.STALEMATE: "{side} has no legal move, and is not in check",
    Ending.REPETITION: "The position has stood before",
    Ending.FIFTY_MOVES: "Fifty moves have passed with no capture or pawn move",
    Ending.MATERIAL: "Neither side has the pieces to mate",
}


def why_it_ends(ply: Ply) -> str:
    assert ply.ending
    return f"{REASONS[ply.ending].format(side=side_name(ply.board.turn))}: {ply.ending.value}."


def what_is_left(cycle: Cycle, ply: Ply) -> str:
    """For a cycle that may have used up the moves of ``ply``."""
    if ply.ending:
        return why_it_ends(ply)
    if not cycle.leaves:
        return ""
    moves = "move" if ply.signals["depth"] or ply.signals["in_check"] else "capture"
    return f"{side_name(ply.board.turn)} has no other {moves} to try."


def _is_exact(cycle: Cycle) -> bool:
    """A score outside the window is only a bound, unless the rules give it."""
    return bool(cycle.here.ending) or (cycle.beats_alpha and not cycle.cutoff)


def _is_estimate(cycle: Cycle) -> bool:
    """A mate that the search has forced is certain, whatever else was left out."""
    value = -cycle.now["best"]
    is_forced = _is_exact(cycle) or cycle.beats_alpha == (value > 0)
    return cycle.took_short_cut and not (is_forced and is_mate(value))


def _result(cycle: Cycle) -> str:
    words, value = cycle.words_for(cycle.parent), -cycle.now["best"]
    if cycle.here.ending:
        return f", which is {cycle.here.ending.value}. That scores {words.score(value)}."
    if _is_exact(cycle):
        return f", {words.scoring(value, estimate=_is_estimate(cycle))}."
    shallow = cycle.now["depth"] < cycle.parent.signals["depth"] - 1
    search = "A shallower search" if shallow else "Its search"
    kind = "an estimate" if _is_estimate(cycle) else "a bound"
    return f". {search} gave only {kind}, {words.bound(value, upper=not cycle.beats_alpha)}."


def _consequence(cycle: Cycle) -> str:
    parent, words = cycle.parent, cycle.words_for(cycle.parent)
    is_ = "seems" if _is_estimate(cycle) else "is"
    if cycle.cutoff:
        return f"That reaches {words.ceiling}, so no other move is needed here: a cutoff."
    if cycle.beats_alpha:
        where = "" if len(cycle.plies) == 2 else " here"
        verdict = f"It becomes the best move so far{where}, and sets {words.floor}."
    elif parent.best:
        whom = "It" if words.sign > 0 else f"For {side_name(words.mover)} it"
        best = move_name(parent.board, parent.best)
        verdict = f"{whom} {is_} no better than the best so far, {best}."
    else:
        verdict = f"That does not get {words.past_floor}, so the move {is_} of no use."
    return f"{verdict} {what_is_left(cycle, parent)}"


def taking_back(cycle: Cycle) -> str:
    """The sentence for ``unmake``."""
    parent, words = cycle.parent, cycle.words_for(cycle.parent)
    side, move = side_name(parent.board.turn), parent.tried[-1]
    name = move_name(parent.board, move)
    if not cycle.now["legal"]:
        return f"{capital(name)} was illegal, and is taken back. {what_is_left(cycle, parent)}"
    if not move and cycle.cutoff:
        return (
            f"Even after the null move {side} reaches {words.ceiling}. A real move is taken to be "
            "as good, so none is tried: a cutoff."
        )
    if not move and -cycle.now["best"] >= cycle.then["beta"]:
        return f"The null move reached {words.ceiling}. Real moves must confirm that, less deeply."
    if not move:
        return f"The null move did not reach {words.ceiling}, so {side} must try real moves."
    if parent.ending:
        return f"{side} takes back {name}. It was legal, so this is no mate. {why_it_ends(parent)}"
    return f"{side} takes back {name}{_result(cycle)} {_consequence(cycle)}"


def in_brief(cycle: Cycle) -> str:
    """In ``unmake``: the same for the list of the root's moves, where a bound is an upper one."""
    value = -cycle.now["best"]
    if not cycle.now["legal"]:
        return "illegal"
    if cycle.parent.ending:
        return "legal"
    mate = Score.from_chip(value).mate
    if mate is None:
        verdict = ("" if _is_exact(cycle) else "\u2264 ") + cycle.words_for(cycle.parent).figure(
            value
        )
    else:
        verdict = str(Score(mate=mate)) if _is_exact(cycle) else "no better"
    return f"est. {verdict}" if _is_estimate(cycle) else verdict
