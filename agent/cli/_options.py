"""Options that several commands share."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from agent.settings import Mode, Settings, TaskPlanner, load_settings
from verbalizer import read_parameter_values

StoreFolder = Annotated[
    Path, Option("--store", metavar="DIR", envvar="TOURGRAPH_STORE", help="The store's folder.")
]
SettingsFile = Annotated[
    Path | None, Option("--settings", metavar="FILE", help="A TOML file of settings.")
]
ModeChoice = Annotated[
    Mode | None, Option("--mode", help="How answers are made.  [default: grounded]")
]
PlannerChoice = Annotated[
    TaskPlanner | None, Option("--planner", help="What plans household tasks.  [default: search]")
]
Llm = Annotated[
    str | None,
    Option(
        "--llm",
        metavar="SPEC",
        help="none, transformers:NAME, llama-cpp:FILE_OR_NAME or openai:MODEL.",
    ),
]
ParametersFile = Annotated[
    Path | None, Option("--parameters", metavar="FILE", help="The verbalizer's parameters (TOML).")
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set one verbalizer parameter.")
]
Prompts = Annotated[
    Path | None,
    Option(
        "--prompts", metavar="PATH", help="Templates to use: a folder, or one such as tour.txt."
    ),
]
SiteFile = Annotated[
    Path | None,
    Option("--site", metavar="FILE", help="The robot's name, and site facts."),
]
Reword = Annotated[
    bool | None,
    Option("--reword/--no-reword", help="Let the language model reword grounded answers."),
]


def settings_from(
    file: Path | None,
    parameters: Path | None = None,
    assignments: list[str] | None = None,
    **flags: Any,
) -> Settings:
    """A flag `detector__labels` sets `detector.labels`."""
    values = read_parameter_values(parameters, assignments or ())
    chosen = {name.replace("__", "."): value for name, value in flags.items()}
    chosen["parameters_file"] = parameters
    return load_settings(file, chosen | {f"parameters.{n}": value for n, value in values.items()})


def _dialogue_options(
    mode: ModeChoice = None,
    llm: Llm = None,
    parameters: ParametersFile = None,
    assignments: Assignments = None,
    prompts: Prompts = None,
    site: SiteFile = None,
    reword: Reword = None,
    planner: PlannerChoice = None,
    file: SettingsFile = None,
) -> None: ...


def with_dialogue_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds those above. The command's first argument is `settings_from`, with them filled in."""
    shared, (_, *own) = (
        signature(_dialogue_options).parameters,
        signature(command).parameters.values(),
    )

    @wraps(command)
    def run(**values: Any) -> None:
        command(partial(settings_from, **{name: values.pop(name) for name in shared}), **values)

    run.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run
