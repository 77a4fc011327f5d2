"""Writes ops in the dump format of TensorFlow's debugger. proto/debug_event.proto has its fields."""

import linecache
import os
import socket
import struct
import time
import uuid
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count
from math import prod
from pathlib import Path

import torch

from tensorloupe.recorder.health import Health
from tensorloupe.recorder.tape import Frame, Op, Site

_FILES = ("source_files", "stack_frames", "graphs", "execution", "graph_execution_traces")
_FULL_HEALTH = 4
_FLOAT64 = 2

# TensorFlow's numbers.
_DTYPES = {"float32": 1, "float64": 2, "int32": 3, "uint8": 4, "int16": 5, "int8": 6, "int64": 9}
_DTYPES |= {"bool": 10, "bfloat16": 14, "uint16": 17, "float16": 19, "uint32": 22, "uint64": 23}
_DTYPES |= {"float8_e5m2": 24, "float8_e4m3fn": 25}

_next_tensor_id = count(1).__next__


class DumpWriter:
    """Each write appends what the files lack, so a job that is killed leaves a sound dump."""

    def __init__(self, folder: Path, sources: dict[str, list[str]]) -> None:
        self.folder = folder
        self._sources = sources
        self._host = socket.gethostname()
        self._prefix = f"tfdbg_events.{int(time.time())}.{self._host}.{os.getpid()}"
        while (folder / f"{self._prefix}.metadata").exists():
            self._prefix += "+"
        self._run_id = uuid.uuid4().hex
        self._files: dict[str, int] = {}
        self._frames: dict[Frame, bytes] = {}
        self._devices: dict[torch.device, int] = {}
        self._locations: dict[tuple[Site, str], bytes] = {}
        self._wall_time = 0.0
        self._unwritten = {name: bytearray() for name in (*_FILES, "metadata")}

    def write(self, ops: Iterable[Op], notes: Sequence[str], gaps: Sequence[str]) -> None:
        """`ops` are in the order in which they ran. The latest notes and gaps replace earlier."""
        process = os.getpid()
        for op in ops:
            if op.written_by != process:
                op.written_by = process
                # Readers order ops by time, which must neither stand still nor go back.
                self._wall_time = max(op.wall_time, self._wall_time + 1e-6)
                self._add("execution", 9, self._execution(op))
        self._add(
            "metadata",
            3,
            _text(2, "debug.Event:1")
            + _text(3, self._run_id)
            + _text(100, "pytorch")
            + _text(101, torch.__version__)
            + b"".join(_text(102, note) for note in notes)
            + b"".join(_text(103, gap) for gap in gaps),
        )
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, data in self._unwritten.items():
            with open(self.folder / f"{self._prefix}.{name}", "ab", buffering=0) as file:
                while data:  # After a full disk, the next write goes on from the same byte.
                    del data[: file.write(data)]

    def _add(self, file: str, field: int, message: bytes) -> None:
        wall_time = self._wall_time or time.time()
        payload = b"\x09" + struct.pack("<d", wall_time) + _bytes(field, message)
        self._unwritten[file] += _header(len(payload)) + payload + _masked_crc(payload)

    def _execution(self, op: Op) -> bytes:
        forward = op.forward.outputs[:1] if op.forward else []
        return b"".join(
            [
                _text(1, op.name),
                _number(2, len(op.outputs)),
                _packed(4, map(_id_of, op.inputs)),
                _packed(5, map(_id_of, op.outputs)),
                _number(6, _FULL_HEALTH),
                *(_bytes(7, _description(health)) for health in op.outputs),
                self._location(op.site, op.variable),
                _packed(9, (self._device(health.device) for health in op.outputs)),
                _number(14, op.step),
                *(_number(15, _id_of(health)) for health in forward),
            ]
        )

    def _location(self, site: Site, variable: str) -> bytes:
        location = self._locations.get((site, variable))
        if location is None:
            context = (
                _text(1, site.owner.role)
                + _text(2, site.owner.path)
                + _text(3, site.owner.class_name)
                + _number(4, site.owner.is_built_in)
                + _number(5, site.is_evaluation)
                + _number(6, site.gradient_of is not None)
                + _text(7, site.gradient_of or "")
                + _text(8, variable)
                + _number(9, site.place)
            )
            frames = b"".join(map(self._frame, site.frames))
            location = _bytes(8, _text(1, self._host) + frames + _bytes(100, context))
            self._locations[site, variable] = location
        return location

    def _frame(self, frame: Frame) -> bytes:
        if frame not in self._frames:
            name = f"{len(self._frames):x}"
            place = _number(1, self._file(frame.path)) + _number(2, max(frame.line, 0))
            self._add(
                "stack_frames", 6, _text(1, name) + _bytes(2, place + _text(4, frame.function))
            )
            self._frames[frame] = _text(2, name)
        return self._frames[frame]

    def _file(self, path: str) -> int:
        if path not in self._files:
            self._files[path] = len(self._files)
            lines = self._sources[path] if path in self._sources else linecache.getlines(path)
            text = b"".join(_bytes(3, _utf8(line.rstrip("\r\n"))) for line in lines)
            self._add("source_files", 4, _text(1, path) + _text(2, self._host) + text)
        return self._files[path]

    def _device(self, device: torch.device) -> int:
        if device not in self._devices:
            self._devices[device] = len(self._devices)
            self._add("graphs", 12, _text(1, str(device)) + _number(2, self._devices[device]))
        return self._devices[device]


def _id_of(health: Health) -> int:
    health.tensor_id = health.tensor_id or _next_tensor_id()
    return health.tensor_id


def _description(health: Health) -> bytes:
    """The vector of FULL_HEALTH mode, followed by the range and the shape."""
    if health.faults is None:
        return b""
    dtype = _DTYPES.get(str(health.dtype).removeprefix("torch."), 0)
    numbers = [-1, -1, dtype, len(health.shape), prod(health.shape), *health.counts, *health.signs]
    vector = [*numbers, health.low, health.high, *health.shape]
    shape = _bytes(2, _bytes(2, _number(1, len(vector))))
    return _number(1, _FLOAT64) + shape + _bytes(4, struct.pack(f"<{len(vector)}d", *vector))


# The wire format of protocol buffers, and TFRecord's framing. PyTorch brings neither.


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _number(field: int, number: int) -> bytes:
    return _varint(field << 3) + _varint(number) if number else b""


def _bytes(field: int, data: bytes) -> bytes:
    return _varint(field << 3 | 2) + _varint(len(data)) + data


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def _text(field: int, text: str) -> bytes:
    return _bytes(field, _utf8(text)) if text else b""


def _packed(field: int, numbers: Iterable[int]) -> bytes:
    data = b"".join(map(_varint, numbers))
    return _bytes(field, data) if data else b""


@cache
def _crc_table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ (0x82F63B78 if crc & 1 else 0) for crc in table]
    return table


def _masked_crc(data: bytes) -> bytes:
    crc, table = 0xFFFFFFFF, _crc_table()
    for byte in data:
        crc = table[crc & 0xFF ^ byte] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", (crc >> 15 | crc << 17) + 0xA282EAD8 & 0xFFFFFFFF)


def _header(length: int) -> bytes:
    encoded = struct.pack("<Q", length)
    return encoded + _masked_crc(encoded)
