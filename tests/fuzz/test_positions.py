"""A damaged FEN or EPD line is refused, or gives a position that can be played."""

import chess

from bellrook.host.formats.epd import Case, read_suite
from bellrook.host.formats.notation import read_fen
from bellrook.sim.testbench.positions import KIWIPETE
from fuzzing import ODD_TEXT, fuzz, may_be_refused, mutated, notices, played

STARTS = chess.STARTING_FEN, KIWIPETE, "r3k3/1P4P1/8/2pP4/8/8/1p4p1/4K2R w Kq c6 0 1"
FEN_PIECES = [*"pPkKqQrR1278/-wb_~'\"", "e3", "c6", *ODD_TEXT]
OPERATIONS = 'bm am dm id c0 hmvc D1 D99 ; " # + , = -3 Ra8 b8 O-O ♘f3 or'
EPD_PIECES = [*FEN_PIECES, *(f" {word} " for word in OPERATIONS.split()), *OPERATIONS.split()]


def any_board(rng):
    return played(rng, rng.randint(0, 3), rng.choice(STARTS))


def check_playable(board, twin):
    fen = board.fen(en_passant="fen")
    assert read_fen(fen) == chess.Board(fen) == board
    assert twin.perft(board, depth=1).nodes == board.legal_moves.count()


def test_a_fen_is_refused_or_the_twin_finds_its_moves(twin):
    def check(text):
        with notices(), may_be_refused():
            boards.append(read_fen(text))
        while boards:
            check_playable(boards.pop(), twin)

    boards = []
    fuzz(lambda rng: mutated(rng, any_board(rng).fen(), FEN_PIECES, 3), check, quick_inputs=1000)


def epd_line(rng):
    board = any_board(rng)
    move = rng.choice([*board.legal_moves, chess.Move.null()])
    operations = [f"{rng.choice('ab')}m {board.san(move)}", "dm 2", 'id "a; b"', "hmvc 7", "D1 20"]
    operations += [f'c0 "{board.san(move)}=10"']
    return f"{board.epd()} {rng.choice(['; ', ' ', ' ;']).join(rng.sample(operations, 3))};"


def test_each_line_of_a_suite_is_a_case_or_is_skipped_and_leaves_the_others_alone(tmp_path, twin):
    sound = f"{KIWIPETE} ;D1 48"

    def check(text):
        (tmp_path / "in.epd").write_bytes(f"{sound}\n{text}\n{sound}".encode("utf-8-sig"))
        with notices():
            first, *entries, last = read_suite(tmp_path / "in.epd")
        assert first.leaves == last.leaves == {1: 48}
        lines = (tmp_path / "in.epd").read_text("utf-8").split("\n")
        bare = [line.replace("\0", "").replace("\ufeff", "").strip() for line in lines]
        due = {at for at, line in enumerate(bare, 1) if line[:1] not in "#%;" and line[:2] != "//"}
        assert {at.line for at in (first, *entries, last)} == due
        for entry in entries:
            if isinstance(entry, Case):
                check_playable(entry.board, twin)
                assert all(map(entry.board.is_legal, [*entry.best, *entry.avoid, *entry.points]))
            else:
                assert entry.reason.isprintable()

    fuzz(lambda rng: mutated(rng, epd_line(rng), EPD_PIECES, 3), check, quick_inputs=500)
