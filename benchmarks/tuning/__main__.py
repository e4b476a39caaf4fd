"""python -m benchmarks.tuning search|later|speed [--llm SPEC]"""

import argparse
import asyncio
import itertools
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median

from agent.research.tuning.examples import Example, read_examples
from agent.research.tuning.measures import Measures, Split, digest
from agent.research.tuning.states import States
from benchmarks.common import print_table, tourgraph
from graph_store import Store
from modules.protocols.language import ChatRequest, Message, ScoringModel
from modules.services.hub import cache_dir
from modules.services.language_models import open_language_model
from verbalizer import CHOICES, Parameters
from verbalizer.tuning import Measured, Search

HERE = Path(__file__).parent
TRIALS, SEEDS = 40, 20
_OTHER = (Message("user", "Hello."),)
COMBINATIONS = [
    Parameters().with_values(dict(zip(CHOICES, values, strict=True)))
    for values in itertools.product(*CHOICES.values())
]


class Bench:
    def __init__(self, states: States, model: ScoringModel, runner: asyncio.Runner) -> None:
        self.states, self.model, self.runner = states, model, runner
        self.examples = [Example.of(line) for line in read_examples(HERE / "examples.jsonl")]

    def measures(self, seed: int = 0) -> Measures:
        return Measures(Split.of(self.examples, 0.3, seed), self.states, self.model, self.runner)

    def all_losses(self) -> dict[str, float]:
        """Kept on disk by model and prompt, so that an interrupted run carries on."""
        file = cache_dir() / f"tuning-benchmark-{digest(self.model.spec)}.json"
        memo = json.loads(file.read_text()) if file.exists() else {}
        for parameters in COMBINATIONS:
            if found := self.measures()(parameters, memo).memo:
                memo |= found
                file.write_text(json.dumps(memo))
        return memo

    def search(self) -> None:
        """Each seed has its own held-out examples and its own run of TPE."""
        memo, runs = self.all_losses(), []
        for seed in range(SEEDS):
            measures = self.measures(seed)
            figures = {p: measures(p, memo).figures for p in COMBINATIONS}
            ranked = sorted(figures, key=lambda p, known=figures: known[p]["loss"])

            def look_up(parameters: Parameters, _: Mapping[str, float], known=figures) -> Measured:
                return Measured(known[parameters])

            search = Search({"loss": "minimize"}, seed=seed)
            list(search.run(TRIALS, look_up))
            chosen = {
                "The paper's": Parameters(),
                f"TPE, {TRIALS} trials": search.front()[0].parameters,
                f"Best of all {len(ranked)}": ranked[0],
                "Worst of all": ranked[-1],
            }
            runs.append({n: (figures[p], ranked.index(p) + 1, p) for n, p in chosen.items()})
        rows = []
        for name in runs[0]:
            figures, ranks, _ = zip(*(run[name] for run in runs), strict=True)
            papers = [run["The paper's"][0]["held_out_loss"] for run in runs]
            wins = sum(f["held_out_loss"] < p for f, p in zip(figures, papers, strict=True))
            means = [f"{fmean(f[key] for f in figures):.2f}" for key in ("loss", "held_out_loss")]
            rank = f"{median(ranks):g} ({min(ranks)} to {max(ranks)})"
            rows.append([name, *means, rank, f"{ranks.count(1)}", f"{wins} of {SEEDS}"])
        columns = ["Parameters", "Loss", "Held-out loss", "Median rank", "Times best"]
        print_table([*columns, "Beats the paper's, held out"], rows)
        print("The best with seed 0:", runs[0][f"Best of all {len(COMBINATIONS)}"][2].as_dict())

    def later(self) -> None:
        """Tune on all of the examples, and score others that were written afterwards."""
        memo, split = self.all_losses(), Split.of(self.examples, 0)
        tuning = Measures(split, self.states, self.model, self.runner)
        later = [Example.of(line) for line in read_examples(HERE / "later_examples.jsonl")]
        scoring = Measures(Split(split.shown, later, []), self.states, self.model, self.runner)
        found = Counter[Parameters]()
        for seed in range(SEEDS):
            search = Search({"loss": "minimize"}, seed=seed)
            list(search.run(TRIALS, lambda parameters, _: tuning(parameters, memo)))
            found[search.front()[0].parameters] += 1
        papers, rows = Parameters().as_dict(), []
        for parameters in dict.fromkeys([Parameters(), *(p for p, _ in found.most_common())]):
            changes = [f"{n}={v}" for n, v in parameters.as_dict().items() if v != papers[n]]
            losses = tuning(parameters, memo), scoring(parameters, {})
            row = [", ".join(changes) or "The paper's", str(found[parameters])]
            rows.append([*row, *(f"{each.figures['loss']:.2f}" for each in losses)])
        print_table(["Parameters", "Runs that chose them", "Loss", "Loss on later examples"], rows)

    def speed(self) -> None:
        """The two ways take turns, so that a change in the machine's speed hits both."""
        seconds, losses = {True: 0.0, False: 0.0}, {True: [], False: []}
        self.runner.run(self.model.load())
        for parameters in COMBINATIONS[::150]:
            for reuse in (True, False):
                # Nothing may be left in the cache from the other way.
                self.runner.run(self.model.loss(ChatRequest(_OTHER), "Hello.", reuse=False))
                started = time.perf_counter()
                for example, messages in self.measures().prompts(parameters):
                    request = ChatRequest(messages, deadline=3600)
                    loss = self.model.loss(request, example.response, reuse=reuse)
                    losses[reuse].append(self.runner.run(loss))
                seconds[reuse] += time.perf_counter() - started
        gaps = [abs(a - b) for a, b in zip(losses[True], losses[False], strict=True)]
        ways = {"From scratch": False, "Shared start reused": True}
        rows = [
            [
                n,
                f"{seconds[w]:.1f}",
                f"{seconds[False] / seconds[w]:.1f}",
                f"{fmean(losses[w]):.4f}",
            ]
            for n, w in ways.items()
        ]
        print_table(["Scoring", "Seconds", "Times faster", "Mean loss"], rows)
        print(f"{len(gaps)} losses differ by at most {max(gaps):.5f}")


@contextmanager
def bench(spec: str) -> Iterator[Bench]:
    model = open_language_model(spec)
    assert isinstance(model, ScoringModel)
    with tempfile.TemporaryDirectory() as folder, asyncio.Runner() as runner:
        tourgraph("import", HERE / "tour.csv", "--store", folder)
        with Store(folder) as store, States(store.view()) as states:
            yield Bench(states, model, runner)
        runner.run(model.close())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["search", "later", "speed"])
    parser.add_argument("--llm", default="llama-cpp:HuggingFaceTB/SmolLM2-135M-Instruct")
    options = parser.parse_args()
    with bench(options.llm) as opened:
        getattr(opened, options.part)()


if __name__ == "__main__":
    main()
