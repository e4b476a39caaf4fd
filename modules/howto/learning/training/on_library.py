"""Fine-tunes the extractors further on a user's library."""

import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from graph_store import TourgraphError
from modules.howto.learning._extractor import Extractor, as_atom, conversion_of
from modules.howto.learning._knowledge import learned_folder
from modules.howto.learning._model import ADAPTER, SHIPPED
from modules.howto.learning.training.examples import Example, variations
from modules.howto.learning.training.labels import labelled
from modules.howto.procedures import Procedure
from modules.services.vectors import Embed, EmbeddingCache

_FEWEST_LABELS, _MOST_HELD_OUT = 10, 100
_RATE = 1e-3
Report = Callable[[str], None]


def learn(procedures: Sequence[Procedure], embed: Embed, seconds: float, report: Report) -> None:
    """Keeps the result only if it does no worse on the labels that were held out."""
    examples = labelled(procedures, EmbeddingCache(embed))
    if len(examples) < _FEWEST_LABELS:
        report(
            f"The library's PDDL gives {len(examples)} labelled texts, and fine-tuning needs"
            f" {_FEWEST_LABELS}. The shipped extractors stay in use."
        )
        return
    folder = learned_folder(procedures)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock", timeout=0):
            _fine_tune(examples, folder, seconds, report)
    except Timeout as error:
        raise TourgraphError("another process is learning from this library") from error
    except OSError as error:
        raise TourgraphError(f"cannot write to {folder}: {error.strerror}") from error


def exact_matches(extractor: Extractor, examples: Sequence[Example]) -> int:
    return sum(
        extractor.extract(job, [text])[0] == as_atom(job, label, text)
        for job, text, label in examples
    )


def _fine_tune(examples: list[Example], folder: Path, seconds: float, report: Report) -> None:
    from modules.howto.learning.training.trainer import train

    examples = sorted(examples)
    random.Random(0).shuffle(examples)
    count = min(len(examples) // 5, _MOST_HELD_OUT)
    held_out, kept = examples[:count], examples[count:]
    current = folder if (folder / ADAPTER).is_file() else SHIPPED
    checkpoint = folder / "checkpoint"
    start = checkpoint if (checkpoint / ADAPTER).is_file() else current
    origin = "the shipped extractors" if start == SHIPPED else "an earlier run"
    report(f"Training on {len(kept)} labelled texts for {seconds:g} s, from {origin}.")
    train(_with_replay(kept), start / ADAPTER, checkpoint / ADAPTER, seconds, report, _RATE)

    before = exact_matches(Extractor(current), held_out)
    after = exact_matches(Extractor(checkpoint), held_out)
    report(f"Right on {after} of {count} held-out texts; before, {before}.")
    conversion = conversion_of(checkpoint)
    if after >= before:
        if current == folder:
            shutil.rmtree(conversion_of(folder), ignore_errors=True)
        (checkpoint / ADAPTER).replace(folder / ADAPTER)
        if conversion.is_dir():
            conversion.rename(conversion_of(folder))
        report(f"Kept in {folder}.")
    else:
        shutil.rmtree(conversion, ignore_errors=True)
        report("The extractors stay as they were. Another run carries on from this one.")


def _with_replay(examples: Sequence[Example]) -> Iterator[Example]:
    """Every other example is one of the project's, so that other wordings are not forgotten."""
    rng = random.Random()
    for replayed in variations(rng.randrange(2**32)):
        yield rng.choice(examples)
        yield replayed
