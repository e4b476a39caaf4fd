"""Searching for the best parameters with Optuna's TPE. What "best" means is passed in."""

import logging
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import optuna
from optuna.trial import TrialState

from graph_store import TourgraphError
from verbalizer._parameters import Parameters, all_choices

__all__ = ["Direction", "Measured", "Search", "Trial"]

Direction = Literal["minimize", "maximize"]


@dataclass(frozen=True)
class Measured:
    figures: Mapping[str, float]
    """By name: the objectives, and whatever else is worth keeping."""
    memo: Mapping[str, float] = field(default_factory=dict)
    """Costly results. Every later trial is given them, on any machine."""


@dataclass(frozen=True)
class Trial:
    number: int
    parameters: Parameters
    figures: Mapping[str, float]


Measure = Callable[[Parameters, Mapping[str, float]], Measured]


class Search:
    """An Optuna study. The first trial is of the paper's parameters."""

    def __init__(
        self,
        objectives: Mapping[str, Direction],
        *,
        storage: str | None = None,
        name: str = "tourgraph",
        setting: str = "",
        fixed: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        """`storage` is a database URL or `journal:FILE`; without it the study is in memory.

        `setting` stands for all that the figures depend on. A stored study must have the same.
        """
        optuna.logging.set_verbosity(logging.ERROR)
        self.objectives = dict(objectives)
        self.start = Parameters().with_values(fixed or {})
        self.space = {n: c for n, c in all_choices().items() if n not in (fixed or {})}
        self._seed = seed
        if not self.space:
            raise TourgraphError("every parameter is set, so there is nothing to tune")
        self._study = _open_study(storage, name, list(objectives.values()))
        if (stored := self._study.user_attrs.get("setting")) is None:
            self._study.set_user_attr("setting", setting)
        elif stored != setting:
            raise TourgraphError(
                f"the study {name!r} was begun with other examples, another graph, model or"
                " prompt, or other objectives or parameters; give this one another name"
            )

    def run(self, trials: int, measure: Measure) -> Iterator[Trial]:
        """Until the study has this many finished trials, whichever machine ran them."""
        while len(finished := self._finished()) < trials:
            memo = {key: value for t in finished for key, value in t.user_attrs["memo"].items()}
            if not any(self._trial(t).parameters == self.start for t in finished):
                self._study.enqueue_trial({name: self.start[name] for name in self.space})
            trial = self._study.ask()
            # A seed for each trial: a resumed study goes on as it would have, and machines differ.
            seed = (self._seed * 1_000_003 + trial.number) % 2**32
            self._study.sampler = optuna.samplers.TPESampler(seed=seed)
            try:
                values = {n: trial.suggest_categorical(n, c) for n, c in self.space.items()}
                measured = measure(self.start.with_values(values), memo)
            except BaseException:
                self._study.tell(trial, state=TrialState.FAIL)
                raise
            trial.set_user_attr("figures", dict(measured.figures))
            trial.set_user_attr("memo", dict(measured.memo))
            figures = [measured.figures[name] for name in self.objectives]
            yield self._trial(self._study.tell(trial, figures))

    def trials(self) -> list[Trial]:
        return [self._trial(trial) for trial in self._finished()]

    def front(self) -> list[Trial]:
        """The combinations that no other beats on every objective, best first by their order."""

        def rank(trial: Trial) -> list[float]:
            signs = {"minimize": 1, "maximize": -1}
            return [signs[way] * trial.figures[name] for name, way in self.objectives.items()]

        distinct: dict[Parameters, Trial] = {}
        for trial in sorted(map(self._trial, self._study.best_trials), key=rank):
            distinct.setdefault(trial.parameters, trial)
        return list(distinct.values())

    def importance(self, objective: str) -> dict[str, float]:
        """Each parameter's share, by PED-ANOVA. Empty if the trials do not differ."""
        index = list(self.objectives).index(objective)
        sign = 1 if self.objectives[objective] == "minimize" else -1
        if len({trial.values[index] for trial in self._finished()}) < 2:
            return {}
        with warnings.catch_warnings(action="ignore"):
            shares = optuna.importance.get_param_importances(
                self._study,
                evaluator=optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25),
                target=lambda trial: sign * trial.values[index],
            )
        return {name: float(share) for name, share in shares.items()}

    def _finished(self) -> list[Any]:
        return list(self._study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]))

    def _trial(self, trial: Any) -> Trial:
        parameters = self.start.with_values(trial.params)
        return Trial(trial.number, parameters, trial.user_attrs["figures"])


def _open_study(url: str | None, name: str, directions: Sequence[Direction]) -> Any:
    try:
        storage: Any = url
        if url and url.startswith("journal:"):
            file = optuna.storages.journal.JournalFileBackend(url.removeprefix("journal:"))
            storage = optuna.storages.JournalStorage(file)
        return optuna.create_study(
            storage=storage, study_name=name, directions=directions, load_if_exists=True
        )
    except Exception as error:  # Each database driver has errors of its own.
        cause = str(error.__cause__ or error).splitlines()[0]
        shown = re.sub(r"://[^/@]*@", "://", url or "")
        raise TourgraphError(f"cannot open the Optuna storage {shown}: {cause}") from error
