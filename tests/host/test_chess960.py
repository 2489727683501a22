"""Chess960 as users meet it: in FENs, commands, UCI and games."""

import io
import sys

import chess
import chess.pgn
import pytest

import mock_engine
from bellrook.host import ChipError
from bellrook.host.formats.notation import read_position
from bellrook.sim.testbench.positions import chess960_boards
from bellrook.sim.testbench.scoreboard import fen_of
from commands import bellrook
from gui import ENGINE, Gui

MATE = "2rkr3/2p1p3/8/8/8/8/8/RK6 w A - 0 1"
"""Only castling mates."""

INNER_ROOKS = "rk4rr/1p4p1/8/8/8/8/1P4P1/RR2K1RR w GBga - 0 1"
TWIN, SMALL = ("--device", "twin"), ("--preset", "ice40-hx8k")
GAME = f'[FEN "{INNER_ROOKS}"]\n\n1. O-O O-O-O *\n'


def test_both_kinds_of_fen_give_the_same_board():
    for board in chess960_boards(100):
        for fen in board.fen(en_passant="fen"), board.shredder_fen(en_passant="fen"):
            read = read_position(fen, chess960=True)
            assert (read.castling_rights, fen_of(read)) == (board.castling_rights, fen_of(board))


def test_a_board_keeps_its_variant_and_its_history():
    for board in chess960_boards(30):
        copy = read_position(board)
        assert (copy.chess960, copy, copy.move_stack) == (True, board, board.move_stack)
    with pytest.raises(ChipError, match="make it with chess960=True"):
        read_position(chess.Board(), chess960=True)


def test_rights_may_come_in_any_order_and_run_into_the_next_field():
    for rights in "agBG -", "GBga-":
        board = read_position(INNER_ROOKS.replace("GBga -", rights), chess960=True)
        assert board.shredder_fen() == INNER_ROOKS


def test_a_right_without_its_rook_is_cut_with_a_notice():
    run = bellrook("moves", "--chess960", INNER_ROOKS.replace("GB", "GC"), *TWIN)
    assert "castling rights cut to Ggq" in run.err
    assert ("O-O\n" in run.out, "O-O-O" in run.out) == (True, False)


def test_a_fen_of_chess960_asks_for_the_flag():
    bellrook("moves", INNER_ROOKS, *TWIN).refused("name files", "--chess960")
    assert "--chess960" in bellrook("moves", MATE.replace(" A ", " Q "), *TWIN).err
    bellrook("moves", "--chess960", INNER_ROOKS.replace("GB", "GBA")).refused("rooks' files")


def test_commands_write_castling_as_the_king_s_move_to_its_rook():
    common = "--chess960", INNER_ROOKS, *TWIN, "--json"
    assert {"e1g1", "e1b1"} < set(bellrook("moves", *common).json["moves"])
    after = chess.Board(INNER_ROOKS, chess960=True)
    after.push_san("O-O-O")
    divide = bellrook("perft", *common, "--depth", 2, "--divide").json["divide"]
    assert divide["e1b1"] == after.legal_moves.count()
    played = bellrook("eval", *common, "--moves", "O-O-O").json
    assert played == bellrook("eval", "--chess960", after.fen(), *TWIN, "--json").json
    found = bellrook("analyse", *common, "--moves", "e1b1", "--depth", 3).json["best_move"]
    assert after.is_legal(chess.Move.from_uci(found))


def test_a_suite_is_read_as_chess960(tmp_path):
    (suite := tmp_path / "suite.epd").write_text(f"{MATE}; bm O-O-O; dm 1; D1 12\n")
    report = bellrook("suite", suite, "--chess960", "--depth", 3, *TWIN, "--json").json
    assert (report["passed"], report["counts_checked"]) == (1, 1)


def test_uci_castles_as_its_option_says():
    board = "position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1"
    with Gui(*TWIN) as gui:
        for chess960, castling in ("true", "e1h1"), ("false", "e1g1"):
            gui.send(f"setoption name UCI_Chess960 value {chess960}", board)
            assert gui.ask(f"go depth 2 searchmoves {castling}").move == castling
        gui.send("setoption name UCI_Chess960 value true", f"position fen {MATE}")
        assert "score mate 1" in gui.ask("go depth 4").text


@pytest.mark.parametrize(
    ("tag", "flags"),
    [("Chess960", []), ("Fischer Random", []), ("fischerandom", []), (None, ["--chess960"])],
)
def test_a_game_is_annotated_by_its_tag_or_the_flag(tmp_path, tag, flags):
    (games := tmp_path / "games.pgn").write_text(f'[Variant "{tag}"]\n' * bool(tag) + GAME)
    run = bellrook("annotate", games, "--depth", 1, *TWIN, *flags)
    assert f'[Variant "{tag or "Chess960"}"]' in run.out
    assert ("1. O-O " in run.out, "O-O-O" in run.out, run.out.count("%eval") >= 2) == (True,) * 3


def test_a_match_starts_from_the_960_and_says_so_in_its_games(tmp_path):
    opponent, games = f"{ENGINE} --device twin", tmp_path / "games.pgn"
    limits = "--tc", 0.1, "--time-margin", 60_000, "--max-moves", 12
    run = bellrook(
        "match", "--chess960", *TWIN, "--opponent", opponent, *limits, "--pgn", games, "--json"
    )
    assert (run.json["games"], run.json["forfeits"]) == (2, 0)
    game = chess.pgn.read_game(io.StringIO(games.read_text()))
    assert (game.headers["Variant"], game.errors) == ("Chess960", [])
    assert game.board().chess960_pos() not in (None, 518)


def test_an_opponent_without_it_is_refused():
    opponent = f"{sys.executable} {mock_engine.__file__}"
    bellrook("match", "--chess960", *TWIN, "--opponent", opponent).refused("Mock", "UCI_Chess960")


def test_a_chip_without_it_is_refused_by_name(tmp_path):
    for command in ["moves"], ["eval"], ["perft", "--depth", 1], ["analyse", "--depth", 1]:
        bellrook(*command, "--chess960", *TWIN, *SMALL).refused("ice40-hx8k", "without Chess960")
    with Gui(*TWIN, *SMALL) as gui:
        assert "ice40-hx8k was built without" in gui.ready("setoption name UCI_Chess960 value true")
        assert gui.ask("setoption name UCI_Chess960 value false", "go depth 1").is_legal()

    (games := tmp_path / "games.pgn").write_text(f'[Variant "Chess960"]\n{GAME}\n1. e4 e5 *\n')
    run = bellrook("annotate", games, "--depth", 1, *TWIN, *SMALL, "--json")
    assert (run.json["games"], [skip["line"] for skip in run.json["skipped"]]) == (1, [1])
    assert "without Chess960" in run.err


def test_a_standard_game_after_one_of_chess960_castles_as_ever(engine):
    engine.perft(INNER_ROOKS, depth=1, chess960=True)
    assert engine.perft("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", depth=3).nodes == 13_744
