"""The Python package's downloads, as chunks and as rows."""

import ctypes
import ctypes.util
import random
import sqlite3
from contextlib import closing
from unittest import mock

import numpy
from bench import BenchTest, rows_of
from cutting_relay import CuttingRelay
from python_package import motord


def encode_chunk(columns, orders):
    """Follows the stored format in docs/logs.md."""
    words = [len(columns[0])]
    for column, order in zip(columns, orders):
        for _ in range(order):
            column = [(b - a + 2**63) % 2**64 - 2**63 for a, b in zip([0, *column], column)]
        words += [order, *(2 * value if value >= 0 else -2 * value - 1 for value in column)]
    plain = bytearray()
    for word in words:
        while word >= 0x80:
            plain.append(word & 0x7F | 0x80)
            word >>= 7
        plain.append(word)
    compress = ctypes.CDLL(ctypes.util.find_library("zstd")).ZSTD_compress
    compress.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2 + [ctypes.c_int]
    frame = ctypes.create_string_buffer(2 * len(plain) + 100)
    size = compress(frame, len(frame), bytes(plain), len(plain), 1)
    return frame.raw[:size]


class DecoderTest(BenchTest):
    def test_any_values_survive_and_a_cut_chunk_is_refused(self):
        chance = random.Random(1)
        decoder = motord.chunks.find_decoder()
        for _ in range(200):
            rows, most = chance.randint(1, 40), 2 ** chance.randint(1, 63)
            columns = [
                [chance.choice([-(2**63), chance.randrange(-most, most)]) for _ in range(rows)]
                for _ in range(3)
            ]
            frame = encode_chunk(columns, chance.choices(range(3), k=3))
            expected = [[numpy.nan if v == -(2**63) else v / 100.0 for v in c] for c in columns]
            wanted = chance.sample(range(3), chance.randint(1, 3))
            decoded = decoder.rows(frame, [2] * 3, wanted)
            numpy.testing.assert_array_equal(decoded.T, [expected[i] for i in wanted])
            self.assertRaises(motord.chunks.DamagedChunk, decoder.rows, frame[:-1], [2] * 3, wanted)


class DownloadTest(BenchTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start()
        address = f"127.0.0.1:{self.daemon.port}"
        self.motor = self.enterContext(motord.connect(address, timeout_s=60))
        self.motor.set_speed(numpy.int64(30))
        self.daemon.wait_for(lambda status: status["log"]["samples"] > 1100)
        self.motor.stop()
        self.daemon.wait_for(lambda status: not status["log"]["live"])

    def test_chunks_and_pages_of_rows_both_equal_motorctls_log(self):
        expected = rows_of(self.daemon.ctl("log").stdout)
        for decoder in (motord.chunks.find_decoder(), None):
            with mock.patch.multiple(motord.log, PAGE_ROWS=100, find_decoder=lambda: decoder):
                log = self.motor.log()
                part = self.motor.log(1, columns=["duty", "tick"], from_s=0.1, to_s=1.05)
                self.assertEqual(len(self.motor.log(from_s=1000).to_pandas()), 0)
                self.assertRaisesRegex(motord.RpcError, "sped", self.motor.log, columns=["sped"])
            for column in expected[0]:
                self.assertEqual(list(log[column]), [row[column] for row in expected], column)
            table = log.to_pandas().query("100 <= tick < 1050")
            numpy.testing.assert_array_equal(part.to_numpy(), table[["duty", "tick"]])
            self.assertRaisesRegex(KeyError, "only duty, tick", part.__getitem__, "t_s")

    def test_a_download_carries_on_over_cut_links(self):
        whole = self.motor.log()
        for decoder in (motord.chunks.find_decoder(), None):
            relay = CuttingRelay(self.daemon.port, 8000)
            address = motord.address.Address(port=relay.port)
            with mock.patch.multiple(motord.log, PAGE_ROWS=20, find_decoder=lambda: decoder):
                log = motord.log.download(address, {}, retry_s=60)
            self.assertEqual(relay.cuts, 3)
            self.assertTrue(log.values.tobytes() == whole.values.tobytes())

        address = motord.address.Address(port=CuttingRelay(self.daemon.port, 8000).port)
        with self.assertRaisesRegex(ConnectionError, "did not return in 0 s"):
            motord.log.download(address, {}, retry_s=0)

    def test_a_damaged_chunk_becomes_a_gap(self):
        whole = self.motor.log()
        with closing(sqlite3.connect(self.folder / "state/log.sqlite", timeout=30)) as store, store:
            store.execute("UPDATE chunks SET data = substr(data, 1, 50) WHERE first_tick < 1000")
        rest = self.motor.log()
        self.assertEqual({gap["reason"] for gap in rest.gaps}, {"damaged"})
        self.assertEqual(len(rest) + sum(gap["samples"] for gap in rest.gaps), len(whole))
