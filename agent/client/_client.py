"""Reaching the daemon that holds a store."""

import json
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Self

from pydantic import BaseModel

from agent.client.requests import ImportRequest, Question, Sequel, as_sent
from agent.ingest.importer import Imported, Progress
from agent.recordings import Problem
from agent.runtime import LiveParameters, Reply
from agent.settings import Mode, Settings
from graph_store import Store, StoreBusyError, TourgraphError
from modules.services.threads import in_thread

ADDRESS_FILE = "daemon.json"
_QUIET_SECONDS, _PATIENCE_SECONDS = 5.0, 30.0


class DaemonClient:
    def __init__(self, port: int, settings: Settings | None = None, token: str = "") -> None:
        """Of `settings`, the mode, parameters and prompts that were set go with each question."""
        self._port, self._token = port, token
        self._settings = settings or Settings()
        self._own = LiveParameters(self._settings)

    @classmethod
    def of(cls, store: Path, settings: Settings | None = None) -> Self | None:
        """None unless a daemon has this store."""
        try:
            address = json.loads((store / ADDRESS_FILE).read_text())
            port, token = int(address["port"]), str(address.get("owner_token", ""))
        except (OSError, ValueError, KeyError, TypeError):
            return None
        try:
            Store(store, write=True, create=False).close()
        except StoreBusyError:
            with socket.socket() as probe:
                is_listening = probe.connect_ex(("127.0.0.1", port)) == 0
            return cls(port, settings, token) if is_listening else None
        # It was left by a daemon that was killed, or came with a copy of the store.
        (store / ADDRESS_FILE).unlink(missing_ok=True)
        return None

    async def ask(
        self,
        text: str,
        conversation: str | None = None,
        *,
        mode: Mode | None = None,
        parameters: Mapping[str, Any] | None = None,
        prompts: Mapping[str, str] | None = None,
        on_piece: Callable[[str], None] | None = None,
        is_visitor: bool = False,
    ) -> Reply:
        settings = self._settings
        question = Question.model_construct(  # The daemon checks it, and says what is wrong.
            text=text,
            conversation=conversation,
            mode=mode or (settings.mode if "mode" in settings.model_fields_set else None),
            parameters={**self._own.parameters, **(parameters or {})},
            prompts=self._own.prompts | dict(prompts or {}),
            is_visitor=is_visitor,
        )
        fields = await in_thread(lambda: self.post("/api/ask", question))
        return Reply(error=fields.pop("fault", None), **fields)

    async def sequel(self, reply: str) -> Reply | None:
        fields = await in_thread(lambda: self.post("/api/sequel", Sequel(reply=reply)))
        return Reply(error=fields.pop("fault", None), **fields) if fields else None

    def import_recording(
        self, request: ImportRequest, report: Callable[[Progress | Problem], None]
    ) -> Imported:
        for event in self._lines("/api/import", request):
            if "imported" in event:
                return Imported(**event["imported"])
            ((kind, fields),) = event.items()
            report(Progress(**fields) if kind == "progress" else Problem(**fields))
        raise TourgraphError("the daemon stopped during the import; run it again to carry on")

    def post(self, route: str, request: BaseModel) -> dict[str, Any]:
        (result,) = self._lines(route, request)
        return result

    def _lines(self, route: str, request: BaseModel) -> Iterator[dict[str, Any]]:
        """An import or a wizard may take any time, so only a check of health has a deadline."""
        import urllib3  # A command that finds no daemon does without it.

        body, lines = as_sent(request.model_dump()), SimpleQueue[bytes | Exception]()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self._token}"}
        headers["Connection"] = "close"  # Or the server might close an idle one as it is reused.
        pool = urllib3.HTTPConnectionPool(
            "127.0.0.1", self._port, _PATIENCE_SECONDS, headers=headers, retries=False, maxsize=2
        )

        def receive() -> None:
            try:
                with pool.urlopen(
                    "POST", route, body, timeout=None, preload_content=False
                ) as reply:
                    for line in reply:
                        lines.put(line)
                lines.put(b"")
            except Exception as error:
                lines.put(error)

        def next_line() -> bytes:
            while True:
                with suppress(Empty):
                    if isinstance(line := lines.get(timeout=_QUIET_SECONDS), Exception):
                        raise line
                    return line
                pool.request("GET", "/health")

        Thread(target=receive, daemon=True).start()
        try:
            with pool:
                for event in map(json.loads, iter(next_line, b"")):
                    if "error" in event:
                        raise TourgraphError(event["error"])
                    yield event
        except (OSError, urllib3.exceptions.HTTPError, ValueError) as error:
            cause = error.__context__ or error
            raise TourgraphError(
                f"the daemon on port {self._port} does not answer: {cause}"
            ) from error
