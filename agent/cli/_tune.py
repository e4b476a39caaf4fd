"""The command that tunes the verbalizer."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from typer import Option

from agent.cli import _options as options
from agent.cli._terminal import complain, errors, show
from agent.research.tuning.examples import Example, read_examples, stored_examples
from agent.research.tuning.measures import Measures, Split, check_objectives, digest
from agent.research.tuning.results import (
    as_toml,
    figures_line,
    first_trial,
    has_overfitted,
    write_parameters,
    write_tuning_report,
)
from agent.research.tuning.states import States
from agent.runtime import read_prompts
from graph_store import Store, TourgraphError
from modules.services.language_models import open_language_model
from verbalizer import all_choices, read_parameter_values
from verbalizer.tuning import Search


def tune(
    store: options.StoreFolder,
    out: Annotated[Path, Option(metavar="FILE", help="Gets the best parameters, as TOML.")],
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="JSON lines.  [default: the store's examples]")
    ] = None,
    llm: options.Llm = None,
    trials: Annotated[int, Option(min=1, help="In all, with those of earlier runs.")] = 40,
    objective: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="loss, accuracy or length; may be repeated.  [default: loss]"),
    ] = None,
    held_out: Annotated[float, Option(min=0, max=0.9, help="The share of examples.")] = 0.25,
    mode: Annotated[Literal["verbal", "triples"], Option()] = "verbal",
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Keep a parameter fixed.")
    ] = None,
    prompts: options.Prompts = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="[default: beside --out, as .html]")
    ] = None,
    storage: Annotated[
        str | None,
        Option(metavar="URL", help="Optuna's, or journal:FILE.  [default: one beside --out]"),
    ] = None,
    name: Annotated[
        str | None, Option(help="The study's.  [default: made from all that it depends on]")
    ] = None,
    seed: int = 0,
    settings: options.SettingsFile = None,
) -> None:
    """Find the parameters under which a language model best predicts a wizard's answers."""
    chosen = options.settings_from(settings, llm=llm, prompts=prompts)
    model = open_language_model(chosen.llm)
    objectives = check_objectives(objective or ["loss"], model)
    fixed = read_parameter_values(None, assignments or ())
    templates = read_prompts(chosen.prompts) if chosen.prompts else {}
    report = report or out.with_name(f"{out.name.removesuffix('.toml')}.html")
    for file in (out, report):
        if file.is_dir() or (examples and file.resolve() == examples.resolve()):
            raise TourgraphError(f"cannot write {file}: it is a folder, or holds the examples")
        file.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        graph = stack.enter_context(Store(store)).view()
        given = list(map(Example.of, read_examples(examples))) if examples else None
        if not (given := given or stored_examples(graph)):
            raise TourgraphError(
                "the store holds no examples; answer as the wizard in the console, or give"
                " --examples FILE"
            )
        runner, states = stack.enter_context(asyncio.Runner()), stack.enter_context(States(graph))
        if model:
            stack.callback(lambda: runner.run(model.close()))
        if not any(states.open(example.state)[1].tours for example in given):
            raise TourgraphError(f"the store in {store} holds no tour to tune on")
        split = Split.of(given, held_out, seed)
        measures = Measures(
            split, states, model, runner, list(objectives), mode=mode, prompts=templates
        )
        setting = digest(measures.setting(), sorted(fixed.items()), all_choices())
        search = Search(
            objectives,
            storage=storage or f"journal:{out.with_name(f'{out.stem}.optuna.log')}",
            name=name or f"tourgraph-{setting}",
            setting=setting,
            fixed=fixed,
            seed=seed,
        )
        complain(
            f"Examples: {len(split.tuned_on)} to tune on, {len(split.held_out)} held out,"
            f" {len(split.shown)} shown in the prompt."
        )
        _run(search, measures, trials, out)
    best = search.front()[0]
    write_parameters(out, best.parameters)
    write_tuning_report(report, search, split, model.spec if model else "none")
    show(as_toml(best.parameters))
    show(f"Tuned: {figures_line(best.figures, objectives)}")
    show(f"At the start: {figures_line(first_trial(search).figures, objectives)}")
    if has_overfitted(search):
        complain("warning: on held-out examples these do worse than the start; add more examples")
    show(f"Wrote {out} and {report}.")


def _run(search: Search, measures: Measures, trials: int, out: Path) -> None:
    if done := len(search.trials()):
        complain(f"Carrying on after {done} of {trials} trials.")
    columns = ("Trials", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=errors, transient=True, speed_estimate_period=3600) as bar:
        task = bar.add_task("", total=trials, completed=done)
        for trial in search.run(trials, measures):
            is_best = trial.number == search.front()[0].number
            figures = figures_line(trial.figures, search.objectives)
            remark = ", the best so far" if is_best else ""
            complain(f"Trial {trial.number + 1}: {figures}{remark}")
            bar.update(task, completed=len(search.trials()))
            if is_best:
                write_parameters(out, trial.parameters)
