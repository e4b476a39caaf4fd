"""Who may call the daemon. These are pictures of people's offices."""

import ipaddress
import secrets
import socket
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.api import _throttle
from agent.api._peer import is_own_user
from agent.api._throttle import ConcurrencyLimit, Rate, TooManyError, client_of
from agent.daemon import is_loopback

_FORWARDING = ("forwarded", "x-forwarded-for", "x-real-ip")
_IS_OWNER = "tourgraph.is_owner"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:;"
        " frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # What was forgotten must not live on in a browser's cache.
    "Cache-Control": "no-store",
}


def is_from_owner(request: HTTPConnection) -> bool:
    """Whether `Guard` found the caller to be the daemon's own user, on this machine."""
    return bool(request.scope.get(_IS_OWNER))


def _is_from_this_machine(request: HTTPConnection) -> bool:
    """A proxy on this machine speaks for someone else."""
    is_relayed = any(name in request.headers for name in _FORWARDING)
    return is_loopback(client_of(request)) and is_loopback(_host_name(request)) and not is_relayed


def new_token() -> str:
    return secrets.token_urlsafe(18)


@dataclass(frozen=True)
class Access:
    token: str = field(default_factory=new_token)
    is_shared: bool = False
    """Whether other machines are served."""
    owner_token: str = field(default_factory=new_token)
    """It never leaves the store, so whoever has it can read the store anyway."""


class Guard:
    def __init__(
        self, app: ASGIApp, *, access: Access, tablet_token: str, names: Collection[str] = ()
    ) -> None:
        """`names` are this machine's other host names."""
        self._app, self._access, self._tablet_token = app, access, tablet_token
        own = socket.gethostname().lower()
        self._names = {own, f"{own.partition('.')[0]}.local", *map(str.lower, names)}
        self._rate, self._open = Rate(), ConcurrencyLimit(_throttle.OPEN_REQUESTS, "requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            return
        request = HTTPConnection(scope)
        scope[_IS_OWNER] = _is_from_this_machine(request) and (
            _matches(_bearer(request), self._access.owner_token)
            or is_own_user(scope["client"], scope["server"])
        )
        try:
            with self._admitted(request):
                await (self._refusal(request) or self._app)(scope, receive, send_with_headers)
        except TooManyError as error:
            refusal = JSONResponse({"error": str(error)}, 429, {"Retry-After": "1"})
            await refusal(scope, receive, send_with_headers)

    def _admitted(self, request: HTTPConnection) -> AbstractContextManager[None]:
        path = request.scope["path"]
        if path == "/api/stop":  # No flood may keep the robot from stopping.
            return nullcontext()
        # An upload's files come one by one, and have limits of their own.
        if not is_from_owner(request) and not path.startswith("/api/uploads/"):
            self._rate.count(client_of(request))
        return self._open.held_by(client_of(request))

    def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, path, method = request.headers, request.scope["path"], request.scope["method"]
        if not self._is_own_name(_host_name(request)):
            return _error(403, "the daemon does not answer to this host name; see console.names")
        is_link = method == "GET" and path == "/" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        origins = (None, *(f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")))
        if is_foreign or headers.get("origin") not in origins:
            return _error(403, "other sites' pages may not call the daemon")
        given = request.query_params.get("token", "")
        if path == "/tablet" or path.startswith("/tablet/"):
            is_allowed = method == "GET" and _matches(given, self._tablet_token)
            return None if is_allowed else _error(401, "this needs the tablet's token")
        return None if is_from_owner(request) else self._refusal_without_token(request, given)

    def _refusal_without_token(self, request: HTTPConnection, given: str) -> Response | None:
        is_local, is_secure = _is_from_this_machine(request), request.scope["scheme"] == "https"
        if not is_local and not self._access.is_shared:
            return _error(403, "only programs on this machine may call")
        if not is_local and not is_secure:
            return _error(403, "use the https link that the daemon printed")
        path, token = request.scope["path"], self._access.token
        cookie = f"{'__Host-' if is_secure else ''}tourgraph-{request.scope['server'][1]}"
        if path == "/" and _matches(given, token):
            welcome = RedirectResponse("/", 303)  # So that the token leaves the address bar.
            welcome.set_cookie(cookie, given, secure=is_secure, httponly=True, samesite="lax")
            return welcome
        if _matches(_bearer(request) or request.cookies.get(cookie, ""), token):
            return None
        advice = "open the link that the daemon printed"
        if is_local:
            advice = "open /?token=TOKEN, with the `token` in the store's daemon.json"
        if path == "/":
            return PlainTextResponse(f"Please {advice}.", 401)
        return _error(401, f"this needs the token; {advice}")

    def _is_own_name(self, host: str) -> bool:
        """Another site could point a name of its own at this machine, but not a number."""
        if is_loopback(host) or not self._access.is_shared:
            return is_loopback(host)
        try:
            return bool(ipaddress.ip_address(host))
        except ValueError:
            return host in self._names


def _host_name(request: HTTPConnection) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _bearer(request: HTTPConnection) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _matches(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())


def _error(status: int, text: str) -> Response:
    return JSONResponse({"error": text}, status)
