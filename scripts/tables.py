"""Writes the manual's tables of figures from their record, so that no two pages can disagree.

A page marks each table by ``<!-- table: NAME -->`` and ``<!-- end -->``, and owns its heading. The
rows come from docs/figures.json, but for those of the boards, which the package itself holds.

Given a table's name, this first records the rows that come on stdin, each in place of any with the
same first cell. A line is a row in Markdown, or the JSON of `compare`, `match` or `history`. The
games of several reports are pooled, and their interval then takes no account of pairs.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from bellrook.boards.bitstream import results
from bellrook.boards.bitstream.stamp import is_current
from bellrook.boards.bitstream.variant import Variant
from bellrook.boards.catalog import all_boards
from bellrook.hdl.errors import ChipError
from bellrook.hdl.toolchain.cache import cache_root
from bellrook.host.batch.elo import estimate
from bellrook.host.diagnostics.bench_report import DELIVERED, PEAK, PERFT

ROOT = Path(__file__).parent.parent
RECORD = "docs/figures.json"
FORMAT = 1

SOFTWARE = "software"
"""The part of the recorded speeds that is no board's."""

MARKED = re.compile(r"(<!-- table: (\S+) -->\n.*\n.*\n)(?:\|.*\n)*(?=<!-- end -->)")

WORK = {
    "move finding": "pick_aggressor find_aggressors pick_victim find_victims rank_victims exchange",
    "making and unmaking": "make make_extra unmake unmake_extra null_move",
    "attacks and legality": "find_attacks find_captures decide",
    "waiting for the network": "hold_move evaluate",
    "waiting for the shared table": "probe_shared",
}
"""The controller's states, in groups."""

Json = dict[str, Any]
Cells = Sequence[str]


def read_record(root: Path) -> Json:
    record: Json = json.loads((root / RECORD).read_text())
    if record.get("bellrook_figures") != FORMAT:
        raise ChipError(f"{root / RECORD} is not of format {FORMAT}; restore it from git")
    return record


def _millions(row: Json) -> str:
    return f"{row['positions_per_s'] / 1e6:.{1 if row['positions_per_s'] > 1e6 else 3}f}"


def _speeds(rows: dict[str, Json]) -> Iterator[Cells]:
    for board in (name.removesuffix(PEAK) for name in rows if name.endswith(PEAK)):
        peak, delivered = rows[board + PEAK], rows[board + DELIVERED]["details"]
        gain = delivered.get("time_to_depth_interval")
        yield (
            f"`{board}`" + ", at an earlier clock" * peak["details"]["out_of_date"],
            f"{peak['details']['cycles_per_position']:.1f}",
            _millions(peak),
            f"{delivered['share_of_peak']:.0%}",
            f"{delivered['depth']:.1f}",
            "{:.1f} to {:.1f}".format(*gain) if gain else "",
        )


def _profile(cycles: dict[str, float]) -> Iterator[Cells]:
    groups = {work: sum(cycles.get(at, 0) for at in names.split()) for work, names in WORK.items()}
    total = sum(cycles.values())
    groups |= {"pruning, killers and the rest": total - sum(groups.values()), "in all": total}
    return ((work, f"{each:.2f}") for work, each in groups.items())


def _boards() -> Iterator[Cells]:
    rows = results.board_rows()
    for row, (name, *figures) in zip(rows, results.as_table(rows)[1:], strict=True):
        is_stale = "luts" in row and not is_current(row.get(results.STAMP), Variant(name))
        yield f"`{name}`" + ", earlier" * is_stale, *figures


def _sdram() -> Iterator[Cells]:
    for name in (name for name, board in all_boards().items() if board.sdram):
        design = Variant(name).design
        spare, phase = design.sdram_margins(), design.board.sdram_phase
        yield f"`{name}`", f"{phase}°", f"{spare.write_ns:.1f}", f"{spare.read_ns:.1f}"


def _headlines(speeds: dict[str, Json], matches: list[Cells]) -> Iterator[Cells]:
    for name, what in {
        f"ulx3s-85f{PEAK}": "ULX3S-85F, which plays best, at its peak",
        f"ulx3s-85f,neurons=32{PEAK}": "The same, built for raw speed",
        f"ecpix5-85f-full{PEAK}": "ECPIX-5, built for raw speed",
        "twin": "The ULX3S-85F's search in software (`twin`), on one thread",
    }.items():
        if row := speeds.get(name):
            yield what, f"{_millions(row)} million nodes/s", row["kind"]
    for players, _, score, _ in matches:
        if "10+0.1" in players:
            yield players, score, "projected" if "model:" in players else "measured"


def tables(record: Json) -> dict[str, list[Cells]]:
    parts = record["speed"]
    recorded: dict[str, list[Cells]] = record["tables"]
    speeds = {row["name"]: row for name in sorted(parts) for row in parts[name]["rows"]}
    software = parts.get(SOFTWARE, {"rows": [], "profile": {"cycles_by_state": {}}})
    programs = (row for row in software["rows"] if not row["name"].endswith(PERFT))
    return recorded | {
        "boards": [*_boards()],
        "sdram": [*_sdram()],
        "speeds": [*_speeds(speeds)],
        "software": [(f"`{row['name']}`", _millions(row)) for row in programs],
        "profile": [*_profile(software["profile"]["cycles_by_state"])],
        "headlines": [*_headlines(speeds, recorded["matches"])],
    }


def pages(root: Path, record: Json) -> dict[Path, str]:
    """Each page as it should be."""
    rows = tables(record)

    def filled(marked: re.Match[str]) -> str:
        return marked[1] + "".join(f"| {' | '.join(cells)} |\n" for cells in rows[marked[2]])

    paths = *root.glob("*.md"), *root.glob("docs/*.md")
    return {path: MARKED.sub(filled, path.read_text()) for path in paths}


def publish(root: Path, speed: Json | None = None, **added: list[Cells]) -> Json:
    """Adds parts of the ``speed`` and rows of tables to the record, and rewrites the pages."""
    with FileLock(cache_root() / "figures.lock"):  # Long runs go on side by side.
        record = read_record(root)
        record["speed"] |= speed or {}
        for name, rows in added.items():
            by_label = {cells[0]: cells for cells in (*record["tables"].get(name, []), *rows)}
            record["tables"][name] = [*by_label.values()]
        (root / RECORD).write_text(f"{json.dumps(record, indent=1)}\n")
        for path, text in pages(root, record).items():
            path.write_text(text)
    return record


def _elo(report: Json) -> str:
    if report["elo"] is None:
        return "beyond measure"
    return "{elo:+.0f} ({elo_low:+.0f} to {elo_high:+.0f})".format_map(report)


def _games(label: str, reports: list[Json]) -> Cells:
    counts = [sum(at[key] for at in reports) for key in ("wins", "draws", "losses")]
    points = [1.0] * counts[0] + [0.5] * counts[1] + [0.0] * counts[2]
    elo = estimate([[each] for each in points]).figures() if reports[1:] else reports[0]
    return label, ", ".join(map(str, counts)), f"{sum(points) / len(points):.1%}", _elo(elo)


def rows_of(line: str, label: str, earlier_games: list[Json]) -> Iterator[Cells]:
    if not line.startswith("{"):
        yield line.strip("| \n").split(" | ")
    elif "study" in (report := json.loads(line)):
        worths = sorted(report["study"].items(), key=lambda item: -item[1]["elo"])
        yield from ((f"`{name}`", _elo(worth)) for name, worth in worths)
    elif "machines" in report:
        for at in report["machines"]:
            rating = "{elo:.0f} ({low:.0f} to {high:.0f})".format_map(at["played"])
            yield f"`{at['name']}`", str(at["year"]), rating, str(at["rating"] or "")
    else:
        earlier_games.append(report)
        yield _games(label, earlier_games)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?")
    parser.add_argument("label", nargs="?", default="", help="the first cell of a row of games")
    options = parser.parse_args()
    publish(ROOT)
    games: list[Json] = []
    for line in sys.stdin if options.table else ():
        rows = [*rows_of(line, options.label, games)]
        print(*(" | ".join(cells) for cells in rows), sep="\n", flush=True)
        publish(ROOT, None, **{options.table: rows})


if __name__ == "__main__":
    main()
