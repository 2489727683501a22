"""The host's end of the byte protocol: jobs to frames, and frames to outcomes."""

import zlib
from dataclasses import dataclass

from bellrook.hdl.errors import WrongAnswerError

from .jobs import Job, Outcome
from .layouts import (
    CRC_BYTES,
    DELIMITER,
    ESCAPE,
    ESCAPE_FLIP,
    Header,
    Kind,
    Record,
    Result,
    Status,
    size_in_bytes,
)
from .packing import fields, pack, unpack

LONGEST_REPLY = 4096
"""Far above any reply; it only bounds the memory that noise can take."""

BITS_PER_BYTE = 10
"""On the line, with its start and stop bits."""

HEADER_BYTES, RECORD_BYTES = size_in_bytes(Header), size_in_bytes(Record)
END, MARK = bytes([DELIMITER]), bytes([ESCAPE])
ESCAPED_END, ESCAPED_MARK = (bytes([ESCAPE, byte ^ ESCAPE_FLIP]) for byte in (DELIMITER, ESCAPE))

RESULT_BYTES = size_in_bytes(Result)
STATUSES = {status.value: status for status in Status}
SCORED = Kind.SEARCH, Kind.EVALUATE
UNSIGNED = [
    fields(Result)[name][:2]
    for name in ("status", "move__origin", "move__target", "move__placed", "nodes", "cycles")
]
"""Offsets and masks, looked up once, since every job's result is read."""


@dataclass(frozen=True, slots=True)
class Frame:
    """``kind`` is a plain number, since a later chip may send kinds that are unknown here."""

    id: int
    kind: int
    body: bytes = b""

    def encode(self) -> bytes:
        content = bytes([self.id, self.kind]) + self.body
        content += zlib.crc32(content).to_bytes(CRC_BYTES, "little")
        return END + content.replace(MARK, ESCAPED_MARK).replace(END, ESCAPED_END) + END


class FrameReader:
    """Finds the good frames in a stream of bytes, however it is cut, and counts the ``damaged``."""

    def __init__(self) -> None:
        self._partial = b""
        self.damaged = 0

    def feed(self, received: bytes) -> list[Frame]:
        *whole, partial = (self._partial + received).split(END)
        self._partial = partial[:LONGEST_REPLY]
        frames = []
        for escaped in filter(None, whole):
            content = escaped.replace(ESCAPED_END, END).replace(ESCAPED_MARK, MARK)
            content, checksum = content[:-CRC_BYTES], content[-CRC_BYTES:]
            if len(content) >= 2 and zlib.crc32(content) == int.from_bytes(checksum, "little"):
                frames.append(Frame(content[0], content[1], content[2:]))
            else:
                self.damaged += 1
        return frames


def job_bytes(job: Job) -> bytes:
    """The header and the records, as a core reads them."""
    header = pack(Header, kind=job.kind.value, records=len(job.records), arguments=job.arguments)
    records = b"".join(record.to_bytes(RECORD_BYTES, "little") for record in job.records)
    return header.to_bytes(HEADER_BYTES, "little") + records


def job_frame(job_id: int, job: Job) -> Frame:
    return Frame(job_id, job.kind.value, job_bytes(job)[1:])


def read_outcome(kind: Kind, body: bytes) -> Outcome:
    """The ``Result`` of a job of this ``kind``, with zero for a score that means nothing."""
    if len(body) < RESULT_BYTES:
        raise WrongAnswerError(f"sent a result of {len(body)} bytes, not {RESULT_BYTES}")
    bits = int.from_bytes(body, "little")
    code, origin, target, placed, nodes, cycles = [bits >> at & mask for at, mask in UNSIGNED]
    if (status := STATUSES.get(code)) is None:
        raise WrongAnswerError(f"ended a job with the unknown status {code}")
    scored = status is Status.DONE and kind in SCORED
    score = unpack(Result, bits, "score") if scored else 0
    return Outcome(status, score, (origin, target, placed) if placed else None, nodes, cycles)
