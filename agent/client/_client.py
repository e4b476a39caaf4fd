"""Reaching the daemon that holds a store."""

import json
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from agent.client.requests import ImportRequest, Question, Sequel, as_sent
from agent.ingest.importer import Imported, Progress
from agent.recordings import Problem
from agent.runtime import Reply
from agent.runtime.live_parameters import Setup
from agent.settings import Mode, Settings
from graph_store import Store, StoreBusyError, TourgraphError
from modules.services.threads import in_thread

ADDRESS_FILE = "daemon.json"


class DaemonClient:
    def __init__(self, port: int, settings: Settings | None = None, token: str = "") -> None:
        """Of `settings`, the mode, parameters and prompts that were set go with each question."""
        self._port, self._token = port, token
        self._settings = settings or Settings()
        self._own = Setup(self._settings)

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
        body = as_sent(request.model_dump())
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self._token}"}
        try:
            with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
                connection.request("POST", route, body, headers)
                for line in connection.getresponse():
                    if "error" in (event := json.loads(line)):
                        raise TourgraphError(event["error"])
                    yield event
        except (OSError, HTTPException, ValueError) as error:
            raise TourgraphError(
                f"the daemon on port {self._port} does not answer: {error}"
            ) from error
