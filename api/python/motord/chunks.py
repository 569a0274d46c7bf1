"""Decodes the log's stored chunks, whose format docs/logs.md gives, with NumPy and libzstd."""

from __future__ import annotations

import ctypes
import ctypes.util
import functools
import importlib
import importlib.util
from collections.abc import Sequence
from typing import Any

MAX_ROWS = 1024
MAX_VARINT_BYTES = 10
MISSING = -(2**63)


class DamagedChunk(Exception):
    pass


class ChunkDecoder:
    def __init__(self, zstd_library: str) -> None:
        self._numpy = importlib.import_module("numpy")
        self._decompress = ctypes.CDLL(zstd_library).ZSTD_decompress
        self._decompress.argtypes = [ctypes.c_void_p, ctypes.c_size_t] * 2
        self._decompress.restype = ctypes.c_size_t

    def rows(self, frame: bytes, decimals: Sequence[int], wanted: list[int]) -> Any:
        """Returns a float array with a row for each sample, of the columns at those places."""
        numpy = self._numpy
        data = self._expand(frame, len(decimals))
        ends = numpy.flatnonzero(data < 0x80)
        row_count = int(self._varints(data, ends[:1]).sum())
        if len(ends) != 1 + len(decimals) * (row_count + 1):
            raise DamagedChunk
        wanted_ends = ends[1:].reshape(len(decimals), -1)[wanted]
        table = self._varints(data, wanted_ends.ravel()).reshape(wanted_ends.shape)
        orders, codes = table[:, 0], table[:, 1:]
        values = (codes >> 1).view("int64") ^ -(codes & 1).view("int64")
        for order in (1, 2):
            values[orders >= order] = values[orders >= order].cumsum(axis=1)
        scaled = values.T / numpy.array([10.0 ** decimals[column] for column in wanted])
        scaled[values.T == MISSING] = numpy.nan
        return scaled

    def _expand(self, frame: bytes, columns: int) -> Any:
        plain = self._numpy.empty((columns * (MAX_ROWS + 1) + 1) * MAX_VARINT_BYTES, "uint8")
        size = self._decompress(plain.ctypes.data, len(plain), frame, len(frame))
        if not 0 < size <= len(plain) or plain[size - 1] >= 0x80:  # Its error codes are huge.
            raise DamagedChunk
        return plain[:size]

    def _varints(self, data: Any, ends: Any) -> Any:
        """Starts from each integer's last byte, and takes in earlier ones where there are any."""
        words = data[ends].astype("uint64")
        # Index -1 is a last byte, so the first integer ends too.
        longer = self._numpy.flatnonzero(data[ends - 1] >= 0x80)
        at = ends[longer] - 1
        while len(at):
            words[longer] = (words[longer] << 7) | (data[at] & 0x7F)
            more = self._numpy.flatnonzero(data[at - 1] >= 0x80)
            at, longer = at[more] - 1, longer[more]
        return words


@functools.cache
def find_decoder() -> ChunkDecoder | None:
    library = ctypes.util.find_library("zstd")
    return ChunkDecoder(library) if library and importlib.util.find_spec("numpy") else None
