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
from nats.js.errors import APIError

from agent.cli._commands import Commands
from agent.settings import WORKERS_PASSWORD_VARIABLE, WorkersSettings, load_settings
from agent.workers._server import connect
from graph_store import Change, Node, Store
from tests.running import COMMAND, ROOT, wait_until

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


def commands_of(unit):
    text = (EXAMPLES / f"systemd/{unit}.service").read_text()
    return [shlex.split(line) for line in re.findall(r"^ExecStart\w*=(.*)", text, re.MULTILINE)]


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["tourgraph", "tourgraph-worker"])
def test_a_units_command_is_understood(unit):
    ((_, *arguments),) = commands_of(unit)
    assert_is_understood(*arguments)


@pytest.mark.slow
def test_the_backup_unit_keeps_the_last_two(store, tmp_path):
    before, (_, *arguments), after = commands_of("tourgraph-backup")
    arguments[arguments.index("--store") + 1] = store.folder
    backups = tmp_path / "backups"
    for left in ("new", "previous", "latest"):
        (backups / left).mkdir(parents=True)
        (backups / left / f"was {left}").touch()
    seq = store.add(Change([Node("note:a", "note", observed_at=0)]))
    for command in (before, [*COMMAND, *arguments], after):
        subprocess.run(command, cwd=backups, check=True)
    assert sorted(folder.name for folder in backups.iterdir()) == ["latest", "previous"]
    assert [file.name for file in (backups / "previous").iterdir()] == ["was latest"]
    with Store(backups / "latest") as copy:
        assert copy.view().seq == seq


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
        with pytest.raises(APIError, match="insufficient storage"):
            await streams.add_stream(name="kept", subjects=["tourgraph.kept"], max_bytes=1000)
        await client.publish("elsewhere")
        while "permissions violation" not in str(await asyncio.wait_for(refusals.get(), 30)):
            pass


@pytest.mark.slow
async def test_a_daemon_and_a_worker_can_share_a_picture_on_it(server, tmp_path, monkeypatch):
    name, _, password = (tmp_path / "nats/secrets.env").read_text().strip().partition("=")
    assert name == WORKERS_PASSWORD_VARIABLE
    monkeypatch.setenv(name, password)
    settings = WorkersSettings(url=server, user="tourgraph", ca=tmp_path / "nats/ca.pem")
    daemon, worker = await connect(settings), await connect(settings)
    await daemon.put("picture", bytes(2_000_000))
    assert await worker.get("picture") == bytes(2_000_000)
    await asyncio.gather(daemon.close(), worker.close())
