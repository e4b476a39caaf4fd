"""The files in deployments/, each read by the program that it is for."""

import asyncio
import json
import re
import shlex
import shutil
import ssl
import subprocess
import sys

import nats
import pytest
import typer
from nats.js.api import StorageType
from nats.js.errors import APIError

from agent.cli._commands import Commands
from agent.settings import load_settings
from tests.running import ROOT, wait_until

EXAMPLES = ROOT / "deployments"
SERVICES = sorted(EXAMPLES.glob("systemd/*.service"))


def program(name):
    return (
        shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"needs {name}")
    )


def make_secrets(folder, *names):
    program("openssl")
    command = [EXAMPLES / "make-secrets.sh", folder, *names]
    return subprocess.run(command, capture_output=True, text=True)


def assert_is_understood(name, *arguments):
    """Raises if the command, or one of its flags, does not exist."""
    command = Commands().get_command(typer.Context(Commands()), name)
    command.make_context(name, list(arguments))


def test_the_example_settings_load():
    assert load_settings(EXAMPLES / "tourgraph.toml").site.is_file()
    workers = load_settings(EXAMPLES / "workers.toml").workers
    assert (workers.run("detector"), workers.ca) == (True, EXAMPLES / "ca.pem")


@pytest.mark.slow
@pytest.mark.parametrize("unit", SERVICES, ids=lambda unit: unit.stem)
def test_a_units_command_is_understood(unit):
    _, *arguments = shlex.split(re.search("^ExecStart=(.*)", unit.read_text(), re.MULTILINE)[1])
    assert_is_understood(*arguments)


@pytest.mark.slow
def test_systemd_accepts_the_units_and_finds_them_hardened(tmp_path):
    analyze = program("systemd-analyze")
    for unit in EXAMPLES.glob("systemd/*"):
        text = unit.read_text().replace("/opt/tourgraph/bin/tourgraph", sys.executable)
        (tmp_path / unit.name).write_text(text)
    units = [*tmp_path.glob("*.service"), *tmp_path.glob("*.timer")]
    verified = subprocess.run([analyze, "verify", *units], capture_output=True, text=True)
    # A misspelt key is only a warning.
    assert verified.returncode == 0 and "tourgraph" not in verified.stderr, verified.stderr
    rate = [analyze, "security", "--offline=true", "--threshold=20"]
    for unit in SERVICES:
        rated = subprocess.run([*rate, unit], capture_output=True, text=True)
        assert rated.returncode == 0, rated.stdout + rated.stderr


@pytest.mark.slow
def test_compose_reads_its_file(tmp_path, monkeypatch):
    compose = [shutil.which("docker-compose")]
    if not compose[0]:
        compose = [program("docker"), "compose"]
        if subprocess.run([*compose, "version"], capture_output=True).returncode:
            pytest.skip("needs Docker Compose")
    folder = shutil.copytree(EXAMPLES, tmp_path / "copy", ignore=shutil.ignore_patterns("secrets"))
    make_secrets(folder / "secrets").check_returncode()
    read = json.loads(subprocess.check_output([*compose, "config", "--format=json"], cwd=folder))
    for mounted in (*read["configs"].values(), *read["secrets"].values()):
        assert (folder / mounted["file"]).is_file()
    monkeypatch.setenv("TOURGRAPH_STORE", "as in the image")
    for name in ("daemon", "worker"):
        assert read["services"][name]["environment"]["TOURGRAPH_WORKERS_PASSWORD"]
        assert_is_understood(*read["services"][name]["command"])


@pytest.mark.slow
def test_secrets_are_never_overwritten_or_left_half_made(tmp_path):
    (tmp_path / "kept").touch()
    assert make_secrets(tmp_path).returncode
    for wrong in ("a,DNS:b", "1.2"):
        assert make_secrets(tmp_path / "new", wrong).returncode
    assert [file.name for file in tmp_path.iterdir()] == ["kept"]


@pytest.fixture
def server(tmp_path):
    """The example's nats-server, with `tmp_path` for /etc. Gives its URL."""
    make_secrets(tmp_path / "nats", "lab.test", "192.0.2.7").check_returncode()
    file = tmp_path / "nats-server.conf"
    file.write_text((EXAMPLES / file.name).read_text().replace("/etc/", f"{tmp_path}/"))
    command = [program("nats-server"), "--config", file, "--addr", "127.0.0.1", "--port", "-1"]
    log = tmp_path / "log"
    log.touch()
    with subprocess.Popen([*command, "--log", log], env={"TMPDIR": str(tmp_path)}) as process:

        def address():
            assert process.poll() is None, log.read_text()
            return re.search(r"client connections on (\S+)\n", log.read_text())

        try:
            yield f"tls://{wait_until(address, 60)[1]}"
        finally:
            process.kill()


@pytest.mark.slow
async def test_the_nats_server_lets_in_only_its_user_and_writes_no_stream_to_disk(server, tmp_path):
    refusals = asyncio.Queue()
    trust = ssl.create_default_context(cafile=tmp_path / "nats/ca.pem")
    options = {"tls": trust, "allow_reconnect": False, "error_cb": refusals.put}
    for login in ({}, {"user": "tourgraph", "password": "wrong"}):
        with pytest.raises(nats.errors.Error, match="Authorization Violation"):
            await nats.connect(server, **options, **login)
    password = (tmp_path / "nats/secrets.env").read_text().strip().partition("=")[2]
    async with await nats.connect(server, **options, user="tourgraph", password=password) as client:
        streams = client.jetstream()
        pictures = await streams.create_object_store("tourgraph", storage=StorageType.MEMORY)
        await pictures.put("a", bytes(300_000))
        assert (await pictures.get("a")).data == bytes(300_000)
        with pytest.raises(APIError, match="insufficient storage"):
            await streams.add_stream(name="kept", subjects=["tourgraph.kept"], max_bytes=1000)
        await client.publish("elsewhere")
        while "permissions violation" not in str(await asyncio.wait_for(refusals.get(), 30)):
            pass
