"""Settings: one TOML file, with the environment over it and flags over that."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from graph_store import TourgraphError
from modules.services.text_files import read_toml
from modules.services.vision import DEFAULT_CHECKER, DEFAULT_DETAIL, DEFAULT_DETECTOR, Engine
from verbalizer import Parameters

Mode = Literal["grounded", "verbal", "triples", "wizard"]
TaskPlanner = Literal["search", "gttp"]
Service = Literal["detector", "speech", "language"]
PASSWORD_VARIABLE = "TOURGRAPH_ROBOT_PASSWORD"
WORKERS_PASSWORD_VARIABLE = "TOURGRAPH_WORKERS_PASSWORD"
TOKEN_VARIABLE = "TOURGRAPH_TOKEN"


def _from_commas(names: object) -> object:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


Names = Annotated[tuple[str, ...], BeforeValidator(_from_commas)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DetectorSettings(_Section):
    model: str = DEFAULT_DETECTOR
    second_look: str = DEFAULT_CHECKER
    engine: Engine = "auto"
    detail: float = Field(default=DEFAULT_DETAIL, ge=0.05, le=2)
    skip_repeats: bool = True
    labels: Path | None = None
    threshold: float = Field(default=0.1, gt=0, lt=1)


class PathSettings(_Section):
    tolerance: float = Field(default=0.3, gt=0)


class RobotSettings(_Section):
    url: str | None = None
    user: str = "nao"
    listen: str = "auto"
    keep_life: bool = False
    interval: float = Field(default=1.5, gt=0)
    allow_motion: bool = False
    speed: float = Field(default=0.25, ge=0.1, le=0.35)
    long_drive: float = Field(default=20.0, ge=0)


class HearingSettings(_Section):
    recognizer: str = "whisper"
    hands_free: bool = False
    names: Names = ()
    patience: float = Field(default=6.0, gt=0)
    new_conversation_after: float = Field(default=120.0, gt=0)
    keep_audio: bool = False


class ConsoleSettings(_Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    names: Names = ()
    certificate: Path | None = None
    key: Path | None = None
    blur_people: bool = False
    largest_upload: int = Field(default=2_000_000_000, gt=0)


class HowToSettings(_Section):
    library: Path | None = None
    conceptnet: Path | None = None
    planner: Literal["direct", "digger"] = "direct"
    use_llm: bool = False
    deadline: float = Field(default=300.0, gt=0)


class WorkersSettings(_Section):
    url: str | None = None
    services: Annotated[tuple[Service, ...], BeforeValidator(_from_commas)] = get_args(Service)
    user: str | None = None
    credentials: Path | None = None
    ca: Path | None = None
    certificate: Path | None = None
    key: Path | None = None
    fall_back: bool = True
    in_flight: int = Field(default=8, ge=1, le=64)
    patience: float = Field(default=20.0, ge=0, le=600)

    def run(self, service: Service) -> bool:
        return self.url is not None and service in self.services

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        """It appears in messages, so it may hold no secret."""
        if url is None:
            return None
        if "@" in url:
            raise ValueError(f"a login does not belong in it; see {WORKERS_PASSWORD_VARIABLE}")
        with suppress(ValueError):
            parts = urlsplit(url := url.strip().rstrip("/"))
            is_bare = not (parts.path or parts.query or parts.fragment) and parts.port != 0
            if parts.scheme in ("nats", "tls") and parts.hostname and is_bare:
                return url
        raise ValueError("write nats://HOST:PORT, or tls://HOST:PORT")


class Settings(_Section):
    mode: Mode = "grounded"
    llm: str | None = None
    llm_deadline: float = Field(default=120.0, gt=0)
    reword: bool = False
    planner: TaskPlanner = "search"
    route_planner: Literal["walks", "rnet"] = "walks"
    site: Path | None = None
    parameters: dict[str, Any] = {}
    """Only the verbalizer's parameters that were set."""
    parameters_file: Path | None = None
    prompts: Path | None = None
    wizard_deadline: float = Field(default=300.0, gt=0)
    detector: DetectorSettings = DetectorSettings()
    path: PathSettings = PathSettings()
    port: int = Field(default=8640, ge=0, le=65535)
    visitor_mode: bool = False
    retention_days: float | None = Field(default=None, gt=0)
    console: ConsoleSettings = ConsoleSettings()
    robot: RobotSettings = RobotSettings()
    hearing: HearingSettings = HearingSettings()
    howto: HowToSettings = HowToSettings()
    workers: WorkersSettings = WorkersSettings()

    @property
    def asks_for_llm(self) -> bool:
        """If not, the grounded mode never downloads it, and loads it only for small talk."""
        return self.reword or self.llm is not None

    @field_validator("parameters")
    @classmethod
    def _known_parameters(cls, values: dict[str, Any]) -> dict[str, Any]:
        chosen = Parameters().with_values(values).as_dict()
        return {name: chosen[name] for name in values}


def load_settings(file: Path | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` has dotted names such as `detector.labels`. A None is a flag that was not given."""
    if file is None and (named := os.environ.get("TOURGRAPH_SETTINGS")):
        file = Path(named)
    values = read_toml(file) if file else {}
    origins = {}
    for name, annotation in _fields(Settings):
        variable = f"TOURGRAPH_{name.replace('.', '_').upper()}"
        *sections, key = name.split(".")
        table = values.get(sections[0]) if sections else values
        is_path = annotation == Path | None
        if file and is_path and isinstance(table, dict) and isinstance(table.get(key), str):
            if "\0" in table[key]:
                raise TourgraphError(f"{name} in {file}: a path cannot hold a NUL")
            # Unlike its counterpart in pathlib, it leaves an unknown user's name alone.
            table[key] = file.parent / os.path.expanduser(table[key])  # noqa: PTH111
        if os.environ.get(variable):
            _set(values, name, os.environ[variable])
            origins[name] = variable
    for name, value in (flags or {}).items():
        if value is not None:
            _set(values, name, value)
            origins[name] = "the command line"
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(part for part in problem["loc"] if isinstance(part, str))
        what = problem["msg"].lower()
        if problem["type"] == "extra_forbidden":
            what = f"no such setting; there are: {', '.join(n for n, _ in _fields(Settings))}"
        if problem["type"] == "value_error":
            what = problem["msg"].removeprefix("Value error, ")
        if name.endswith("password"):
            variable = WORKERS_PASSWORD_VARIABLE if "workers" in name else PASSWORD_VARIABLE
            what = f"a password does not belong in a file; put it in {variable}"
        raise TourgraphError(f"{name} in {origins.get(name, file)}: {what}") from None


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _fields(type(field.default), f"{name}.")
        elif name != "parameters":
            yield prefix + name, field.annotation


def _set(values: dict[str, Any], name: str, value: object) -> None:
    section, _, key = name.rpartition(".")
    table = values.setdefault(section, {}) if section else values
    if isinstance(table, dict):  # Otherwise validation names the section.
        table[key] = value
