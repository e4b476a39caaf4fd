"""The baseline, with the product's batch interface: the steps of the nearest title by TF-IDF."""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path


def main() -> None:
    file = Path(sys.argv[sys.argv.index("--library") + 1])
    library = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    titles = [_words(row["title"]) for row in library]
    spread = Counter(word for title in titles for word in title)
    rarity = {word: math.log((1 + len(titles)) / (1 + n)) + 1 for word, n in spread.items()}

    def weigh(words: Counter[str]) -> dict[str, float]:
        weights = {word: n * rarity[word] for word, n in words.items() if word in rarity}
        return {word: weight / math.hypot(*weights.values()) for word, weight in weights.items()}

    vectors = list(map(weigh, titles))
    for line in sys.stdin:
        asked = weigh(_words(json.loads(line)["text"]))
        products = [sum(asked.get(word, 0) * x for word, x in v.items()) for v in vectors]
        print(json.dumps({"steps": library[products.index(max(products))]["steps"]}))


def _words(title: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]{2,}", title.lower()))


if __name__ == "__main__":
    main()
