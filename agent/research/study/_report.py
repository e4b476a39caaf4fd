"""A study's report."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agent.research.reports import as_image, new_plot, write_report
from agent.research.study._folder import Study
from agent.research.study._order import balanced_orders
from agent.research.study._records import SCALE, STATEMENTS, Participant
from agent.research.study._statistics import MOST_FOR_EXACT, compare, compare_all
from agent.research.study._words import NEGATION, UNCERTAINTY, count_words
from graph_store import TourgraphError


@dataclass(frozen=True)
class _Spread:
    n: int
    mean: float | None = None
    deviation: float | None = None
    median: float | None = None
    ninetieth: float | None = None


def write_study_report(study: Study) -> tuple[Path, list[str]]:
    """The file, and the warnings that stand at its top."""
    people, warnings = study.participants(), []
    try:
        definition = study.definition()
    except TourgraphError as error:
        if not people:
            raise
        definition = people[0].definition
        warnings.append(f"This report shows the conditions as they were run: {error}.")
    names, made_up = definition.names, definition.made_up
    conditions = {name: _condition(name, people) for name in names}
    taken = Counter(tuple(person.order) for person in people)
    counts = [taken[order] for order in balanced_orders(names, definition.seed)]
    if made_up:
        warnings.insert(0, "MADE UP: no person took part. Every rating, reply and time is random.")
    if not people:
        warnings.append("Nobody has taken part yet.")
    seconds = {name: each["seconds"] for name, each in conditions.items()}
    file = study.result("report.html")
    write_report(
        file,
        __package__,
        "report.html",
        name=study.folder.resolve().name,
        definition=definition,
        warnings=warnings,
        people=people,
        orders=len(counts),
        lacking=sum(max(counts) - count for count in counts),
        scale=SCALE,
        most_for_exact=MOST_FOR_EXACT,
        statements={name: _statement(name, names, people, made_up) for name in STATEMENTS},
        conditions=conditions,
        kinds={"Negation": NEGATION, "Uncertainty": UNCERTAINTY},
        latency_plot=_box_plot(seconds, "Seconds", made_up),
    )
    return file, warnings


def _statement(
    statement: str, names: list[str], people: list[Participant], made_up: bool
) -> dict[str, Any]:
    rated = [
        (person.id, position, talk.condition, score)
        for person in people
        for position, talk in enumerate(person.dialogues)
        if (score := talk.ratings.get(statement)) is not None
    ]

    def scores(name: str | None = None, position: int | None = None) -> dict[str, int]:
        return {id: s for id, p, n, s in rated if name in (None, n) and position in (None, p)}

    by_condition, positions = {name: scores(name) for name in names}, range(len(names))
    values = {name: list(each.values()) for name, each in by_condition.items()}
    ends = {"first": scores(position=0), "last": scores(position=positions[-1])}
    return {
        "text": STATEMENTS[statement],
        "spreads": {name: _spread(each) for name, each in values.items()},
        "plot": _box_plot(values, statement.capitalize(), made_up, SCALE),
        "tests": compare_all(by_condition),
        "by_position": [
            (name, [_spread(list(scores(name, position).values())) for position in positions])
            for name in (*names, None)
        ],
        "order_test": compare(ends, "first", "last") if len(names) > 1 else None,
    }


def _condition(name: str, people: list[Participant]) -> dict[str, Any]:
    talks = [talk for person in people for talk in person.dialogues if talk.condition == name]
    turns = [turn for talk in talks if talk.state == "held" for turn in talk.turns]
    answered = [turn for turn in turns if turn.is_answered]
    seconds = [turn.seconds for turn in answered if turn.seconds is not None]
    return {
        "states": Counter(talk.state for talk in talks),
        "replies": len(answered),
        "unanswered": len(turns) - len(answered),
        "shortened": sum(bool(turn.omitted) for turn in answered),
        "words": count_words(turn.reply or "" for turn in answered),
        "seconds": seconds,
        "latency": _spread(seconds),
    }


def _spread(values: Sequence[float]) -> _Spread:
    if not values:
        return _Spread(0)
    deviation = float(np.std(values, ddof=1)) if len(values) > 1 else None
    median, ninetieth = map(float, np.percentile(values, [50, 90]))
    return _Spread(len(values), float(np.mean(values)), deviation, median, ninetieth)


def _box_plot(
    groups: Mapping[str, Sequence[float]],
    label: str,
    made_up: bool,
    scale: Mapping[int, str] | None = None,
) -> str | None:
    if not any(groups.values()):
        return None
    axes = new_plot()
    axes.boxplot(
        list(groups.values()),
        tick_labels=[f"{textwrap.fill(name, 18)}\nn = {len(v)}" for name, v in groups.items()],
        widths=0.5,
        showmeans=True,
        patch_artist=True,
        boxprops={"facecolor": "#c9dcf2"},
        medianprops={"color": "#b3410e", "linewidth": 2.5},
        meanprops={"marker": "s", "markerfacecolor": "white", "markeredgecolor": "black"},
    )
    axes.set_ylabel(label)
    axes.set_ylim(bottom=0)
    if scale:
        axes.set_yticks(list(scale), [f"{word}  {score}" for score, word in scale.items()])
        axes.set_ylim(min(scale) - 0.3, max(scale) + 0.3)
    if made_up:
        axes.set_title("MADE UP", color="#b3410e")
    return as_image(axes)
