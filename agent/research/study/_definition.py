"""A study's definition, with the contents of the files that it names."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict

from agent.runtime.live_parameters import read_prompts
from agent.settings import Mode, Settings
from graph_store import TourgraphError
from modules.services.language_models import open_language_model
from modules.services.text_files import read_toml
from verbalizer import Parameters, read_parameter_values

_STUDY_KEYS = ("seed", "conditions", "made_up")
_KINDS: dict[str, tuple[type | tuple[type, ...], str]] = {
    "name": (str, "some text in quotes"),
    "mode": (str, f"one of: {', '.join(get_args(Mode))}"),
    "llm": (str, "some text in quotes"),
    "parameters": ((dict, str), 'a table such as { time = false }, or a file: "tuned.toml"'),
    "prompts": (str, "a folder's name in quotes"),
    "reword": (bool, "true or false"),
}


class Condition(BaseModel):
    """One way of answering. It holds values, so no later change to a file reaches it."""

    model_config = ConfigDict(frozen=True)

    name: str
    mode: Mode = "grounded"
    llm: str | None = "none"
    parameters: dict[str, Any] = {}
    prompts: dict[str, str] = {}
    reword: bool = False

    def settings(self, base: Settings, folder: Path | None = None) -> Settings:
        """`base` without anything that would answer otherwise, change the graph, or drive.

        The prompts are for `Runtime.live`. A model's file is looked for in `folder` first.
        """
        backend, _, name = (self.llm or "").partition(":")
        is_beside = folder and name and backend != "openai" and (folder / name).exists()
        own = {
            "mode": self.mode,
            "llm": f"{backend}:{folder.absolute() / name}" if folder and is_beside else self.llm,
            "parameters": self.parameters,
            "reword": self.reword,
            "visitor_mode": False,
            "robot": base.robot.model_copy(update={"allow_motion": False}),
        }
        unset = dict.fromkeys(("parameters_file", "prompts", "site", "retention_days"))
        return base.model_copy(update=own | unset)

    def summary(self) -> str:
        parts = [self.mode, self.llm if self.llm != "none" else None, self.reword and "reworded"]
        parts += [f"{name} = {value}" for name, value in self.parameters.items()]
        parts += [f"its own {name} prompt" for name in self.prompts]
        return ", ".join(part for part in parts if isinstance(part, str))


class Definition(BaseModel):
    model_config = ConfigDict(frozen=True)

    seed: int
    conditions: tuple[Condition, ...]
    made_up: bool = False
    """A sample: no person gave its ratings."""

    @property
    def names(self) -> list[str]:
        return [condition.name for condition in self.conditions]

    def condition(self, name: str) -> Condition:
        if name not in self.names:
            raise TourgraphError(
                f"there is no condition {name!r}; use one of: {', '.join(self.names)}"
            )
        return self.conditions[self.names.index(name)]

    def changes_since(self, earlier: "Definition") -> list[str]:
        """In words. Comments and the order of the conditions do not count."""
        if set(self.names) != set(earlier.names):
            return [f"the conditions were {', '.join(earlier.names)}"]
        then, now = dict(earlier._facts()), dict(self._facts())
        return [
            f"{what} was {then.get(what, 'not set')}, and is {now.get(what, 'not set')}"
            for what in then | now
            if then.get(what) != now.get(what)
        ]

    def _facts(self) -> Iterator[tuple[str, object]]:
        yield from (("seed", self.seed), ("made_up", self.made_up))
        for each in self.conditions:
            values = {"mode": each.mode, "llm": each.llm, "reword": each.reword, **each.parameters}
            for name, text in each.prompts.items():
                digest = hashlib.sha256(text.encode()).hexdigest()[:8]
                values[f"the {name} prompt"] = f"a text with checksum {digest}"
            yield from ((f"{what} of {each.name}", value) for what, value in values.items())


def read_definition(file: Path) -> Definition:
    values = read_toml(file)
    try:
        _refuse_unknown(values, _STUDY_KEYS)
        tables = values.get("conditions")
        if type(values.get("seed")) is not int:
            raise TourgraphError("it needs a whole number at the top, such as: seed = 7")
        if not isinstance(values.get("made_up", False), bool):
            raise TourgraphError("made_up must be true or false")
        if not tables or not isinstance(tables, list) or any(type(t) is not dict for t in tables):
            raise TourgraphError("it needs conditions, each under a line [[conditions]]")
        conditions = [_condition(table, n, file.parent) for n, table in enumerate(tables, 1)]
        names = [condition.name.casefold() for condition in conditions]
        if twice := [name for name in names if names.count(name) > 1]:
            raise TourgraphError(f"two conditions are called {twice[0]}")
    except TourgraphError as error:
        raise TourgraphError(f"{file}: {error}") from None
    return Definition.model_validate(values | {"conditions": conditions})


def _condition(table: dict[str, Any], number: int, folder: Path) -> Condition:
    try:
        _refuse_unknown(table, tuple(_KINDS))
        for key, value in table.items():
            kind, wanted = _KINDS[key]
            if not isinstance(value, kind) or (key == "mode" and value not in get_args(Mode)):
                raise TourgraphError(f"{key} cannot be {value!r}; use {wanted}")
        if not (name := " ".join(table.get("name", "").split())):
            raise TourgraphError("it needs a name")
        chosen, prompts = table.get("parameters", {}), table.get("prompts")
        if isinstance(chosen, str):
            chosen = read_parameter_values(folder / Path(chosen).expanduser())
        checked = Parameters().with_values(chosen).as_dict()
        read = {
            "name": name,
            "parameters": {key: checked[key] for key in chosen},
            "prompts": read_prompts(folder / Path(prompts).expanduser()) if prompts else {},
        }
        condition = Condition.model_validate(table | read)
        check_condition(condition)
    except TourgraphError as error:
        raise TourgraphError(f"condition {table.get('name') or number}: {error}") from None
    return condition


def check_condition(condition: Condition) -> None:
    """Refuses one that could not answer, or that is not what it seems to be."""
    has_model = open_language_model(condition.llm) is not None
    if condition.reword and condition.mode != "grounded":
        raise TourgraphError("reword is only for the mode grounded")
    if not has_model and (condition.reword or condition.mode in ("verbal", "triples")):
        what = "reword" if condition.reword else f"the mode {condition.mode}"
        raise TourgraphError(f"{what} needs a language model; name one as its llm")


def _refuse_unknown(table: Mapping[str, Any], keys: tuple[str, ...]) -> None:
    if unknown := [key for key in table if key not in keys]:
        raise TourgraphError(f"there is no key {unknown[0]!r}; use one of: {', '.join(keys)}")
