"""What a search leaves behind: the file of parameters, and the report."""

import json
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

from agent.research.reports import as_image, new_plot, write_report
from agent.research.tuning.measures import HELD_OUT, Split
from verbalizer import Parameters
from verbalizer.tuning import Search, Trial

_LABELS = {
    "loss": "Loss (nats an answer)",
    "accuracy": "Accuracy",
    "length": "Prompt length (characters)",
}
_TUNED, _HELD = "#1f5fbf", "#c96a00"


def as_toml(parameters: Parameters) -> str:
    values = parameters.as_dict().items()
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values)


def write_parameters(file: Path, parameters: Parameters) -> None:
    """In one step, since a daemon may be following the file."""
    draft = file.with_name(f".{file.name}.new")
    draft.write_text(as_toml(parameters), encoding="utf-8")
    draft.replace(file)


def figures_line(figures: Mapping[str, float], names: Mapping[str, object]) -> str:
    def one(name: str) -> str:
        held = figures.get(HELD_OUT + name)
        beside = "" if held is None else f" (held out: {_number(name, held)})"
        return f"{name} {_number(name, figures[name])}{beside}"

    return ", ".join(map(one, names))


def first_trial(search: Search) -> Trial:
    return next(trial for trial in search.trials() if trial.parameters == search.start)


def has_overfitted(search: Search) -> bool:
    """Whether the best trial does worse than the first on held-out examples."""
    name, direction = next(iter(search.objectives.items()))
    best, first = (
        t.figures.get(HELD_OUT + name, 0) for t in (search.front()[0], first_trial(search))
    )
    return best > first if direction == "minimize" else best < first


def write_tuning_report(file: Path, search: Search, split: Split, model: str) -> None:
    trials, front = search.trials(), search.front()
    columns = [
        (prefix + name, f"{_LABELS[name]}{', held out' * bool(prefix)}", name)
        for name in dict.fromkeys([*search.objectives, "length"])
        for prefix in ("", HELD_OUT)
        if prefix + name in trials[0].figures and (name != "length" or not prefix)
    ]

    def row(trial: Trial) -> dict[str, object]:
        return {
            "number": trial.number + 1,
            "parameters": [json.dumps(v).strip('"') for v in trial.parameters.as_dict().values()],
            "figures": [_number(name, trial.figures[key]) for key, _, name in columns],
        }

    write_report(
        file,
        __package__,
        "report.html",
        model=model,
        split=split,
        has_overfitted=has_overfitted(search),
        distinct=len({trial.parameters for trial in trials}),
        start="The paper's" if search.start == Parameters() else "The first trial",
        names=list(search.start.as_dict()),
        columns=[label for _, label, _ in columns],
        best=row(front[0]),
        first=row(first_trial(search)),
        front=list(map(row, front)) if len(search.objectives) > 1 else [],
        trials=list(map(row, trials)),
        plots=[
            {
                "label": _LABELS[name],
                "history": _history(search, trials, name),
                "importance": _importance(search.importance(name)),
                "held_out": _held_out(trials, name) if split.held_out else None,
            }
            for name in search.objectives
        ],
    )


def _number(name: str, value: float) -> str:
    return f"{value:{'.0f' if name == 'length' else '.0%' if name == 'accuracy' else '.2f'}}"


def _history(search: Search, trials: list[Trial], name: str) -> str:
    better, axes = min if search.objectives[name] == "minimize" else max, new_plot()
    numbers = [trial.number + 1 for trial in trials]
    leaders = list(accumulate(trials, lambda *two: better(two, key=lambda t: t.figures[name])))
    axes.plot(
        numbers, [t.figures[name] for t in trials], "o", color=_TUNED, alpha=0.4, label="Trial"
    )
    for key, label, colour in (
        (name, "Best so far", _TUNED),
        (HELD_OUT + name, "The same, held out", _HELD),
    ):
        if key in trials[0].figures:
            values = [trial.figures[key] for trial in leaders]
            axes.step(numbers, values, where="post", color=colour, label=label)
    axes.set(xlabel="Trial", ylabel=_LABELS[name])
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return as_image(axes)


def _importance(shares: Mapping[str, float]) -> str | None:
    if not shares:
        return None
    axes = new_plot(0.8 + 0.3 * len(shares))
    bars = axes.barh(list(shares), list(shares.values()), color=_TUNED)
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.invert_yaxis()
    axes.set(xlabel="Importance")
    return as_image(axes)


def _held_out(trials: list[Trial], name: str) -> str:
    axes = new_plot()
    tuned, held = ([t.figures[key] for t in trials] for key in (name, HELD_OUT + name))
    axes.plot(tuned, held, "o", color=_HELD, alpha=0.6)
    axes.set(xlabel=f"{_LABELS[name]}, tuned on", ylabel="Held out")
    return as_image(axes)
