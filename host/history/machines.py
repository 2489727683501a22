"""The machines, from Shannon's paper to Deep Blue. See docs/history.md"""

from dataclasses import replace

from bellrook.hdl.errors import ChipError
from bellrook.hdl.rules.encoding import PIECES
from bellrook.hdl.spec.techniques import Technique
from bellrook.hdl.weights.sets import CLASSIC_WEIGHTS, NAMED_WEIGHTS
from bellrook.hdl.weights.weights import Weights
from bellrook.host.formats.text import quoted

from .machine import ALL, Machine, Plan
from .plausibility import (
    VALUE,
    by_goals,
    by_position_play,
    by_promise,
    by_questions,
    by_victim,
    considerable,
)

MATERIAL = NAMED_WEIGHTS["material"]

PAWN_STRUCTURE = "doubled", "isolated", "backward", "passed", "passed_advance"
FILES, KING_SAFETY = ("open_file", "half_open_file"), ("king_shelter", "king_attack")

HASHING = Technique.TABLE | Technique.TABLE_CUTS | Technique.CHECK_EXTENSION
ORDERED_HASHING = HASHING | Technique.KILLERS | Technique.QUIET_ORDER | Technique.PVS


def _material_and(**centipawns: int) -> Weights:
    return replace(MATERIAL, terms={term: (each, each) for term, each in centipawns.items()})


def _tuned(*terms: str) -> Weights:
    """Bellrook's own piece-square tables and weights, for the terms that the machine knew."""
    return CLASSIC_WEIGHTS.limited_to(terms)


_MACHINES = (
    Machine(
        "turochamp",
        1948,
        "Turing and Champernowne's paper machine",
        'Turing, "Chess", in Faster than Thought, 1953',
        modelled="two plies, then considerable moves; his piece values; ties go by position play",
        not_modelled="material as a ratio; the point for a threat of mate",
        weights=Weights({at: (round(100 * VALUE[at.value]),) * 2 for at in PIECES[:-1]}),
        plan=Plan((ALL, ALL), by_victim, at_root=by_position_play, beyond=considerable),
    ),
    Machine(
        "shannon-a",
        1950,
        "Shannon's type A",
        'Shannon, "Programming a Computer for Playing Chess", 1950',
        modelled="every move for four plies, with no quiescence; his evaluation",
        not_modelled="plain minimax, as alpha-beta finds as good a move; mobility in moves",
        weights=NAMED_WEIGHTS["shannon"],
        plan=Plan((ALL,) * 4, by_victim),
    ),
    Machine(
        "maniac",
        1956,
        "The Los Alamos program, on MANIAC I",
        'Kister, Stein, Ulam, Walden and Wells, "Experiments in Chess", 1957',
        modelled="every move for four plies; material and mobility alone",
        not_modelled="its 6x6 board, which had no bishops, castling or double steps",
        weights=_material_and(mobility=12),
        plan=Plan((ALL,) * 4, by_victim),
    ),
    Machine(
        "bernstein",
        1957,
        "Bernstein's program for the IBM 704",
        'Bernstein, Roberts, Arbuckle and Belsky, "A Chess Playing Program for the IBM 704", 1958',
        modelled="seven plausible moves for four plies, chosen by his questions; his four criteria",
        not_modelled="his weights; exchanges of more than two captures",
        weights=_material_and(mobility=3, control=3, king_shelter=10),
        plan=Plan((7,) * 4, by_questions),
    ),
    Machine(
        "nss",
        1958,
        "Newell, Shaw and Simon's program",
        'Newell, Shaw and Simon, "Chess-Playing Programs and the Problem of Complexity", 1958',
        modelled="only moves that serve material, the centre or development; then captures",
        not_modelled="a score for each goal; taking the first move that is good enough",
        weights=_material_and(control=8),
        plan=Plan((ALL, ALL), by_goals, chip_plies=0),
    ),
    Machine(
        "kotok-mccarthy",
        1962,
        "Kotok and McCarthy's program",
        'Kotok, "A Chess Playing Program for the IBM 7090 Computer", 1962',
        modelled="widths that narrow from four to one over eight plies; centre and pawn structure",
        not_modelled="its own rules of plausibility, and its weights",
        weights=_material_and(control=8, doubled=-15, isolated=-15),
        plan=Plan((4, 3, 2, 2, 1, 1, 1, 1), by_promise, chip_plies=0),
    ),
    Machine(
        "mac-hack",
        1967,
        "Greenblatt's Mac Hack VI",
        'Greenblatt, Eastlake and Crocker, "The Greenblatt Chess Program", 1967',
        modelled="its tournament widths, and then captures; pawns, king safety and the centre",
        not_modelled="its fifty rules of plausibility; its hash table, book and bonus for trading",
        weights=_material_and(control=4, doubled=-15, isolated=-15, passed=20, king_shelter=10),
        rating=1529,
        plan=Plan((15, 15, 9, 9, 7), by_promise, chip_plies=0),
    ),
    Machine(
        "tech",
        1971,
        "Gillogly's Technology Chess Program",
        'Gillogly, "The Technology Chess Program", 1972',
        modelled="every move for six plies, by material alone; ties go by a look at the first move",
        not_modelled="its own positional rules; thinking in the opponent's time",
        weights=MATERIAL,
        plan=Plan((ALL,), by_promise, chip_plies=5),
        techniques=Technique.KILLERS,
    ),
    Machine(
        "kaissa",
        1974,
        "Kaissa",
        'Adelson-Velsky, Arlazarov and Donskoy, "Some Methods of Controlling the Tree Search"'
        ", 1975",
        modelled="the null move, a window at the root, and a table of best moves",
        not_modelled="its method of analogies; its null move found threats, and this one prunes",
        weights=_tuned("doubled", "isolated", "passed", "control"),
        positions_per_s=200,
        techniques=Technique.NULL_MOVE | Technique.KILLERS | Technique.CHECK_EXTENSION,
        aspiration=True,
    ),
    Machine(
        "chess-4",
        1978,
        "Slate and Atkin's Chess 4",
        'Slate and Atkin, "Chess 4.5: The Northwestern University Chess Program", 1977',
        modelled="iterative deepening at full width, with a hash table and killers",
        not_modelled="its weights, its book, and its rules for mating",
        weights=_tuned(*PAWN_STRUCTURE, "mobility", "king_shelter"),
        rating=2030,
        positions_per_s=5_000,
        techniques=HASHING | Technique.KILLERS,
        aspiration=True,
    ),
    Machine(
        "belle",
        1980,
        "Condon and Thompson's Belle",
        'Condon and Thompson, "Belle Chess Hardware", 1982',
        modelled="a fast and a slow evaluator; a hash table; richest victim first; null windows",
        not_modelled="its weights and its book",
        weights=_tuned(*PAWN_STRUCTURE, "mobility", "control", "king_shelter"),
        rating=2250,
        positions_per_s=160_000,
        techniques=HASHING | Technique.PVS,
        lazy=True,
    ),
    Machine(
        "cray-blitz",
        1983,
        "Hyatt, Gower and Nelson's Cray Blitz",
        'Hyatt, Gower and Nelson, "Cray Blitz", 1985',
        modelled="a hash table and killers; futile captures left out of quiescence",
        not_modelled="checks in quiescence; its tables for pawns and kings; its parallel search",
        weights=_tuned(*PAWN_STRUCTURE, *FILES, *KING_SAFETY, "mobility"),
        rating=2258,
        positions_per_s=50_000,
        techniques=ORDERED_HASHING | Technique.LOSING_CAPTURES,
        aspiration=True,
        lazy=True,
    ),
    Machine(
        "hitech",
        1986,
        "Berliner and Ebeling's HiTech",
        "Ebeling, All the Right Moves, 1986",
        modelled="moves ordered by the safety of their squares; a whole evaluation at every leaf",
        not_modelled="the patterns that were loaded for each search; for B*, see --driver bstar",
        weights=_tuned(*PAWN_STRUCTURE, *FILES, *KING_SAFETY, "mobility", "control"),
        rating=2407,
        positions_per_s=175_000,
        techniques=HASHING | Technique.QUIET_ORDER,
        aspiration=True,
    ),
    Machine(
        "deep-thought",
        1989,
        "Deep Thought",
        'Anantharaman, Campbell and Hsu, "Singular Extensions", 1990',
        modelled="singular extensions; pawn structure and open files in hardware",
        not_modelled="singular moves off the main line, or within the chip's plies",
        weights=_tuned(*PAWN_STRUCTURE, *FILES, "king_shelter"),
        rating=2551,
        positions_per_s=700_000,
        techniques=ORDERED_HASHING,
        aspiration=True,
        singular_extension=True,
        lazy=True,
    ),
    Machine(
        "deep-blue",
        1997,
        "IBM's Deep Blue",
        'Campbell, Hoane and Hsu, "Deep Blue", 2002',
        modelled="a host above chips; singular extensions, futility, and no null move",
        not_modelled="its 8,000 features, its other extensions, its book and its endgame tables",
        weights=CLASSIC_WEIGHTS,
        rating=2850,
        positions_per_s=200_000_000,
        techniques=ORDERED_HASHING | Technique.FUTILITY | Technique.INSUFFICIENT_MATERIAL,
        aspiration=True,
        singular_extension=True,
        lazy=True,
    ),
)

MACHINES = {machine.name: machine for machine in _MACHINES}
"""By year."""


def find_machine(name: str) -> Machine:
    if name not in MACHINES:
        raise ChipError(f"there is no machine {quoted(name)}; choose from {', '.join(MACHINES)}")
    return MACHINES[name]
