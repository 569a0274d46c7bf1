"""A WebSocket client that does only what it is told, so that it can also behave badly."""

import http.client
import json
import os
import socket
import ssl
import struct

from bench import RpcError

CONTINUATION, TEXT, CLOSE, PING, PONG = 0, 1, 8, 9, 10


def open_link(port, host="127.0.0.1", tls=False):
    link = socket.create_connection((host, port), timeout=30)
    if not tls:
        return link
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context.wrap_socket(link)


def fetch(link, path, method="GET", **headers):
    """Returns the response, with its body as `body`, and closes the link."""
    connection = http.client.HTTPConnection(*link.getpeername()[:2])
    connection.sock = link
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        return response
    finally:
        connection.close()


class WebSocket:
    def __init__(self, link, **headers):
        """A header that is None is left out."""
        self.socket = link
        self.input = link.makefile("rb")
        host = headers.get("Host", "{}:{}".format(*link.getpeername()))
        headers = {
            "Host": host,
            "Origin": ("https://" if isinstance(link, ssl.SSLSocket) else "http://") + host,
            "Connection": "keep-alive, Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Key": "AAECAwQFBgcICQoLDA0ODw==",
            "Sec-WebSocket-Version": "13",
            **headers,
        }
        lines = [f"{name}: {value}\r\n" for name, value in headers.items() if value is not None]
        link.sendall(f"GET /rpc HTTP/1.1\r\n{''.join(lines)}\r\n".encode())
        self.status = int(self.input.readline().split()[1])
        self.headers = http.client.parse_headers(self.input)

    def send(self, payload, kind=TEXT, last=True):
        size, mask = len(payload), os.urandom(4)
        if size < 126:
            length = bytes([0x80 | size])
        elif size < 65536:
            length = struct.pack("!BH", 0xFE, size)
        else:
            length = struct.pack("!BQ", 0xFF, size)
        masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload))
        self.socket.sendall(bytes([0x80 * last | kind]) + length + mask + masked)

    def frame(self):
        """The next frame's kind and payload; None once the server has closed."""
        try:
            head = self.input.read(2)
        except ConnectionResetError:
            return None
        if len(head) < 2:
            return None
        size = head[1]
        if size >= 126:
            size = int.from_bytes(self.input.read(2 if size == 126 else 8), "big")
        return head[0] & 0x0F, self.input.read(size)

    def receive(self):
        """The next message, as JSON; None once the server has closed. It answers pings."""
        while (frame := self.frame()) and frame[0] == PING:
            self.send(frame[1], PONG)
        return json.loads(frame[1]) if frame and frame[0] == TEXT else None

    def call(self, method, **params):
        self.send(request_bytes(method, **params))
        while "id" not in (response := self.receive()):
            pass
        if "error" in response:
            raise RpcError(response["error"])
        return response["result"]

    def close(self):
        self.input.close()
        self.socket.close()


def request_bytes(method, **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.dumps(request, indent=1).encode()
