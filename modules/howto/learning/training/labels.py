"""Training examples from a library's own PDDL."""

from collections.abc import Iterable, Iterator, Sequence

from modules.howto.formal import PddlError, Task, literals, read_task
from modules.howto.learning._model import STATE, Job
from modules.howto.learning._names import LONGEST_HEAD, MOST_ENTITIES, words
from modules.howto.learning._rules import FILLERS, PARTICLES
from modules.howto.learning.training.examples import Example
from modules.howto.procedures import Procedure
from modules.services.vectors import EmbeddingCache

_ALIGNED = 0.4
"""The cosine from which a step is taken to describe an action."""
_VERB_BONUS = 0.3


def labelled(procedures: Iterable[Procedure], vectors: EmbeddingCache) -> list[Example]:
    """Each text once. A text that names none of the problem's objects gives no example."""
    found: dict[tuple[Job, str], Example] = {}
    for procedure in procedures:
        if procedure.pddl_domain and procedure.pddl_problem:
            try:
                task = read_task(procedure.pddl_domain, procedure.pddl_problem)
            except PddlError:
                continue  # The library's reader has named it.
            steps = [step for step in procedure.steps if ("action", step) not in found]
            for example in (*_goal(procedure.title, task), *_actions(steps, task, vectors)):
                found.setdefault((example.job, example.text), example)
    return list(found.values())


def _goal(title: str, task: Task) -> Iterator[Example]:
    """Of the goal's facts, the last of those that share most words with the title."""
    said = set(words(title))
    facts = [
        (_words(task, predicate), named)
        for (predicate, *objects), is_true in literals(task.goal)
        if is_true and (named := [name for own in objects for name in _mentioned(title, [own])])
    ]
    for head, named in sorted(facts, key=lambda fact: len(said.intersection(fact[0])))[-1:]:
        state = " ".join(head[:LONGEST_HEAD]).removeprefix(STATE)
        yield Example("goal", title, ", ".join((STATE + state, *named[:MOST_ENTITIES])))


def _actions(steps: Sequence[str], task: Task, vectors: EmbeddingCache) -> Iterator[Example]:
    names = [own for name in task.domain.actions if (own := _words(task, name))]
    for step in steps if names else ():
        start = " ".join(words(step)[:24])
        if not (named := _mentioned(start, task.objects)):
            continue
        cosines = vectors.likeness(start, [" ".join(name) for name in names])
        score, name = max(
            (cosine + (_VERB_BONUS if f" {name[0][:4]}" in f" {start}" else 0), name)
            for cosine, name in zip(cosines, names, strict=True)
        )
        if score >= _ALIGNED:
            verb = " ".join(name[:2] if PARTICLES.intersection(name[1:2]) else name[:1])
            yield Example("action", step, ", ".join((verb, *named[-MOST_ENTITIES:])))


def _words(task: Task, name: str) -> list[str]:
    return words(task.domain.spellings.get(name, name))


def _mentioned(text: str, objects: Iterable[str]) -> list[str]:
    """In the text's order and words: `barewood1` is in "bare wood", and `box1` in "box 1"."""
    said, found, start = words(text), [], 0
    exact = {"".join(words(name)) for name in objects} - FILLERS
    stems = {name.rstrip("0123456789") for name in exact} - {""}
    while start < len(said):
        for end in range(min(start + 4, len(said)), start, -1):
            letters = "".join(said[start:end])
            if letters in exact or {letters, letters.removesuffix("s")} & stems:
                found.append(" ".join(said[start:end]))
                start = end - 1
                break
        start += 1
    return list(dict.fromkeys(found))
