"""A tablet that fetches its page, from this machine only, and runs no script."""

from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address
from urllib.parse import urlsplit, urlunsplit

from agent.robots.stand_in._state import Fault

_LOAD_SECONDS = 8.0
_LONGEST_PAGE = 100_000


class Tablet:
    def __init__(self, faults: set[Fault], tell: Callable[[str], None]) -> None:
        self._faults = faults
        self._tell = tell
        self._orders = 0
        self.shown: tuple[str, str] | None = None
        """The URL and what came from it."""

    def show(self, url: str) -> bool:
        self.hide()
        order = self._orders
        page = None if "tablet-offline" in self._faults else _fetch(url)
        # It may have been hidden while it loaded.
        if page is not None and order == self._orders:
            self.shown = url, page
            self._tell(f"The tablet shows {url}")
        return page is not None

    def hide(self) -> None:
        self._orders += 1
        self.shown = None


def _fetch(url: str) -> str | None:
    """Follows no redirect and uses no proxy, since either could lead off this machine."""
    try:
        parts = urlsplit(url)
        host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
        if parts.scheme != "http" or not ip_address(host).is_loopback:
            return None
        with closing(HTTPConnection(host, parts.port or 80, timeout=_LOAD_SECONDS)) as connection:
            connection.request("GET", urlunsplit(("", "", parts.path or "/", parts.query, "")))
            response = connection.getresponse()
            page = response.read(_LONGEST_PAGE).decode(errors="replace")
    except (OSError, HTTPException, ValueError):
        return None
    return page if response.status == 200 else None
