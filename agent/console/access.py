"""Who may call the daemon. These are pictures of people's offices."""

import ipaddress
import secrets
import socket
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.console import _throttle
from agent.console._throttle import Rate, Seats, TooManyError, client_of

_FORWARDING = ("forwarded", "x-forwarded-for", "x-real-ip")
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


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_from_this_machine(request: HTTPConnection) -> bool:
    """A proxy on this machine speaks for someone else."""
    is_relayed = any(name in request.headers for name in _FORWARDING)
    return is_loopback(client_of(request)) and is_loopback(_host_name(request)) and not is_relayed


class Guard:
    def __init__(
        self, app: ASGIApp, *, token: str | None, tablet_token: str, names: Collection[str] = ()
    ) -> None:
        """Without a `token` it serves this machine only. `names` are its other host names."""
        self._app, self._token, self._tablet_token = app, token, tablet_token
        own = socket.gethostname().lower()
        self._names = {own, f"{own.partition('.')[0]}.local", *map(str.lower, names)}
        self._rate, self._open = Rate(), Seats(_throttle.OPEN_REQUESTS, "requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            return
        request = HTTPConnection(scope)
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
        if not is_from_this_machine(request) and not path.startswith("/api/uploads/"):
            self._rate.count(client_of(request))
        return self._open.taken_by(client_of(request))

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
        if is_from_this_machine(request):
            return None
        if self._token is None:
            return _error(403, "only programs on this machine may call")
        if request.scope["scheme"] != "https":
            return _error(403, "use the https link that the daemon printed")
        cookie = f"__Host-tourgraph-{request.scope['server'][1]}"
        if path == "/" and _matches(given, self._token):
            welcome = RedirectResponse("/", 303)  # So that the token leaves the address bar.
            welcome.set_cookie(cookie, given, secure=True, httponly=True, samesite="lax")
            return welcome
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if _matches(bearer or request.cookies.get(cookie, ""), self._token):
            return None
        if path == "/":
            return PlainTextResponse("Please open the link that the daemon printed.", 401)
        return _error(401, "this needs the token; open the link that the daemon printed")

    def _is_own_name(self, host: str) -> bool:
        """Another site could point a name of its own at this machine, but not a number."""
        if is_loopback(host) or self._token is None:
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


def _matches(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())


def _error(status: int, text: str) -> Response:
    return JSONResponse({"error": text}, status)
