"""A self-signed certificate, since browsers give the camera only to secure pages."""

import ipaddress
import socket
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from graph_store import private_opener
from modules.services.hub import cache_dir

_LIFE = timedelta(days=390)
"""Phones refuse certificates that last much longer."""


def own_certificate(hosts: Iterable[str]) -> Path:
    """A PEM file with its key. It is kept, so that a browser has to be told to trust it once."""
    file, now = cache_dir() / "console.pem", datetime.now(UTC)
    names = [_name(host) for host in dict.fromkeys([*hosts, socket.gethostname(), "localhost"])]
    try:
        kept = x509.load_pem_x509_certificate(file.read_bytes())
        known = kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if set(names) <= set(known) and kept.not_valid_after_utc > now + timedelta(days=30):
            return file
    except (OSError, ValueError, x509.ExtensionNotFound):
        pass
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "tourgraph")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _LIFE)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "wb", opener=private_opener) as output:
        output.write(certificate.public_bytes(pem))
        output.write(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return file


def fingerprint(file: Path) -> str:
    certificate = x509.load_pem_x509_certificate(file.read_bytes())
    return certificate.fingerprint(hashes.SHA256()).hex(":").upper()


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())
