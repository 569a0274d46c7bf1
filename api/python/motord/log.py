"""A run's samples, and their download."""

from __future__ import annotations

import base64
import importlib
import math
import time
from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from .address import Address
from .chunks import ChunkDecoder, DamagedChunk, find_decoder
from .connection import Connection, Json

PAGE_ROWS = 65536  # The most that may be asked for; the daemon sends as many as fit a page.
RETRY_INTERVAL_S = 0.2


@dataclass
class Log:
    """`log["speed_rpm"]` is a column and `len(log)` the number of rows. A missing value is NaN."""

    run: int
    rate_hz: float
    columns: list[str]
    gaps: list[Json] = field(default_factory=list)
    values: array[float] = field(default_factory=lambda: array("d"), repr=False)  # Row by row.

    def __len__(self) -> int:
        return len(self.values) // len(self.columns)

    def __getitem__(self, column: str) -> array[float]:
        if column not in self.columns:
            raise KeyError(f"the log has no column {column!r}, only {', '.join(self.columns)}")
        return self.values[self.columns.index(column)::len(self.columns)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def to_numpy(self) -> Any:
        """A row for each sample, in the order of `columns`. It shares this log's memory."""
        numpy = importlib.import_module("numpy")
        return numpy.asarray(self.values).reshape(len(self), len(self.columns))

    def to_pandas(self) -> Any:
        pandas = importlib.import_module("pandas")
        return pandas.DataFrame(self.to_numpy(), columns=self.columns, copy=True)


class _PageSource:
    """Each `log.read` stands alone, so after a dropped link a new connection can carry on."""

    def __init__(self, address: Address, retry_s: float) -> None:
        self._address = address
        self._retry_s = retry_s
        self._connection = Connection(address)  # A daemon that was never there is not waited for.

    def close(self) -> None:
        self._connection.close()

    def page(self, request: Json, asked: int | None = None) -> Json:
        """`asked` is the request's id, if it has been sent already."""
        try:
            if asked is None:
                return self._connection.call("log.read", request)
            return self._connection.receive_result(asked)
        except ConnectionError as error:
            until = time.monotonic() + self._retry_s
            while time.monotonic() < until:
                time.sleep(RETRY_INTERVAL_S)
                with suppress(ConnectionError):
                    self._connection = Connection(self._address)
                    return self._connection.call("log.read", request)
            raise ConnectionError(f"{error}; it did not return in {self._retry_s:g} s") from error

    def pages(self, request: Json) -> Iterator[Json]:
        """Asks for each page before handing out the last, so that both ends work at once."""
        page = self.page(request)
        while page["next_tick"] is not None:
            request = {**request, "from_tick": page["next_tick"]}
            asked = None
            with suppress(ConnectionError):
                asked = self._connection.send("log.read", request)
            yield page
            page = self.page(request, asked)
        yield page


def download(address: Address, request: Json, retry_s: float) -> Log:
    if not retry_s >= 0:
        raise ValueError("retry_s must be 0 or more")
    with closing(_PageSource(address, retry_s)) as source:
        # This checks the columns, and fixes the run and its end.
        head = source.page({**request, "limit": 1})
        request = {**request, "run": head["run"], "to_tick": head["to_tick"]}
        if decoder := find_decoder():
            with suppress(DamagedChunk):  # The daemon's rows then leave it out, and list its gap.
                return _read_chunks(source, request, head, decoder)
        return _read_rows(source, request, head)


def _read_rows(source: _PageSource, request: Json, head: Json) -> Log:
    log = Log(head["run"], head["rate_hz"], head["columns"])
    for page in source.pages({**request, "limit": PAGE_ROWS}):
        log.gaps += page["gaps"]
        values = chain.from_iterable(page["rows"])
        log.values.fromlist([math.nan if value is None else value for value in values])
    return log


def _read_chunks(source: _PageSource, request: Json, head: Json, decoder: ChunkDecoder) -> Log:
    log = Log(head["run"], head["rate_hz"], head["columns"])
    for page in source.pages({**request, "columns": None, "encoding": "chunks"}):
        log.gaps += page["gaps"]
        wanted = [page["columns"].index(column) for column in ["tick", *log.columns]]
        for chunk in page["chunks"]:
            rows = decoder.rows(base64.b64decode(chunk["data"]), page["decimals"], wanted)
            first, end = rows[:, 0].searchsorted([page["from_tick"], page["to_tick"]])
            log.values.frombytes(rows[first:end, 1:].tobytes())
    return log
