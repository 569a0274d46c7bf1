"""Clients that hit every limit of the API at once."""

import contextlib
import json
import socket
import threading

STATUS = b'{"jsonrpc":"2.0","id":1,"method":"status"}'
SEGMENTS = [{"type": "hold", "rpm": 1, "duration_s": 1}] * 1001
PROFILE = {"jsonrpc": "2.0", "id": 1, "method": "profile.run", "params": {"segments": SEGMENTS}}
# Each line, and words from its refusal. Empty objects swell most when parsed.
EXCESSES = [
    (b" " * (1 << 20) + STATUS, "limit of 1048576 bytes"),
    (b"[" * 100_000, "deeper than 32"),
    (b"[" + b"{}," * 349_000 + b"{}]", "1 to 100 requests"),
    (json.dumps(PROFILE).encode(), "1000"),
]


@contextlib.contextmanager
def every_limit_hit(connect):
    """Takes every seat with clients that never read, and adds a crowd of strangers."""

    def flood(link, line):
        with contextlib.suppress(OSError):
            while True:
                link.sendall(line + b"\n")

    lines = [line for line, _ in EXCESSES] + [STATUS, b"[" + b",".join([STATUS] * 100) + b"]"]
    links = [connect("control").socket for _ in range(63)]
    for _ in range(200):
        connect(None).socket.sendall(b"{" * 1000)
    threads = [
        threading.Thread(target=flood, args=(link, lines[index % len(lines)]))
        for index, link in enumerate(links)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        for link in links:
            link.shutdown(socket.SHUT_RDWR)
        for thread in threads:
            thread.join()
