"""What is learned from a library: the extractors, the kinds of entities, and the action models."""

import argparse
import json
import random
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.common import SHARED, print_table
from modules.howto.formal import read_task, validate
from modules.howto.learning import (
    PHYSICAL,
    Atom,
    Attributes,
    Extractor,
    Job,
    Knowledge,
    as_atom,
    entity_name,
    pretrained,
    prompt,
)
from modules.howto.learning import _rules as rules
from modules.howto.learning.training.examples import held_out
from modules.howto.library import read_library
from modules.services.encoder import Encoder
from modules.services.vectors import EmbeddingCache

DATA = SHARED / "data/howto"
_INSTRUCTION = """Give the verb and the things that it acts on, parted by commas.

Text: slice the bread with a knife.
Answer: slice, bread, knife

Text: how to wash a car
Answer: wash, car

Text: {}
Answer:"""
# Model-written, and none of them is in the shipped table.
_ABSTRACTIONS = """ambition anxiety argument balance belief boredom career comfort courage culture
deadline debt delay difficulty discount effort excuse fear freedom friendship grammar holiday
honesty humour income interview joke leadership luck memory mistake mood motivation opportunity
permission personality policy priority privacy promise quality reputation respect rhythm salary
strategy stress success tradition trust"""


def _untuned(job: Job, texts: Sequence[str]) -> list[Atom | None]:
    from tokenizers import Tokenizer
    from torch import tensor

    from modules.howto.learning.training.adapters import base_model

    model, tokenizer = base_model(), Tokenizer.from_file(f"{pretrained()}/tokenizer.json")
    atoms = []
    for text in texts:
        asked = _INSTRUCTION.format(prompt(job, text).partition(" ")[2])
        ids = model.generate(tensor([tokenizer.encode(asked).ids]), max_new_tokens=12)[0]
        atoms.append(as_atom(job, tokenizer.decode(ids.tolist()), text))
    return atoms


def extractors() -> None:
    ways: dict[str, Callable[[Job, Sequence[str]], Sequence[Atom | None]]] = {
        "Untuned, with an instruction and two examples": _untuned,
        "The fallback rules": lambda job, texts: [rules.extract(job, text) for text in texts],
        "Fine-tuned, in int8": Extractor().extract,
    }
    rows = []
    for job in ("action", "goal"):
        examples = [example for example in held_out() if example.job == job]
        wanted = [as_atom(job, label, text) or Atom("") for _, text, label in examples]
        for name, extract in ways.items():
            found = [atom or Atom("") for atom in extract(job, [e.text for e in examples])]
            pairs = list(zip(found, wanted, strict=True))
            shared = sum(len({*one.entities} & {*other.entities}) for one, other in pairs)
            shares = (
                sum(one == other for one, other in pairs) / len(pairs),
                sum(one.head == other.head for one, other in pairs) / len(pairs),
                2 * shared / sum(len(atom.entities) for atom in (*found, *wanted)),
            )
            rows.append([f"{job}s ({len(pairs)})", name, *(f"{share:.2f}" for share in shares)])
    print_table(["Held out", "Extractor", "Exact", "Verb", "Entities (F1)"], rows)


def kinds() -> None:
    objects = json.loads((DATA / "twc/twc_objects.json").read_text()).values()
    things = sorted({entity_name(own["entity"]) for own in objects})
    vectors, rows = EmbeddingCache(Encoder().embed), []
    for name, file in ("Shipped table", None), ("With ConceptNet", "conceptnet/household.tsv.gz"):
        attributes, row = Attributes(vectors, DATA / file if file else None), [name]
        for names in things, _ABSTRACTIONS.split():
            row.append(f"{sum(attributes.kind(n) in PHYSICAL for n in names)} of {len(names)}")
        rows.append(row)
    print_table(["Attributes", "Household objects called physical", "Abstractions called so"], rows)


def models() -> None:
    gold = read_library(DATA / "library.jsonl.gz").procedures
    libraries = {
        "Starter": read_library().procedures,
        "GOLD's wikihow": [p for p in gold if str(p.domain).startswith("wikihow")],
    }
    embed, rows = Encoder().embed, []
    for name, procedures in libraries.items():
        tasks = random.Random(0).sample(procedures, 30)
        knowledge, vectors = Knowledge(procedures, embed), EmbeddingCache(embed)
        counts = [0] * 5
        for task, other in zip(tasks, [*tasks[1:], tasks[0]], strict=True):
            cosines = vectors.likeness(task.title, [p.title for p in procedures])
            order = sorted(range(len(procedures)), key=lambda index: -cosines[index])
            near = [procedures[index] for index in order if procedures[index] != task][:3]
            is_valid = partial(_is_valid, knowledge, task.title)
            verdicts = (
                is_valid(task.steps, near),
                is_valid(other.steps, near),
                is_valid(task.steps, [task, *near]),
                is_valid(task.steps[::-1], [task, *near]),
                is_valid(task.steps[: len(task.steps) // 2], [task, *near]),
            )
            counts = [count + verdict for count, verdict in zip(counts, verdicts, strict=True)]
        rows.append([name, *(f"{count} of {len(tasks)}" for count in counts)])
    new, known = ["its steps", "another task's"], ["its steps", "reversed", "first half"]
    columns = [*(f"New task: {c}" for c in new), *(f"Known task: {c}" for c in known)]
    print_table(["Plans that validate", *columns], rows)


def _is_valid(knowledge: Knowledge, title: str, steps: Sequence[str], similar: list) -> bool:
    """Without a domain, the similar procedures are all the evidence, so a task can be left out."""
    plan = knowledge.actions(steps)
    posed = knowledge.pose(title, knowledge.goal(title), plan, None, similar)
    return validate(read_task(*posed), plan).is_valid


if __name__ == "__main__":
    parts = {part.__name__: part for part in (extractors, kinds, models)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
