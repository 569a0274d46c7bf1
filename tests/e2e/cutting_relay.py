"""A link that drops."""

import select
import socket
import threading


class CuttingRelay(threading.Thread):
    """Carries one connection at a time to a port, and cuts each after so many bytes of replies."""

    def __init__(self, port, most_bytes):
        super().__init__(daemon=True)
        self.target, self.most_bytes, self.cuts = port, most_bytes, 0
        self.server = socket.create_server(("127.0.0.1", 0))
        self.port = self.server.getsockname()[1]
        self.start()

    def run(self):
        while True:
            near = self.server.accept()[0]
            with near, socket.create_connection(("127.0.0.1", self.target)) as far:
                self.carry(near, far)

    def carry(self, near, far):
        # Only the first three are cut, so that a page of any size gets through in the end.
        left = self.most_bytes if self.cuts < 3 else 1 << 40
        while left > 0:
            source = select.select([near, far], [], [])[0][0]
            if not (data := source.recv(min(left, 65536))):
                return
            (far if source is near else near).sendall(data)
            left -= len(data) if source is far else 0
        self.cuts += 1
