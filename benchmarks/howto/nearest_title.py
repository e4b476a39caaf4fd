"""The baseline, with the product's batch interface: the steps of the nearest title by TF-IDF."""

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import read_rows


class Titles:
    def __init__(self, titles: Sequence[str]) -> None:
        spread = Counter(word for title in titles for word in _words(title))
        self._rarity = {w: math.log((1 + len(titles)) / (1 + n)) + 1 for w, n in spread.items()}
        self._vectors = list(map(self._weighed, titles))

    def nearest(self, text: str) -> int:
        asked = self._weighed(text)
        products = [sum(asked.get(word, 0) * x for word, x in v.items()) for v in self._vectors]
        return products.index(max(products))

    def _weighed(self, text: str) -> dict[str, float]:
        weights = {w: n * self._rarity[w] for w, n in _words(text).items() if w in self._rarity}
        return {word: weight / math.hypot(*weights.values()) for word, weight in weights.items()}


def _words(title: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]{2,}", title.lower()))


def main() -> None:
    library = read_rows(Path(sys.argv[sys.argv.index("--library") + 1]))
    titles = Titles([row["title"] for row in library])
    for line in sys.stdin:
        print(json.dumps({"steps": library[titles.nearest(json.loads(line)["text"])]["steps"]}))


if __name__ == "__main__":
    main()
