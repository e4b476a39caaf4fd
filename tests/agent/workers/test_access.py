import asyncio
import base64
import ipaddress
import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import nkeys
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from agent.cli.doctor import examine
from agent.runtime.models import needed_models
from agent.settings import WORKERS_PASSWORD_VARIABLE, load_settings
from agent.workers import Services, Worker
from agent.workers._server import RefusedError
from graph_store import TourgraphError
from tests.nats import NatsServer
from tests.running import ROOT, tourgraph
from tests.scripted_workers import Eyes, settings_for, working

pytestmark = pytest.mark.slow

PASSWORD = "correct-horse-battery"
LOGIN = f"""authorization {{ users: [{{ user: lab, password: "{PASSWORD}", permissions: {{
    publish: ["tourgraph.>", "$O.tourgraph.>", "$JS.API.>", "$JS.ACK.>", "$JS.FC.>", "_INBOX.>"],
    subscribe: ["tourgraph.>", "_INBOX.>"] }} }}] }}
"""


def certificate(file):
    """Self-signed for 127.0.0.1, with its key in the same file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, file.stem)])
    address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1)
        .not_valid_before(now - timedelta(1))
        .not_valid_after(now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([address]), False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    file.write_bytes(signed.public_bytes(pem) + private)
    return file


@pytest.fixture
def trusted(tmp_path):
    return certificate(tmp_path / "lab.pem")


async def refusal(url, **workers):
    with pytest.raises(RefusedError) as caught:
        async with asyncio.timeout(30):
            await Worker(settings_for(url, **workers), Services(Eyes())).run()
    return str(caught.value)


async def assert_works(settings, remote):
    eyes = Eyes()
    async with working(settings, eyes):
        await asyncio.to_thread(remote(settings).detector().regions, eyes.pictures[0])
    assert eyes.pictures_seen == 1


async def test_with_a_login_and_tls_strangers_are_refused(
    tmp_path, trusted, remote, monkeypatch, caplog
):
    tls = f'tls {{ cert_file: "{trusted}", key_file: "{trusted}" }}\n'
    caplog.set_level("DEBUG")
    with NatsServer(tmp_path / "nats", tls + LOGIN) as server:
        url, other = server.url.replace("nats", "tls"), certificate(tmp_path / "other.pem")
        assert "refused the login" in await refusal(url, ca=trusted)
        assert "set together" in await refusal(url, ca=trusted, user="lab")
        monkeypatch.setenv(WORKERS_PASSWORD_VARIABLE, f"not-{PASSWORD}")
        wrong = await refusal(url, ca=trusted, user="lab")
        assert "refused the login" in wrong
        stranger = remote(settings_for(url, ca=trusted, user="lab")).detector()
        with pytest.raises(TourgraphError, match="refused the login"):
            await asyncio.to_thread(stranger.words, ["mug"])
        monkeypatch.setenv(WORKERS_PASSWORD_VARIABLE, PASSWORD)
        assert "is not trusted" in await refusal(url, user="lab")
        assert "is not trusted" in await refusal(url, user="lab", ca=other)
        await assert_works(settings_for(url, user="lab", ca=trusted), remote)
    assert PASSWORD not in caplog.text + wrong


async def test_a_server_may_ask_for_the_clients_certificate(tmp_path, trusted, remote):
    files = ", ".join(f'{name}_file: "{trusted}"' for name in ("cert", "key", "ca"))
    with NatsServer(tmp_path / "nats", f"tls {{ {files}, verify: true }}") as server:
        for own in (None, certificate(tmp_path / "other.pem")):
            assert "workers.certificate" in await refusal(server.url, ca=trusted, certificate=own)
        await assert_works(settings_for(server.url, ca=trusted, certificate=trusted), remote)


async def test_a_server_without_tls_is_refused_by_those_who_want_it(server, trusted):
    assert "offers no TLS" in await refusal(server.url.replace("nats", "tls"))
    assert "offers no TLS" in await refusal(server.url, ca=trusted)


def keys(prefix):
    return nkeys.from_seed(bytearray(nkeys.encode_seed(os.urandom(32), prefix)))


def token(issuer, subject, kind, **claims):
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    body = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode()}
    body["nats"] = {"type": kind, "version": 2, **claims}
    parts = ({"typ": "JWT", "alg": "ed25519-nkey"}, body)
    signed = b".".join(encode(json.dumps(part).encode()) for part in parts)
    return (signed + b"." + encode(issuer.sign(signed))).decode()


def credentials(file, account):
    user = keys(nkeys.PREFIX_BYTE_USER)
    jwt = token(account, user, "user", subs=-1, data=-1, payload=-1)
    parts = {"NATS USER JWT": jwt, "USER NKEY SEED": user.seed.decode()}
    file.write_text("".join(f"-----BEGIN {n}-----\n{v}\n---END {n}---\n" for n, v in parts.items()))
    return file


async def test_a_credentials_file_logs_in(tmp_path, remote):
    operator = keys(nkeys.PREFIX_BYTE_OPERATOR)
    lab, system, unknown = (keys(nkeys.PREFIX_BYTE_ACCOUNT) for _ in range(3))
    limits = dict.fromkeys("subs data payload conn mem_storage streams consumer".split(), -1)
    accounts = {
        lab.public_key.decode(): token(operator, lab, "account", limits=limits),
        system.public_key.decode(): token(operator, system, "account"),
    }
    configuration = (
        f'operator: "{token(operator, operator, "operator")}"\nresolver: MEMORY\n'
        f"system_account: {system.public_key.decode()}\nresolver_preload: {json.dumps(accounts)}"
    )
    with NatsServer(tmp_path / "nats", configuration) as server:
        foreign = credentials(tmp_path / "foreign.creds", unknown)
        assert "refused the login" in await refusal(server.url, credentials=foreign)
        foreign.write_text(foreign.read_text().replace("\nSU", "\n!!"))
        assert "foreign.creds is damaged" in await refusal(server.url, credentials=foreign)
        own = credentials(tmp_path / "lab.creds", lab)
        await assert_works(settings_for(server.url, credentials=own), remote)


@pytest.mark.parametrize("setting", ["ca", "certificate", "key", "credentials"])
async def test_a_bad_file_is_named(server, tmp_path, setting):
    file = tmp_path / "secret.txt"
    assert f"cannot read {file}" in await refusal(server.url, **{setting: file})
    file.write_bytes(b"\xff\xfe nonsense")
    assert f"{file} is not a" in await refusal(server.url, **{setting: file})


async def test_a_server_without_jetstream_or_room_is_named(tmp_path):
    with NatsServer(tmp_path / "bare", jetstream=False) as server:
        assert "has no JetStream" in await refusal(server.url)
    small = f'jetstream {{ store_dir: "{tmp_path}", max_memory_store: 1MB }}'
    with NatsServer(tmp_path / "small", small, jetstream=False) as server:
        assert "288 MB" in await refusal(server.url)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (f'url = "nats://lab:{PASSWORD}@host"', WORKERS_PASSWORD_VARIABLE),
        (f'password = "{PASSWORD}"', WORKERS_PASSWORD_VARIABLE),
        ('url = "http://host"', "nats://HOST:PORT"),
        ('url = "nats://host:port"', "nats://HOST:PORT"),
        ('services = ["sight"]', "workers.services in .*'detector', 'speech' or 'language'"),
    ],
)
def test_bad_settings_are_named_without_their_secret(tmp_path, line, complaint):
    (file := tmp_path / "settings.toml").write_text(f"[workers]\n{line}")
    with pytest.raises(TourgraphError, match=complaint) as caught:
        load_settings(file)
    assert PASSWORD not in str(caught.value)


async def test_the_doctor_counts_the_workers_and_misses_no_remote_model(server):
    settings = settings_for(server.url, "detector", "speech")

    async def findings():
        return {f.subject: f"{f.state} {f.text}" async for f in examine(settings, None)}

    async with working(settings, Eyes()), working(settings, Eyes()):
        found = await findings()
    assert found["NATS"].startswith("ok")
    assert found["Detector"] == "ok studio at detail 0.52 on 2 workers"
    assert found["Speech"].startswith("failed no worker runs whisper:scripted; start")
    assert [model.job for model in needed_models(settings)] == ["Understanding", "How-to"]
    assert len(needed_models(settings, remote_too=True)) == 5
    server.kill()
    assert (await findings())["NATS"].endswith(f"{server.url}: connection refused")


def test_the_command_names_a_refusal_in_one_line(tmp_path):
    with NatsServer(tmp_path / "nats", LOGIN) as server:
        done = tourgraph("worker", "--nats", server.url, "--service", "speech")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "refused the login" in done.stderr


def test_one_machine_never_imports_nats(tmp_path):
    program = (
        "import sys, agent.cli.doctor; from agent.daemon import Daemon; Daemon(sys.argv[1]);"
        "assert not {'nats', 'agent.workers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path], cwd=ROOT, check=True)
