"""python -m modules.tasks.gttp.training SCENES"""

import argparse
import asyncio
import hashlib
import pickle
import random
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from graph_store import TourgraphError
from modules.services.hub import cache_dir
from modules.services.language_models import open_language_model
from modules.services.training import write_whole
from modules.tasks.gttp._planner import WEIGHTS
from modules.tasks.gttp._texts import LONGEST, Texts, split
from modules.tasks.gttp.training._apartments import read_apartments
from modules.tasks.gttp.training._examples import Example, example_of
from modules.tasks.gttp.training._tasks import Task, make_tasks
from modules.tasks.gttp.training._trainer import train_network
from modules.tasks.gttp.training._verifier import reviewed

TOUR_SHARE = 0.35
_A_FILE, _A_REVIEWED_FILE = 1000, 20


def make_data(options: argparse.Namespace, folder: Path, texts: Texts) -> list[Example]:
    """A file at a time, so that an interruption loses little."""
    apartments = read_apartments(options.scenes)
    print(f"held out: {', '.join(apartments.held_out) or 'nothing, as there is one layout'}")
    scenes, model = list(apartments.training.values()), open_language_model(options.llm)
    for_model = min(options.llm_tasks or options.tasks, options.tasks) if model else 0
    starts = [*range(0, for_model, _A_REVIEWED_FILE), *range(for_model, options.tasks, _A_FILE)]
    examples: list[Example] = []
    with asyncio.Runner() as runner:
        for start, end in zip(starts, [*starts[1:], options.tasks], strict=True):
            file, seed = folder / f"tasks-{start}.pickle", options.seed * 10**9 + start
            if not file.exists():
                tasks: Iterable[Task] = islice(make_tasks(scenes, seed, TOUR_SHARE), end - start)
                tally: Counter[str] = Counter()
                if model and start < for_model:
                    tasks = reviewed(tasks, model, runner, tally)
                dice = random.Random(seed)
                made = [example_of(t, texts, dice) for t in tasks if len(split(t.text)) <= LONGEST]
                with write_whole(file) as stream:
                    pickle.dump(made, stream)
                notes = "".join(f", {count} {what}" for what, count in tally.items())
                print(f"tasks {end} of {options.tasks}{notes}", flush=True)
            examples += pickle.loads(file.read_bytes())
        if model:
            runner.run(model.close())
    if not examples:
        raise TourgraphError("The language model passed none of the tasks.")
    return examples


def train(options: argparse.Namespace) -> None:
    if not options.out.parent.is_dir():
        raise TourgraphError(f"There is no folder {options.out.parent} to write the weights to.")
    data = options.scenes.resolve(), options.tasks, options.llm, options.llm_tasks, options.seed
    folder = cache_dir() / f"gttp-{hashlib.sha256(repr(data).encode()).hexdigest()[:12]}"
    if not options.resume:
        shutil.rmtree(folder, ignore_errors=True)
    texts = Texts()
    examples, file = make_data(options, folder, texts), folder / f"{options.epochs}.checkpoint"
    for line in train_network(examples, texts, options.epochs, options.seed, file, options.out):
        print(line, flush=True)
    shutil.rmtree(folder)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Make tasks, and train GTTP on them.")
    parser.add_argument("scenes", type=Path, help="a folder of VirtualHome apartments")
    parser.add_argument("--tasks", type=_count, default=16_000)
    parser.add_argument("--epochs", type=_count, default=5)
    parser.add_argument("--llm", default="none", help="verifies and words the tasks")
    parser.add_argument("--llm-tasks", type=_count, help="how many it sees; all by default")
    parser.add_argument("--seed", type=_count, default=1)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--resume", action="store_true", help="carry on an interrupted run")
    try:
        train(parser.parse_args(arguments))
    except TourgraphError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
