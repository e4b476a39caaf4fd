"""The parameters and prompts in force, which can change while the program runs."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import prompts
from agent.settings import Settings
from graph_store import TourgraphError
from modules.services.text_files import read_text
from verbalizer import Parameters, read_parameter_values

log = logging.getLogger(__name__)

_LONGEST_PROMPT = 20_000


def read_prompts(path: Path) -> dict[str, str]:
    """The templates in a folder, or the one in a file. A file's name says which it replaces."""
    files = _prompt_files(path)
    if not files:
        raise TourgraphError(f"there is no prompt in {path}: it needs a file such as tour.txt")
    found: dict[str, str] = {}
    for file in files:
        found |= checked_prompts({file.stem: read_text(file)}, str(file))
    return found


def checked_prompts(texts: Mapping[str, str], source: str = "") -> dict[str, str]:
    for name, text in texts.items():
        try:
            if len(text) > _LONGEST_PROMPT:
                raise ValueError(f"it is longer than {_LONGEST_PROMPT} characters")
            prompts.check(name, text)
        except ValueError as error:
            raise TourgraphError(f"{source or f'the prompt {name}'}: {error}") from None
    return {name: text.encode(errors="replace").decode() for name, text in texts.items()}


class LiveParameters:
    """It follows the files that the settings name. The latest change wins."""

    def __init__(self, settings: Settings) -> None:
        self._file, self._folder = settings.parameters_file, settings.prompts
        self._stamps = self._file_stamp(), self._folder_stamp()
        self._in_file = read_parameter_values(self._file)
        self._parameters = self._in_file | settings.parameters
        self._prompts = read_prompts(self._folder) if self._folder else {}

    @property
    def parameters(self) -> dict[str, Any]:
        """Only those that were set."""
        self._follow_files()
        return dict(self._parameters)

    @property
    def prompts(self) -> dict[str, str]:
        """Only the templates that replace built-in ones."""
        self._follow_files()
        return dict(self._prompts)

    def change(
        self, parameters: Mapping[str, Any] | None, prompts: Mapping[str, str] | None
    ) -> None:
        """Replace what is given. If any of it is refused, nothing changes."""
        values = self.parameters if parameters is None else parameters
        chosen = Parameters().with_values(values).as_dict()
        self._prompts = self.prompts if prompts is None else checked_prompts(prompts)
        self._parameters = {name: chosen[name] for name in values}

    def _follow_files(self) -> None:
        before, self._stamps = self._stamps, (self._file_stamp(), self._folder_stamp())
        try:
            if self._stamps[0] != before[0]:
                old, new = self._in_file, read_parameter_values(self._file)
                kept = {n: v for n, v in self._parameters.items() if old.get(n) == new.get(n)}
                self._in_file, self._parameters = new, new | kept
        except TourgraphError as error:
            log.warning("keeping the earlier parameters: %s", error)
        try:
            if self._folder and self._stamps[1] != before[1]:
                self._prompts = read_prompts(self._folder)
        except TourgraphError as error:
            log.warning("keeping the earlier prompts: %s", error)

    def _file_stamp(self) -> object:
        return self._file and _stamp(self._file)

    def _folder_stamp(self) -> object:
        return self._folder and [(file, _stamp(file)) for file in _prompt_files(self._folder)]


def _prompt_files(path: Path) -> list[Path]:
    return sorted(path.glob("[!.]*.txt")) if path.is_dir() else [path]


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
