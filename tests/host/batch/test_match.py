"""Matches: the referee between mock engines, and the command with the real engine."""

import asyncio
import io
import itertools
import json
import os
import shlex
import signal
import sys
import time
from dataclasses import replace

import chess
import chess.pgn
import pytest

import mock_engine
from bellrook.host import ChipError
from bellrook.host.batch.match import Pairing, Standings, paired, play_match
from bellrook.host.batch.openings import read_openings, shuffled
from bellrook.host.batch.players import UciPlayer
from bellrook.host.batch.referee import Rules, TimeControl
from bellrook.host.formats.files import Output
from bellrook.host.formats.games import PgnFile, ending_by_rule
from bellrook.host.uci import client
from bellrook.host.uci.client import Program
from commands import bellrook, script, started

MOCK = [sys.executable, mock_engine.__file__]
SLOW = TimeControl(600)
UNHURRIED = "--tc", 0.1, "--time-margin", 60_000
SHUFFLE = "g1f3 f3g1 g8f6 f6g8"
OPENINGS = [f"4k3/pppp4/8/8/8/8/PPPP4/{rank} w - - 0 1" for rank in ("4K3", "5K2", "6K1", "7K")]


def mock(*arguments, **options):
    return Program([*MOCK, *map(str, arguments)], options)


@pytest.fixture
def timed(tmp_path):
    """Makes mocks whose moves are timed by the clock that they themselves move on."""
    clock = tmp_path / "clock"
    clock.touch()

    def timed_mock(*arguments, **options):
        program = mock(*arguments, Clock=str(clock), **options)
        return replace(program, now_s=lambda: clock.stat().st_size / 1000)

    return timed_mock


def games_of(ours, theirs, rules, *starts):
    """Our side has White."""
    starts = starts or [chess.STARTING_FEN]
    pairings = [Pairing(1, chess.Board(fen), chess.WHITE) for fen in starts]
    games = []
    play_match(ours, theirs, pairings, rules, lambda _, game: games.append(game))
    return games


def read_games(path):
    stream = io.StringIO(path.read_text())
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert [game.errors for game in games if game.errors] == []
    return games


def match(*arguments, opponent=MOCK):
    return "match", "--device", "twin", "--opponent", shlex.join(map(str, opponent)), *arguments


def test_games_end_by_the_rules():
    ours, theirs = mock(Moves=f"a1a8 f6f7 {SHUFFLE}"), mock(Moves=SHUFFLE)
    endings = {
        "6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80": ("1-0 (checkmate)", 1),
        "7k/8/5QK1/8/8/8/8/8 w - - 0 1": ("1/2-1/2 (stalemate)", 1),
        "7k/8/8/8/8/8/1q6/K7 w - - 0 1": ("1/2-1/2 (insufficient material)", 1),
        "7k/7r/8/8/8/8/8/K7 w - - 97 80": ("1/2-1/2 (fifty-move rule)", 3),
        chess.STARTING_FEN: ("1/2-1/2 (threefold repetition)", 8),
    }
    games = games_of(ours, theirs, Rules(SLOW), *endings)
    assert [(str(game.ending), len(game.replies)) for game in games] == list(endings.values())


@pytest.mark.parametrize(
    ("fault", "reason", "termination", "detail"),
    [
        ("crash", "crash", "abandoned", "out of cheese"),
        ("hang", "hang", "abandoned", "no move"),
        ("slow", "time", "time forfeit", "took 700.000 s with 600.000 s left"),
        ("say e7e4", "illegal move", "rules infraction", "e7e4"),
        ("say 0000", "illegal move", "rules infraction", "0000"),
        ("say (none)", "illegal move", "rules infraction", "(none)"),
    ],
)
def test_a_fault_forfeits_and_the_next_game_is_played(
    timed, monkeypatch, fault, reason, termination, detail
):
    monkeypatch.setattr(client, "QUIT_S", 0.3)
    monkeypatch.setattr(client, "HANG_S", 0)
    rules = Rules(TimeControl(0.1) if fault == "hang" else SLOW)
    black_first = "4k3/4p3/8/8/8/8/4P3/4K3 b - - 0 1"
    games = games_of(timed(), timed(Fault=fault), rules, black_first, black_first)
    standings = Standings()
    for number, (game, color) in enumerate(zip(games, chess.COLORS, strict=True), start=1):
        standings.add(Pairing(number, chess.Board(), color), game)
        assert detail in game.forfeit.detail
        assert (game.ending.result, game.ending.termination) == ("1-0", termination)
    assert standings.wins_draws_losses() == [1, 0, 1]
    sides = [(forfeit["side"], forfeit["reason"]) for forfeit in standings.forfeits]
    assert sides == [("opponent", reason), ("bellrook", reason)]


def test_an_engine_in_virtual_time_is_charged_what_it_says_and_its_opponent_what_it_takes(timed):
    ours, theirs = replace(timed(Fault="slow"), self_timed=True), timed(Fault="slow")
    [game] = games_of(ours, theirs, Rules(SLOW))
    assert ([reply.seconds for reply in game.replies], game.forfeit.reason) == ([0.251], "time")


def test_a_bare_king_does_not_win_on_time(timed):
    [game] = games_of(timed(Fault="slow"), timed(), Rules(SLOW), "7k/8/8/8/8/8/8/KR6 w")
    assert (game.ending.result, game.forfeit.reason) == ("1/2-1/2", "time")


def test_clocks_count_only_thought_and_gain_increments_and_periods(timed, tmp_path):
    log = tmp_path / "log"
    rules = Rules(TimeControl.read("2/1:40+10"), max_moves=3)
    [game] = games_of(timed(log), timed(), rules)
    assert [line for line in log.read_text().splitlines() if line.startswith("go")] == [
        "go wtime 100000 btime 100000 winc 10000 binc 10000 movestogo 2",
        "go wtime 109750 btime 109750 winc 10000 binc 10000 movestogo 1",
        "go wtime 219500 btime 219500 winc 10000 binc 10000 movestogo 2",
    ]
    assert game.pgn().count("+0.00/1 0.250s") == 6
    assert str(game.ending) == "1/2-1/2 (adjudicated by length)"


def test_adjudication_needs_both_engines_to_agree():
    late = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 40"
    pawns = " ".join(f"{file}2{file}3 {file}7{file}6" for file in "abcdefgh")

    def ending(white_cp, black_cp, fen):
        sides = (mock(Score=str(score), Moves=pawns) for score in (white_cp, black_cp))
        [game] = games_of(*sides, Rules(SLOW, resign_cp=500, draw_cp=10, max_moves=9), fen)
        return game.ending.result, len(game.replies)

    assert ending(-500, 600, late) == ("0-1", 8)
    assert ending(500, -500, late) == ("1-0", 8)
    assert ending(500, -499, late) == ending(500, 500, late) == ("1/2-1/2", 18)
    assert ending(600, 0, late) == ("1/2-1/2", 18)
    assert ending(10, -5, late) == ("1/2-1/2", 16)
    assert ending(10, -5, chess.STARTING_FEN) == ("1/2-1/2", 18)


def test_a_match_pairs_its_openings_and_adds_to_the_pgn(tmp_path):
    openings, pgn, log = tmp_path / "openings.epd", tmp_path / "games.pgn", tmp_path / "log"
    openings.write_text("\n".join(OPENINGS))
    pgn.write_text(old := '[Event "Earlier"]\n\n1. e4 *')
    arguments = "--games", 5, "--tc", "0.5+0.01", "--time-margin", 30_000, "--max-moves", 2
    files = "--openings", openings, "--pgn", pgn
    run = bellrook(*match(*arguments, *files, "--concurrency", 2, "--json", opponent=[*MOCK, log]))
    assert [run.json[key] for key in ("wins", "draws", "losses", "forfeits")] == [0, 5, 0, 0]
    assert run.json["elo_low"] < run.json["elo"] == 0 < run.json["elo_error"]
    assert "game 5 of 5" in run.err
    assert "\x1b" not in run.err + pgn.read_text()
    assert pgn.read_text().startswith(old)
    tags = sorted((game.headers for game in read_games(pgn)[1:]), key=lambda tags: tags["Round"])
    assert [at["White"].split()[0] for at in tags] == ["Bellrook", "Mock"] * 2 + ["Bellrook"]
    fens = [at["FEN"] for at in tags]
    assert (fens[0], fens[2], len(set(fens))) == (fens[1], fens[3], 3)
    assert {(at["Termination"], at["TimeControl"]) for at in tags} == {("adjudication", "0.5+0.01")}
    for line in "Threads value 1", "OwnBook value false":
        assert log.read_text().count(line) == 2


def test_a_historical_machine_is_named_as_the_player():
    assert UciPlayer(Program(["Bellrook"], {"Machine": "belle"})).name == "Bellrook as belle"


def test_sprt_stops_a_one_sided_match():
    arguments = "--games", 100, *UNHURRIED, "--sprt", "0,200", "--json"
    opponent = "--option", "fault=say 0000"
    result = bellrook(*match(*arguments, *opponent)).json
    assert 2 < result["games"] == result["wins"] == result["forfeits"] < 20
    assert (result["sprt"]["accepted"], result["interrupted"]) == ("H1", False)
    assert (result["elo"], result["elo_error"], result["elo_low"] > 0) == (None, None, True)


def test_an_interrupted_match_keeps_its_games(tmp_path):
    pgn = tmp_path / "games.pgn"
    arguments = "--games", 9999, *UNHURRIED, "--max-moves", 2, "--pgn", pgn, "--json"
    with started(*match(*arguments)) as process:
        assert any(line.startswith("game 2 of") for line in process.stderr)
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate(timeout=60)
    result = json.loads(out)
    assert (process.returncode, result["interrupted"]) == (130, True)
    assert "Traceback" not in err, err
    assert 2 <= result["games"] == len(read_games(pgn))


@pytest.mark.parametrize("turns", range(1, 7))
def test_an_interrupt_is_heard_whatever_answer_is_on_its_way(caplog, monkeypatch, tmp_path, turns):
    """It comes so many turns of the event loop after a game, once the engines have answered."""
    log, sent, send_line = tmp_path / "log", [], client.Client.send_line

    def note_and_send(self, text):
        sent.extend(text.splitlines())
        send_line(self, text)

    monkeypatch.setattr(client.Client, "send_line", note_and_send)
    monkeypatch.setattr(client, "QUIT_S", 60)

    def interrupt(turns):
        deadline_s = time.monotonic() + 60
        while log.read_text().count("\n") < len(sent):
            assert time.monotonic() < deadline_s
            os.sched_yield()
        if turns:
            asyncio.get_running_loop().call_soon(interrupt, turns - 1)
        else:
            signal.raise_signal(signal.SIGINT)

    def on_game(pairing, _):
        if pairing.number == 1:
            interrupt(turns - 1)

    pairings = paired(itertools.repeat(chess.Board()), 20)
    assert play_match(mock(log), mock(log), pairings, Rules(SLOW, max_moves=1), on_game)
    assert caplog.messages == []
    assert log.read_text().count("quit\n") == 2


def test_an_engine_that_cannot_restart_ends_the_match_with_a_report(tmp_path):
    once = script(tmp_path / "my engine", f'rm "$0"; exec {shlex.join(MOCK)}')
    run = bellrook(*match("--opponent", once, "--option", "Fault=crash", *UNHURRIED))
    assert (run.status, "cannot start" in run.err) == (2, True)
    assert "games: 1  +1 =0 -0" in run.out
    assert "game 1, by opponent, crash" in run.out


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["--opponent", "no-such-engine"], "cannot start"),
        (["--opponent", "true"], "ended before it was ready"),
        (["--opponent", "'"], "quotes"),
        (["--opponent", " "], "empty"),
        (["--option", "Skill=3"], "it has Threads, OwnBook"),
        (["--option", "Threads=9"], "at most 8"),
        (["--option", "OwnBook=0"], "true or false"),
        (["--option", "Threads"], "NAME=VALUE"),
        (["--own-option", "MultiPV=2"], "no option 'MultiPV'"),
        (["--device", "no-such-port"], "there is no device"),
        (["--weights", "best"], "shannon"),
        (["--tc", "0+1"], "time control"),
        (["--tc", "fast"], "time control"),
        (["--sprt", "5,5"], "lower and a higher"),
        (["--openings", "no-such-file"], "cannot read"),
        (["--pgn", "no/such/folder.pgn"], "cannot write"),
    ],
)
def test_a_mistake_is_named_before_any_game(arguments, fault):
    bellrook(*match(*arguments)).refused(fault)


def test_a_program_that_is_silent_is_no_engine(monkeypatch):
    monkeypatch.setattr(client, "QUIT_S", 0.3)
    with pytest.raises(ChipError, match="speaks UCI"):
        games_of(mock(), Program(["sleep", "600"], ready_s=0.1), Rules(SLOW))


def test_a_program_that_floods_is_no_engine():
    with pytest.raises(ChipError, match="flood of output"):
        games_of(mock(), Program(["cat", "/dev/zero"]), Rules(SLOW))


@pytest.mark.parametrize("content", [OPENINGS[0].encode(), '[Event "?"]'.encode("utf-16")])
def test_games_are_not_added_to_another_kind_of_file(tmp_path, content):
    path = tmp_path / "precious"
    path.write_bytes(content)
    with pytest.raises(ChipError, match="other than PGN"):
        PgnFile(Output(path))
    assert path.read_bytes() == content


def test_openings_are_read_loosely_and_drawn_by_seed(tmp_path, caplog):
    path = tmp_path / "openings.epd"
    lines = ["Title", *OPENINGS, f'{OPENINGS[0]} id "again";', "8/8/8 w", "k7/8/K7/8/8/8/8/8 w - -"]
    path.write_text("\r\n".join(lines), encoding="utf-16")
    openings = read_openings(path)
    assert [board.fen() for board in openings] == OPENINGS
    assert [message.split(": ")[1] for message in caplog.messages] == [
        "skipped line 7",
        "skipped line 8",
    ]

    def order(seed):
        return [pairing.start.fen() for pairing in paired(shuffled(openings, seed), 10)]

    assert order(1) == order(1) != order(2)
    assert sorted(order(1)[:8]) == sorted(OPENINGS * 2)
    path.write_text("1. e4 e5 *")
    with pytest.raises(ChipError, match="no position"):
        read_openings(path)


def test_the_public_openings_are_all_read(public_data):
    openings = read_openings(public_data / "openings.epd")
    assert len(openings) == 3470
    assert not any(map(ending_by_rule, openings))
