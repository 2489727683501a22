"""Whatever a GUI or a chip sends is understood or refused, and spoils nothing that follows."""

import chess

from bellrook.hdl.errors import ChipError
from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.protocol.identity import identity_of
from bellrook.hdl.protocol.jobs import Job
from bellrook.hdl.protocol.layouts import Kind, Result, size_in_bytes
from bellrook.hdl.protocol.wire import END, MARK, Frame, FrameReader
from bellrook.host.devices.link_device import LinkDevice
from bellrook.host.uci import commands
from bellrook.host.uci.options import Options
from fuzzing import ODD_TEXT, fuzz, may_be_refused, mutated, notices, played
from ports import Scripted, VirtualPort

WORDS = *commands.COMMANDS, *commands.NUMBERS, *commands.FLAGS, "moves", "fen", "name", "value"
UCI_PIECES = [*(f" {word} " for word in WORDS), *ODD_TEXT, "nan", "1e9", ".", " 0000 ", "\udcff"]
OPTIONS = [line.partition(" type ")[0].removeprefix("option ") for line in Options().declarations()]
BYTES = [END, MARK, MARK + END, *(bytes([byte]) for byte in range(0, 256, 5)), b"\xff" * 4]


def uci_lines(rng):
    board, lines = played(rng, 4), []
    for _ in range(6):
        moves = " ".join(map(str, board.move_stack[: rng.randint(0, 4)]))
        numbers = [f"{word} {rng.randint(-2, 999)}" for word in rng.sample(commands.NUMBERS, 3)]
        line = rng.choice(
            [
                f"position {rng.choice(['startpos', f'fen {chess.STARTING_FEN}'])} moves {moves}",
                f"go {' '.join(numbers)} {rng.choice(commands.FLAGS)} {moves}",
                f"setoption {rng.choice(OPTIONS)} value {rng.choice(['true', '16', 'a b'])}",
            ]
        )
        lines.append(mutated(rng, line, UCI_PIECES, 2))
    return lines


def position_from(reader, text):
    try:
        board = reader.read(text, chess960=False)
    except ChipError as error:
        return str(error)
    return board.fen(), board.move_stack


def test_uci_commands_are_refused_or_give_what_the_device_takes(twin):
    def check(lines):
        reader, board = commands.PositionReader(), chess.Board()
        for command, rest in map(commands.split_command, lines):
            if command == "position":
                assert position_from(reader, rest) == position_from(commands.PositionReader(), rest)
            elif command == "go":
                go = commands.read_go(rest)
                go.limits(twin.info, go.clock(board.turn, 0.03)).check(twin.info)
                assert all(map(board.is_legal, go.root_moves(board) or []))
            elif command == "setoption":
                with may_be_refused():
                    assert 1 <= Options().changed(*commands.read_option(rest)).hash_mb <= 65536

    with notices():
        fuzz(uci_lines, check, quick_inputs=300)


def noisy_stream(rng):
    """Frames, and the pieces in which they arrive among damaged ones."""
    frames, stream = [], b""
    for _ in range(rng.randint(1, 4)):
        lost, frame = (Frame(*rng.randbytes(2), mutated(rng, b"", BYTES, 9)) for _ in range(2))
        stream += mutated(rng, lost.encode()[: rng.randint(0, 5)], BYTES) + frame.encode()
        frames.append(frame)
    cuts = sorted(rng.choices(range(len(stream)), k=rng.randint(0, 9)))
    return frames, [stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def test_every_whole_frame_is_found_among_noise_and_no_other():
    def check(made):
        frames, pieces = made
        reader = FrameReader()
        found = [frame for piece in pieces for frame in reader.feed(piece)]
        # Four bytes of 0xFF are their own CRC-32, so noise can make this kind, which none uses.
        assert [at for at in found if at.kind != 0xFF] == [at for at in frames if at.kind != 0xFF]

    fuzz(noisy_stream, check, quick_inputs=1000)


def replies(rng):
    """An identity and a result, each of which will be sent with a good checksum."""
    identity = bytearray(mutated(rng, identity_of(DEFAULT), BYTES, rng.randint(0, 1)))
    if identity and rng.random() < 0.5:
        identity[rng.randrange(len(identity))] = rng.randrange(256)
    return bytes(identity), mutated(rng, bytes(size_in_bytes(Result)), BYTES)


def test_any_reply_with_a_good_checksum_is_understood_or_refused():
    def check(made):
        identity, result = made

        def reply_to(frame):
            if frame.kind == Kind.HELLO.value:
                return Frame(frame.id, Kind.IDENTITY.value, identity)
            return Frame(frame.id, Kind.RESULT.value, result)

        chip = Scripted(lambda sent: b"".join(reply_to(at).encode() for at in reader.feed(sent)))
        reader = FrameReader()
        with notices(), may_be_refused():
            device = LinkDevice(VirtualPort(chip=chip))
            assert device.info.evaluator.layout == device.info.evaluator_layout
            ticket = device.submit(Job(Kind.EVALUATE))
            assert list(device.collect(timeout_s=5)) == [ticket]

    fuzz(replies, check, quick_inputs=300)
