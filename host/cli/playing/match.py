"""``bellrook match``"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import chess
import typer
from typer import Option

from bellrook.boards.catalog import find_preset
from bellrook.hdl.errors import ChipError
from bellrook.host.batch.elo import SPRT_BOUND, Sprt, estimate
from bellrook.host.batch.executor import Place
from bellrook.host.batch.match import Pairing, Standings, own_program, paired, play_match
from bellrook.host.batch.openings import chess960_starts, different_starts, shuffled
from bellrook.host.batch.players import command_line
from bellrook.host.batch.recipe import Recipe
from bellrook.host.batch.referee import Game, Rules, TimeControl
from bellrook.host.batch.table import Seating, play_at_tables
from bellrook.host.cli import options
from bellrook.host.cli.console import INTERRUPTED, note, print_json, say, spinner
from bellrook.host.formats.files import Outputs, command_files
from bellrook.host.formats.games import PgnFile
from bellrook.host.formats.text import quoted
from bellrook.host.formats.weight_files import find_weights
from bellrook.host.uci.client import Program

log = logging.getLogger("bellrook")


def _settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ChipError(f"the option {quoted(assignment)} has no value; write NAME=VALUE")
        settings[name.strip()] = value.strip()
    return settings


def _sprt(text: str) -> Sprt:
    elo = r"\s*([-+]?[0-9]{1,3}(?:\.[0-9]+)?)\s*"
    found = re.fullmatch(f"{elo},{elo}", text)
    if not found or float(found[1]) >= float(found[2]):
        raise ChipError(f"bad --sprt {quoted(text)}; give a lower and a higher Elo, as in 0,10")
    return Sprt(float(found[1]), float(found[2]))


def _starts(
    openings: Path | None, chess960: bool, encoding: str | None, games: int, seed: int
) -> Iterator[chess.Board]:
    if not openings and not chess960:
        return different_starts(seed)
    book = options.book_from(openings, chess960, encoding) if openings else chess960_starts()
    if games > 2 * len(book):
        log.warning(
            f"{games} games need {(games + 1) // 2} openings, not {len(book)}; games may repeat, "
            "which makes the interval too narrow (see --openings)"
        )
    return shuffled(book, seed)


def _summary(standings: Standings, sprt: Sprt | None) -> str:
    wins, draws, losses = standings.wins_draws_losses()
    pairs = standings.pairs()
    line = f"+{wins} ={draws} -{losses}  {standings.score() or 0:.1%}  {estimate(pairs)}"
    return f"{line}  LLR {sprt.llr(pairs):+.2f} of {SPRT_BOUND:.2f}" if sprt else line


def _print_report(standings: Standings, sprt: Sprt | None, projected: bool) -> None:
    say(f"games: {len(standings.points)}  {_summary(standings, sprt)}")
    if projected:
        say("projected: Bellrook played on a model of the board, and its clock was virtual")
    if sprt:
        say(sprt.verdict(standings.pairs()))
    say(f"forfeits: {len(standings.forfeits)}")
    for forfeit in standings.forfeits:
        say("  game {game}, by {side}, {reason}: {detail}".format_map(forfeit))


def _print_json_report(
    standings: Standings, sprt: Sprt | None, interrupted: bool, projected: bool
) -> None:
    wins, draws, losses = standings.wins_draws_losses()
    pairs = standings.pairs()
    print_json(
        games=len(standings.points),
        wins=wins,
        draws=draws,
        losses=losses,
        score=standings.score(),
        forfeits=len(standings.forfeits),
        forfeited=standings.forfeits,
        **estimate(pairs).figures(),
        sprt=sprt and sprt.figures(pairs),
        interrupted=interrupted,
        projected=projected,
    )


def command(
    opponent: Annotated[str, Option(metavar="CMD", help="A UCI engine, with any arguments.")],
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A UCI option of the opponent's.")
    ] = None,
    own_option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A UCI option of Bellrook's.")
    ] = None,
    games: Annotated[int, Option(min=1, help="Two for each opening.")] = 2,
    tc: Annotated[str, Option(help="[MOVES/]SECONDS[+INCREMENT] for each side.")] = "10+0.1",
    openings: options.OpeningsOption = None,
    encoding: options.EncodingOption = None,
    chess960: options.Chess960Option = False,
    seed: Annotated[int, Option(help="Decides the openings and their order.")] = 0,
    pgn: options.PgnOption = None,
    force: options.ForceOption = False,
    sprt: Annotated[
        str | None, Option(metavar="ELO0,ELO1", help="Stop once either difference is accepted.")
    ] = None,
    concurrency: Annotated[int, Option(min=1, max=256, help="Games at a time.")] = 1,
    time_margin: Annotated[
        int, Option(min=0, max=60_000, metavar="MS", help="How far a clock may be overstepped.")
    ] = 0,
    resign_score: Annotated[
        int | None, Option(min=1, metavar="CP", help="Adjudicate a win at this lead.")
    ] = None,
    draw_score: Annotated[
        int | None, Option(min=0, metavar="CP", help="Adjudicate a draw within this score.")
    ] = None,
    max_moves: Annotated[
        int | None, Option(min=1, help="Adjudicate a draw after so many moves.")
    ] = None,
    weights: options.WeightsOption = "default",
    evaluator: options.EvaluatorOption = None,
    neurons: options.NeuronsOption = None,
    device: options.PlayerDeviceOption = None,
    preset: options.PresetOption = None,
    machine: options.MachineOption = None,
    driver: options.DriverOption = None,
    workers: options.WorkersOption = None,
    cluster: options.ClusterOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Play a match against a UCI engine. Ctrl-C reports on the games that are finished."""
    find_preset(preset, evaluator, neurons)
    find_weights(weights)
    options.manner(machine, driver, weights)
    place = Place(workers, cluster)
    if concurrency > 1 and not place.is_here:
        raise ChipError("each worker plays one game at a time; leave --concurrency out")
    manner = {name: value for name, value in (("Machine", machine), ("Driver", driver)) if value}
    recipe = Recipe(
        device or (),
        preset,
        evaluator=evaluator,
        neurons=neurons,
        default_device=options.PLAYER_DEVICE,
    )
    own_options = manner | _settings(own_option)
    ours = own_program(recipe.names(), preset, weights, own_options, note, evaluator, neurons)
    theirs = Program(command_line("--opponent", opponent), _settings(option))
    ours, theirs = (replace(program, chess960=chess960) for program in (ours, theirs))
    rules = Rules(TimeControl.read(tc), time_margin / 1000, resign_score, draw_score, max_moves)
    test = None if sprt is None else _sprt(sprt)
    named = [*ours.options.values(), *theirs.options.values(), *command_files(opponent)]
    outputs = Outputs(force, [openings, weights, *named, *options.board_files(preset, device)])
    record = PgnFile(outputs.appended(pgn)) if pgn else None
    starts = _starts(openings, chess960, encoding, games, seed)
    options.announce_player_device(device, cluster)
    standings = Standings()

    def on_game(pairing: Pairing, game: Game) -> bool:
        standings.add(pairing, game)
        if record:
            event = "Bellrook match" + " (projected)" * ours.self_timed
            record.add(game.pgn(Event=event, Round=str(pairing.number)))
        note(f"game {pairing.number} of {games}: {game.white} - {game.black} {game.ending}")
        note(f"  {_summary(standings, test)}")
        return bool(test and test.accepted(standings.pairs()))

    def report(interrupted: bool) -> None:
        if as_json:
            _print_json_report(standings, test, interrupted, ours.self_timed)
        else:
            _print_report(standings, test, ours.self_timed)

    pairings = paired(starts, games)
    try:
        if place.is_here:
            with spinner(log_stages=False) as show:
                show("playing")
                tables = min(concurrency, games)
                interrupted = play_match(ours, theirs, pairings, rules, on_game, tables)
        else:
            seating = Seating(recipe, weights, ours.options, theirs, rules)
            with options.executor_at(place, seating) as executor, spinner(log_stages=False) as show:
                show("playing")
                interrupted = play_at_tables(executor, pairings, on_game)
    except ChipError:
        if standings.points:
            report(interrupted=True)
        raise
    report(interrupted)
    if interrupted:
        raise typer.Exit(INTERRUPTED)
