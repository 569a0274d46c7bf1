"""A small disk for the daemon's state, which something else fills and frees again."""

import errno
import os
import subprocess
from contextlib import contextmanager

from actor import Actor
from bench import RpcError


@contextmanager
def small_disk(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m,mode=700", "soak", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class DiskFiller(Actor):
    def __init__(self, soak):
        super().__init__(soak)
        self.filler = soak.state / "filler"
        self.changes = 0  # Odd while the disk is full.

    def step(self):
        self.pause(10, 70)
        if not self.going():
            return
        self.changes += 1
        self.do_one_of({self.fill_to_the_last_byte: 2, self.fill_nearly: 1})
        self.pause(1, 15)
        self.filler.unlink()
        self.changes += 1

    def fill_to_the_last_byte(self):
        self.fill(0)

    def fill_nearly(self):
        self.fill(self.random.randrange(4096, 1_500_000))

    def fill(self, leave_bytes):
        disk = os.statvfs(self.soak.state)
        with open(self.filler, "wb", buffering=0) as filler:
            try:
                filler.write(bytes(disk.f_bavail * disk.f_frsize - leave_bytes))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    @contextmanager
    def excusing_failure(self):
        """A request that writes may be refused for lack of space, but only while there is none."""
        before = self.changes
        try:
            yield
        except RpcError as error:
            was_full = before % 2 == 1 or self.changes != before
            if not (was_full and ("No space left" in str(error) or "disk is full" in str(error))):
                raise
