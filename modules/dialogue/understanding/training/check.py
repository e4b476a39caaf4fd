"""Checks every rule of the wording, and shows samples: `python -m <this module> [FILE [COUNT]]`."""

import sys
from collections.abc import Iterator

from modules.dialogue.understanding.training.grammar import Grammar, read_grammar
from modules.dialogue.understanding.training.sampling import (
    SENTENCES,
    START,
    Sampler,
    check_example,
)


def faults(grammar: Grammar, file: str = "", tries: int = 4) -> Iterator[str]:
    sampler = Sampler(grammar, seed=0)
    for rule in (rule for rules in grammar.values() for rule in rules):
        try:
            for _ in range(tries if rule.origin.startswith(file) else 0):
                is_sentence = rule.category in (START, *SENTENCES)
                check_example(sampler.example(rule), is_sentence=is_sentence)
        except ValueError as error:
            yield f"{rule.origin}: {error}"


def main(file: str = "", count: str = "0") -> int:
    grammar = read_grammar()
    print(*(found := list(faults(grammar, file))), f"{len(found)} faults", sep="\n")
    sampler = Sampler(grammar, seed=1)
    rules = [rule for rules in grammar.values() for rule in rules if rule.origin.startswith(file)]
    for rule in [] if found else sampler.random.choices(rules, k=int(count)):
        example = sampler.example(rule)
        print(*(token.text for token in example.tokens), " =>", *example.meaning)
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
