"""The client for an OpenAI-compatible server, and what its failures mean."""

import ipaddress
import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from graph_store import TourgraphError
from modules.protocols.errors import PromptTooLongError, ServiceUnavailableError
from modules.services.language_models import _extras

# Servers agree on no code for this.
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|(prompt|input) is too long"
    r"|maximum (context|model) length|exceed.{0,40}context (size|window|length)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Server:
    client: Any
    address: str
    is_loopback: bool


def connect() -> Server:
    """Build the client that the environment describes. Slow to import, but sends nothing."""
    _extras.require("openai", "openai")
    url, key = (os.environ.get(f"OPENAI_{name}", "").strip() for name in ("BASE_URL", "API_KEY"))
    if not url and not key:
        raise ServiceUnavailableError(
            "Set OPENAI_BASE_URL to a compatible server, or OPENAI_API_KEY to use OpenAI's."
        )
    url = url or "https://api.openai.com/v1"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ServiceUnavailableError("OPENAI_BASE_URL must look like http://127.0.0.1:8000/v1.")
    import openai

    local = is_loopback(parts.hostname)
    client = openai.AsyncOpenAI(
        base_url=url,
        api_key=key or "unused",
        # The client's own waits and retries know nothing of the caller's deadline.
        max_retries=0,
        timeout=openai.Timeout(None, connect=10),
        # After a failure, llama-cpp-python's server drops a connection that looks reusable.
        default_headers={"Connection": "close"},
        # A proxy would take the loopback address for its own.
        http_client=openai.DefaultAsyncHttpxClient(trust_env=not local),
    )
    # Imports on first use, which must not happen on the event loop.
    _ = client.chat.completions.with_streaming_response
    return Server(client, parts.netloc.rpartition("@")[2], local)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_too_long(error: Exception) -> bool:
    said = f"{getattr(error, 'body', None)} {error}"
    return getattr(error, "status_code", None) == 413 or bool(_TOO_LONG.search(said))


def explain(spec: str, server: Server | None, error: Exception) -> TourgraphError:
    if isinstance(error, TourgraphError):
        return error
    body = getattr(error, "body", None)
    said = body.get("message", body) if isinstance(body, dict) else error
    cause = " ".join(str(said).split())[:300] or type(error).__name__
    status = getattr(error, "status_code", None)
    if is_too_long(error):
        return PromptTooLongError(f"The prompt is too long for {spec}: {cause}")
    where = f" at {server.address}" if server else ""
    code = f" with status {status}" if status else ""
    hint = " (check OPENAI_API_KEY)" if status == 401 else ""
    return ServiceUnavailableError(f"{spec}{where} failed{code}{hint}: {cause}")
