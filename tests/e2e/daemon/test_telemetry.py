import json
import socket
from itertools import pairwise

from bench import BenchTest, Connection


def next_batch(connection):
    return json.loads(connection.lines.readline())["params"]


class TelemetryTest(BenchTest):
    def connect(self, daemon):
        connection = Connection(daemon.port)
        self.addCleanup(connection.close)
        return connection

    def test_32_clients_get_every_row_that_the_log_has(self):
        daemon = self.start()
        columns = ["tick", "speed_rpm", "duty"]
        clients = [self.connect(daemon) for _ in range(32)]
        for client in clients:
            result = client.call("telemetry.subscribe", columns=columns)
            self.assertEqual(result, {"columns": columns, "rate_hz": 1000})
        daemon.call("speed.set", rpm=30, timeout_s=1)
        daemon.wait_for(lambda status: status["log"]["run"] and not status["log"]["live"])
        logged = daemon.call("log.read", columns=columns, limit=20000)["rows"]
        self.assertGreater(len(logged), 100)
        for client in clients:
            rows, sequence = [], 0
            while (batch := next_batch(client))["run"] == 1 or not rows:
                self.assertEqual((batch["sequence"], batch["dropped"]), (sequence, 0))
                sequence += 1
                rows += batch["rows"] if batch["run"] == 1 else []
            self.assertEqual(rows, logged)

    def test_time_advances_while_idle(self):
        client = self.connect(self.start())
        self.assertEqual(client.call("telemetry.subscribe", rate_hz=100)["columns"][0], "uptime_s")
        times = [row[0] for _ in range(10) for row in next_batch(client)["rows"]]
        self.assertTrue(all(a < b for a, b in pairwise(times)), times)

    def test_one_that_stops_reading_is_told_of_its_gap(self):
        daemon = self.start("--set", "loop.rate_hz=10000")
        client = self.connect(daemon)
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        client.call("telemetry.subscribe")
        before = next_batch(client)
        # About 12 MB, which is more than the daemon and the kernel hold between them.
        enough = daemon.call("status")["timing"]["ticks"] + 60000
        daemon.wait_for(lambda status: status["timing"]["ticks"] > enough, most_s=120)
        while (batch := next_batch(client))["sequence"] == before["sequence"] + 1:
            self.assertLess(batch["sequence"], 10000)
            before = batch
        periods = round((batch["rows"][0][0] - before["rows"][-1][0]) * 10000) - 1
        missed = daemon.call("status")["timing"]["missed_ticks"]
        self.assertTrue(max(1, periods - missed) <= batch["dropped"] <= periods)
