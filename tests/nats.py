"""A real nats-server on loopback."""

import json
import shutil
import subprocess

import pytest

from tests.running import wait_until

PROGRAM = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")


class NatsServer:
    """Use it in `with`. It keeps its port when it is started again."""

    def __init__(self, folder, configuration="", *, jetstream=True):
        if PROGRAM is None:
            pytest.skip("needs nats-server (apt-get install nats-server)")
        self.folder, self.port, self.process = folder, -1, None
        folder.mkdir(exist_ok=True)
        streams = f'jetstream {{ store_dir: "{folder}", max_memory_store: 512MB }}\n'
        (folder / "server.conf").write_text(streams * jetstream + configuration)

    @property
    def url(self):
        return f"nats://127.0.0.1:{self.port}"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        command = [PROGRAM, "-c", self.folder / "server.conf", "-a", "127.0.0.1"]
        command += ["-p", str(self.port), "--ports_file_dir", self.folder]
        self.process = subprocess.Popen([*command, "-l", self.folder / "server.log"])
        self.port = wait_until(self._listening_port, 60)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _listening_port(self):
        assert self.process.poll() is None, "nats-server did not start"
        try:
            file = self.folder / f"nats-server_{self.process.pid}.ports"
            return int(json.loads(file.read_text())["nats"][0].rpartition(":")[2])
        except (OSError, ValueError):
            return None
