"""A study's folder: its definition, a folder for each participant, and the results."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from string import Template
from typing import Self

from filelock import FileLock, Timeout
from pydantic import ValidationError

from agent.research.study._definition import Definition, read_definition
from agent.research.study._order import next_order
from agent.research.study._records import Dialogue, Participant
from graph_store import PRIVATE_FOLDER, Store, TourgraphError, private_opener
from modules.services.language_models import default_spec

DEFINITION, RECORD, FROZEN = "study.toml", "record.json", "tour"
_ID = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")


class Study:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.file = self.folder / DEFINITION
        self.people = self.folder / "participants"
        if not self.file.is_file() and not self.people.is_dir():
            raise TourgraphError(f"there is no study in {folder}; `tourgraph study new` makes one")

    @classmethod
    def create(cls, folder: Path, *, preamble: str = "", seed: int | None = None) -> Self:
        """With the paper's conditions."""
        if (folder / DEFINITION).exists() or (folder / "participants").exists():
            raise TourgraphError(f"there is a study in {folder} already; choose another folder")
        text = Template(resources.files(__package__).joinpath(DEFINITION).read_text()).substitute(
            seed=secrets.randbelow(10_000) if seed is None else seed,
            backend=default_spec().partition(":")[0],
        )
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        (folder / DEFINITION).write_text(preamble + text, encoding="utf-8")
        return cls(folder)

    def definition(self) -> Definition:
        """It is refused if it is not the one under which the participants took part."""
        definition = read_definition(self.file)
        for participant in self.participants()[:1]:
            if changes := definition.changes_since(participant.definition):
                raise TourgraphError(
                    f"the study has changed since {participant.id} took part: {'; '.join(changes)}."
                    f" Put it back as {self.home(participant.id) / RECORD} has it, or begin"
                    " another study"
                )
        return definition

    def participants(self) -> list[Participant]:
        """Those whose tour is over."""
        found = [_read(file) for file in sorted(self.people.glob(f"*/{RECORD}"))]
        for other in found[1:]:
            if changes := other.definition.changes_since(found[0].definition):
                raise TourgraphError(
                    f"{found[0].id} and {other.id} are from different studies, and cannot be"
                    f" mixed: {'; '.join(changes)}"
                )
        return found

    def participant(self, id: str) -> Participant | None:
        file = self.home(id) / RECORD
        return _read(file) if file.exists() else None

    def home(self, id: str) -> Path:
        """The folder that holds all of a participant's data."""
        if not _ID.fullmatch(id):
            raise TourgraphError(
                f"{id!r} cannot be a participant's id; use a pseudonym such as P01: a letter, then"
                " up to 31 letters, digits, - or _"
            )
        for other in self.people.glob("*"):
            if other.name != id and other.name.lower() == id.lower():
                raise TourgraphError(f"write {other.name}, or choose an id that is less like it")
        return self.people / id

    def store_of(self, id: str, number: int) -> Path:
        """Of their dialogue with this number, from 1."""
        return self.home(id) / f"dialogue-{number}"

    def frozen_seq(self, id: str) -> int:
        """In each of their dialogues' stores, the changes after this one are the dialogue's."""
        with Store(self.home(id) / FROZEN) as frozen:
            return frozen.view().seq

    def result(self, name: str) -> Path:
        return _private(self.folder / "results") / name

    @contextmanager
    def holding(self, id: str) -> Iterator[Path]:
        """A participant's folder, for this process alone."""
        home = self._made_home(id)
        try:
            held = FileLock(home / "session.lock", timeout=0).acquire()
        except Timeout:
            raise TourgraphError(f"another command is at work on {id}; stop it first") from None
        with held:
            yield home

    def enrol(self, id: str, definition: Definition) -> Participant:
        with FileLock(self.people / ".orders.lock"):
            others = self.participants()
            if others and definition.changes_since(others[0].definition):
                raise TourgraphError("the study changed during the tour; run this again")
            order = next_order(definition.names, definition.seed, (each.order for each in others))
            dialogues = [Dialogue(condition=name) for name in order]
            self.save(participant := Participant(id=id, definition=definition, dialogues=dialogues))
        return participant

    def save(self, participant: Participant) -> None:
        """Whole or not at all."""
        draft = self._made_home(participant.id) / f"{RECORD}.new"
        with open(draft, "w", encoding="utf-8", opener=private_opener) as file:
            file.write(participant.model_dump_json(indent=1))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(draft.with_name(RECORD))

    def _made_home(self, id: str) -> Path:
        home = self.home(id)
        _private(self.people)
        return _private(home)


def _private(folder: Path) -> Path:
    folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
    with suppress(PermissionError):  # Some file systems have no modes.
        folder.chmod(PRIVATE_FOLDER)
    return folder


def home_around(store: Path) -> Path | None:
    """The participant's folder, if the store is one of a study's."""
    home = store.resolve().parent
    return home if (home / RECORD).exists() else None


def _read(file: Path) -> Participant:
    try:
        participant = Participant.model_validate_json(file.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise TourgraphError(f"{file} is damaged: {where} {problem['msg'].lower()}") from None
    if participant.id != file.parent.name:
        raise TourgraphError(f"{file} is the record of {participant.id}; give its folder that name")
    if sorted(participant.order) != sorted(participant.definition.names):
        raise TourgraphError(f"{file} is damaged: it needs one dialogue for each condition")
    return participant
