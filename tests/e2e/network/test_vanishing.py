"""Clients that leave with requests unanswered, over every transport."""

import itertools
import socket
import struct

from bench import Connection
from guarded import GuardedTest
from web_socket import WebSocket, open_link, request_bytes


class VanishingTest(GuardedTest):
    def test_the_last_stop_runs_and_the_reservation_ends(self):
        daemon = self.start_guarded()
        for web, tls, reset in itertools.product([False, True], repeat=3):
            with self.subTest(web=web, tls=tls, reset=reset):
                link = open_link(daemon.web_port if web else daemon.port, tls=tls)
                # A reset discards whatever has not been sent yet.
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
                client = WebSocket(link) if web else Connection(daemon.port, link)
                client.call("auth", token=self.token())
                client.call("motor.reserve")
                client.call("speed.set", rpm=10)
                # Each waits for a tick, so most are answered into a dead socket.
                for method in ["timeout.renew"] * 8 + ["stop"]:
                    if web:
                        client.send(request_bytes(method))
                    else:
                        link.sendall(request_bytes(method).replace(b"\n", b"") + b"\n")
                client.close()
                status = daemon.wait_for(lambda status: status["reserved_by"] is None, most_s=10)
                self.assertEqual(status["state"], "idle")
