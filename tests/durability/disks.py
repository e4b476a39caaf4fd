"""Two ways to run out of room."""

import os
import resource
import subprocess
from contextlib import contextmanager, suppress

import pytest


@contextmanager
def small_disk(folder):
    """A real file system, where mounting is allowed. Yields a way to fill it for a while."""
    command = ["mount", "-t", "tmpfs", "-o", "size=32m", "tourgraph-test", folder]
    try:
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs the right to mount a tmpfs")

    @contextmanager
    def full():
        with (folder / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(2**20))
        assert os.statvfs(folder).f_bavail == 0
        try:
            yield
        finally:
            (folder / "ballast").unlink()

    try:
        yield full
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def size_limit(_):
    """For any user: for a while, this process can write no file past its first kilobyte."""

    @contextmanager
    def full():
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    yield full
