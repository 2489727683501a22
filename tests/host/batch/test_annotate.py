"""``bellrook annotate``, and the PGN that it reads and writes."""

import io
import json
import os
import signal
import tracemalloc
from types import SimpleNamespace

import chess
import chess.engine
import chess.pgn
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bellrook.hdl.errors import ChipError
from bellrook.host.batch.annotation import judge_moves
from bellrook.host.cli.playing import annotate as annotate_command
from bellrook.host.control.limits import Limits
from bellrook.host.control.results import Score
from bellrook.host.formats.epd import Skipped
from bellrook.host.formats.pgn import DEEPEST_NESTING, Game, read_games, write_game
from bellrook.host.formats.pgn_tokens import LONGEST_GAME
from bellrook.host.formats.text import LONGEST_LINE
from commands import bellrook, started

SCHOLAR = '[Event "Café"]\n[Result "1-0"]\n\n1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n'
SHORT = '[Event "Two"]\n\n1. d4 d5 *\n'
CLEAN = f"{SCHOLAR}\n{SHORT}"


@pytest.fixture
def file(tmp_path):
    def write(text, name="in.pgn"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def annotate(path, *arguments, depth=3):
    return bellrook("annotate", path, "--depth", depth, "--device", "twin", *arguments)


def games_in(text):
    """By python-chess, which shares nothing with the writer."""
    stream = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert [game.errors for game in games] == [[]] * len(games)
    return games


def rewritten(path):
    return [write_game(at) if isinstance(at, Game) else at for at in read_games(path)]


def test_each_move_gets_white_s_score_and_a_blunder_a_better_line(file):
    [game] = games_in(bellrook("annotate", file(SCHOLAR), "--depth", 4).out)
    *opening, queen, blunder, mate = game.mainline()
    assert all(abs(node.eval().white().score()) < 150 and not node.nags for node in opening)
    assert (blunder.nags, blunder.eval().white()) == ({4}, chess.engine.Mate(1))
    assert (mate.nags, mate.eval().white()) == (set(), chess.engine.MateGiven)
    _, better = queen.variations
    assert not better.eval().is_mate()
    assert (game.headers["Event"], game.headers["Result"]) == ("Café", "1-0")


def test_a_sacrifice_that_a_deeper_search_bears_out_gets_no_mark(file, twin):
    """One ply sees only the queen go. Three more see the smothered mate."""
    text = '[FEN "r4r1k/6pp/7N/8/2Q5/8/q5PP/7K w - - 0 1"]\n1. Qg8+'
    assert twin.analyse("r4rQk/6pp/7N/8/8/8/q5PP/7K b - - 1 1", depth=1).score.cp > 500
    [game] = games_in(annotate(file(text), depth=1).out)
    assert not game.next().nags


@pytest.mark.parametrize(
    ("lost_cp", "kind"),
    [
        ({1: 10}, None),
        ({1: 60, 4: 10}, None),
        ({1: 60, 4: 120}, "mistakes"),
        ({1: 60, 4: 60, 7: 10}, None),
        ({1: 60, 4: 30, 7: 60}, "inaccuracies"),
    ],
)
def test_only_a_move_in_doubt_is_searched_a_third_time(twin, lost_cp, kind):
    """``lost_cp`` is what 1. a3 loses at each depth that may be asked for."""
    best = chess.Move.from_uci("e2e4")

    def search(board, limits, root_moves=None):
        sign = 1 if board.move_stack else -(len(root_moves or ()) == 1)
        score = Score(cp=sign * lost_cp[limits.depth])
        return SimpleNamespace(
            score=score, best_move=best, pv=[best], depth=limits.depth, outcome=None
        )

    engine = SimpleNamespace(search=search, info=twin.info, new_game=twin.new_game)
    [verdict] = judge_moves(engine, chess.Board(), [chess.Move.from_uci("a2a3")], Limits(1))
    assert (verdict.mistake and verdict.mistake.kind) == kind


def test_what_a_later_search_finds_is_carried_back_to_the_loser_s_moves(file):
    """Morphy's game at the Opera. No move of the winner may raise the score by much."""
    moves = (
        "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ "
        "Nbd7 O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#"
    )
    [game] = games_in(bellrook("annotate", file(moves)).out)
    nodes = [*game.mainline()]
    assert {node.san() for node in nodes[1::2] if node.nags} >= {"b5"}
    assert [node.san() for node in nodes[18::2] if node.nags] == []
    scores = [node.eval().white().score(mate_score=10_000) for node in nodes]
    assert (
        max(after - before for before, after in zip(scores[1::2], scores[2::2], strict=True)) < 100
    )


def test_a_lead_is_signed_for_white_whoever_has_moved(file):
    [game] = games_in(annotate(file('[FEN "3qk3/8/8/8/8/8/8/4K3 b - - 0 7"]\n7... Qd5 8. Ke2')).out)
    assert [node.eval().white().score() < -600 for node in game.mainline()] == [True, True]


def test_tags_comments_marks_and_variations_are_kept_and_a_second_run_changes_nothing(file):
    text = (
        '[Event "The \\"A\\" group"]\n[Annotator "Me"]\n\n{Before} 1. e4! {Best by\n\ntest [%clk '
        "0:05:00]} ({Or} 1. d4 d5 (1... Nf6 $14 2. -- e5) 2. c4 +-) 1... e5 ; to the line's end}\n"
        "2. Qh5 Ke7?! 3. Qxe5# 1-0 {Mate}"
    )
    once = annotate(file(text)).out
    words = " ".join(once.split())
    for kept in (
        *('[Event "The \\"A\\" group"] [Annotator "Me"] { Before } 1. e4 $1 { [%eval', "Ke7 $6 {"),
        "Best by test [%clk 0:05:00] } ( { Or } 1. d4 d5 ( 1... Nf6 $14 2. -- e5 ) 2. c4 $18 )",
        *("to the line's end) }", "Mate } 1-0"),
    ):
        assert kept in words
    assert len(games_in(once)) == 1
    assert annotate(file(once)).out == once


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"\ufeff{SCHOLAR}\ufeff{SHORT}",
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("latin-1"),
        CLEAN.replace(" e5", " \0e5") + "\0" * 500,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n\n\n").replace("2. ", "\n\n2. "),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("]\n[", "] [").replace("]\n\n", "] "),
        f"Club games, 2024\n% escaped\n# remark\n{SCHOLAR}\nRound two\n; remark\n{SHORT}-- end",
        CLEAN.replace("# 1-0", "#").replace(" *", ""),
        CLEAN.replace("1. e4 e5 2. Bc4", "1.e2e4 1...e7-e5 2 Bf1c4").replace("# 1-0", " 1\u20130"),
    ],
)
def test_a_file_is_read_however_it_was_saved(file, saved):
    assert rewritten(file(saved)) == rewritten(file(CLEAN, "clean.pgn"))


def test_zeros_for_castling_stray_quotes_no_moves_and_no_tags_are_read(file):
    text = (
        '[White "John "The King" Smith"]\n[FEN "r3k3/8/8/8/8/8/8/4K2R b Kq - 0 1"]\n\n'
        '1...0-0-0 2. 0-0 1-0\n[Event "Empty"]\n[Event "Empty too"]\n*\n\n1. e4 *\nd4 Nf6'
    )
    castled, *rest = rewritten(file(text))
    assert castled.startswith('[White "John "The King" Smith"]')
    assert castled.endswith("\n1... O-O-O 2. O-O 1-0\n\n")
    assert [game.split("\n")[-3] for game in rest] == ["*", "*", "1. e4 *", "1. d4 Nf6 *"]


@pytest.mark.parametrize(
    ("bad", "line", "reason"),
    [
        ("1. e4\n1... e4 *", 8, "'e4' is illegal"),
        ("1. e4 Qq9 *", 7, "'Qq9' is neither"),
        ("1. e4 f5 2. Qh5+ -- *", 7, "is made in check"),
        ("1. e4 {never\nclosed *", 7, "no closing brace"),
        ("1. e4 (1. d4 *", 7, "not closed"),
        ("1. e4 ) *", 7, "closes no variation"),
        ("(1. d4) 1. e4 *", 7, "before any move"),
        ("[White Smith]\n1. e4 *", 7, "a tag must"),
        ('[FEN "8/8/8/8/8/8/8/8 w - -"]\n*', 6, "no king"),
        ('[Variant "Chess960"]\n1. O-O *', 8, "is illegal"),
        ('[Variant "Crazyhouse"]\n1. N@e4 *', 6, "'Crazyhouse'"),
        ("1. e4 " + "(1. d4 " * (DEEPEST_NESTING + 1), 7, "nested more than 100"),
        ("1. e4 " + "(" * 300_000, 7, "before any move"),
        ("x" * (LONGEST_LINE + 1), 7, "longer than 1,000,000"),
        ("{" + f"{'x' * 999}\n" * (LONGEST_GAME // 1000) + "} *", 2006, "longer than 2,000,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_game_is_reported_by_its_line_and_the_rest_are_read(file, bad, line, reason):
    first, skipped, last = rewritten(file(f'{SCHOLAR}\n[Event "Bad"]\n{bad}\n\n{SHORT}'))
    assert [first, last] == rewritten(file(CLEAN))
    assert (skipped.line, reason in skipped.reason) == (line, True), skipped


def test_a_pass_gets_a_score_and_no_mark(file):
    [game] = games_in(annotate(file("1. e4 e5 2. Bc4 Nc6 3. Qh5 Z0 4. Qxf7# 1-0")).out)
    *_, passed, mate = game.mainline()
    assert (passed.move, passed.nags) == (chess.Move.null(), set())
    assert (passed.eval().white(), mate.board().is_checkmate()) == (chess.engine.Mate(1), True)


def test_a_file_whose_games_are_all_skipped_is_an_error_and_its_json_says_why(file):
    result = annotate(file('1. e5 *\n\n[Variant "Atomic"]\n*'), "--json")
    assert (result.status, "every game of" in result.err) == (2, True)
    assert [skip["line"] for skip in json.loads(result.out)["skipped"]] == [1, 3]


def test_the_deepest_nesting_is_annotated_on_a_worker_too_and_on_twin_by_default(file):
    path = file("1. e4 " + "(1. d4 " * DEEPEST_NESTING + ")" * DEEPEST_NESTING)
    here, there = annotate(path), bellrook("annotate", path, "--depth", 3, "--workers", 1)
    assert here.out.count("(") == DEEPEST_NESTING
    assert there.out == here.out
    assert "uses twin" in there.err


SYMBOLS = 'e4 e5 Nf3 1. ( ) { } ; $3 $ ! ?!? +- N * 1-0 [ ] " \\ % --'
PIECES_OF_PGN = st.sampled_from([*SYMBOLS.split(), "\n", '\n[Event "x"]\n'])


@given(st.lists(PIECES_OF_PGN | st.text(max_size=3), max_size=25))
def test_any_text_is_read_or_skipped_and_what_is_written_reads_back(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.pgn"
    path.write_text("1. " + " ".join(pieces), encoding="utf-8")
    for text in [at for at in rewritten(path) if not isinstance(at, Skipped)]:
        path.write_text(text, encoding="utf-8")
        assert rewritten(path) == [text]


def test_text_from_the_file_stays_text(file, tmp_path):
    evil = "\x1b[2J\u202e$x_$ [bold]<script>"
    text = f'[White "{evil}"]\n\n1. e4 {{{evil}}} *\n\n[Event "b"]\n1. {evil} *'
    result = annotate(file(text), "--plot", tmp_path / "plot.svg")
    assert not {"\x1b", "\u202e"} & set(result.out + result.err)
    assert result.out.count("\\x1b[2J\\u202e$x_$ [bold]<script>") == 2
    assert "$x_$ [bold]&lt;" in (tmp_path / "plot.svg").read_text()


def test_no_file_is_damaged(file, tmp_path):
    source, old = file(CLEAN), file("precious", "old.pgn")
    (tmp_path / "link.png").symlink_to(source)
    annotate(source, "--output", source, "--force").refused("same file")
    annotate(source, "--output", tmp_path / "link.png", "--force").refused("same file")
    annotate(source, "--plot", tmp_path / "link.png").refused("same file")
    annotate(source, "--output", old).refused("exists", "--force")
    annotate(source, "--output", tmp_path).refused("is a folder")
    annotate(source, "--output", "/dev/full").refused("cannot write")
    annotate(source, "--output", old, "--force", depth=99).refused("depth")
    annotate(tmp_path / "none.pgn", "--output", old, "--force").refused("cannot read")
    annotate(file("Dear all,\n", "letter"), "--output", old, "--force").refused("has no game")
    annotate(file("1. e5", "bad"), "--output", old, "--force").refused("every game", "skipped")
    assert (source.read_text(), old.read_text()) == (CLEAN, "precious")
    assert annotate(source, "--output", old, "--force", "--json").json["games"] == 2
    assert (len(games_in(old.read_text())), list(tmp_path.glob("*.part"))) == (2, [])


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ChipError("lost"), 2)])
def test_an_early_end_keeps_the_finished_games_and_the_old_output(file, monkeypatch, error, status):
    real, old = annotate_command.judge_moves, file("precious", "old.pgn")

    def fail_at_second(engine, start, moves, limits):
        if str(moves[0]) == "d2d4":
            raise error
        return real(engine, start, moves, limits)

    monkeypatch.setattr(annotate_command, "judge_moves", fail_at_second)
    result = annotate(file(CLEAN), "--output", old, "--force")
    assert (result.status, old.read_text()) == (status, "precious")
    assert "old.pgn.1.part" in result.err
    assert len(games_in(old.with_name("old.pgn.1.part").read_text())) == 1


def test_a_killed_run_leaves_whole_games(file, tmp_path):
    source, output = file(f"{SCHOLAR}\n1. e5 *\n" + f"\n{SCHOLAR}" * 5000), tmp_path / "out.pgn"
    with started("annotate", source, "--output", output, "--depth", 3) as process:
        assert any("skipped" in line for line in process.stderr)
        process.send_signal(signal.SIGKILL)
    games = games_in(output.read_text())
    assert games and all(game.end().board().is_checkmate() for game in games)


def test_ten_times_the_games_need_no_more_memory(file, tmp_path):
    def peak_bytes(games):
        source = file(f'[Event "{"x" * 200}"]\n\n{{{"y" * 500}}} *\n\n' * games + SHORT)
        tracemalloc.start()
        result = annotate(source, "--output", tmp_path / f"{games}.pgn", "--json")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result.json["games"] == games + 1
        return peak

    annotate(file(SHORT))
    assert peak_bytes(10_000) < peak_bytes(1_000) + 200_000


def test_every_public_game_is_annotated_with_its_moves_unchanged(public_data):
    counts = {}
    for path in sorted(public_data.glob("pgn/*.pgn")):
        result = annotate(path, depth=1)
        ours = games_in(result.out)
        assert result.status == (0 if ours else 2)
        counts[path.stem] = len(ours), result.err.count("skipped: it is a game of")
        originals = games_in(path.read_text("utf-8-sig")) if ours else []
        for game, original in zip(ours, originals, strict=True):
            assert list(game.mainline_moves()) == list(original.mainline_moves())
            assert all(node.eval() for node in game.mainline())
    assert counts.pop("kasparov-deep-blue-1997") == (6, 0)
    assert counts.pop("cutechess-fischerrandom") == (4, 0)
    assert counts.pop("black2move") == (0, 0)  # It castles through its own queen.
    assert all(games and not skipped for games, skipped in counts.values())


def test_piped_games_are_utf_8_in_any_locale(file):
    arguments = "annotate", file(SCHOLAR), "--depth", 1, "--device", "twin"
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    with started(*arguments, env=ascii_only, encoding="utf-8") as process:
        assert process.communicate(timeout=120)[0].startswith('[Event "Café"]')
