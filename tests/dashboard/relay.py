"""A TCP relay between the browser and motord, which stands for a network that can fail."""

import math
import select
import socket
import threading
import time


class Relay:
    def __init__(self, port):
        self.target = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.flowing = threading.Event()  # Clear it, and bytes wait as on a silent network.
        self.flowing.set()
        self.bytes_per_s = math.inf
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            threading.Thread(target=self.carry, args=[client], daemon=True).start()

    def carry(self, client):
        try:
            with client, socket.create_connection(("127.0.0.1", self.target)) as server:
                while True:
                    for source in select.select([client, server], [], [])[0]:
                        data = source.recv(1 << 13)
                        self.flowing.wait()
                        time.sleep(len(data) / self.bytes_per_s)
                        if not data:
                            return
                        (server if source is client else client).sendall(data)
        except OSError:
            pass

    def close(self):
        self.flowing.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
