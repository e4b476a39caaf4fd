"""The paper's other measures. Each gives one figure for each task."""

import asyncio
import sys
from collections.abc import Sequence

import prompts
from modules.protocols.language import ChatRequest, LanguageModel, Message


class _NoSynonyms:
    def synsets(self, word: str) -> list:
        return []


def meteor(references: Sequence[str], texts: Sequence[str]) -> list[float]:
    from nltk.corpus import wordnet
    from nltk.tokenize import NLTKWordTokenizer
    from nltk.translate.meteor_score import single_meteor_score

    try:
        wordnet.ensure_loaded()
    except LookupError:
        print("METEOR matches words and stems only: NLTK has no WordNet here.", file=sys.stderr)
        wordnet = _NoSynonyms()
    words = NLTKWordTokenizer().tokenize
    return [
        single_meteor_score(words(reference), words(text), wordnet=wordnet)
        for reference, text in zip(references, texts, strict=True)
    ]


def bertscore(references: Sequence[str], texts: Sequence[str]) -> list[float]:
    """F, rescaled by the package's baseline for this model."""
    try:
        from bert_score import score
    except ImportError:
        sys.exit(f"BERTScore needs its package: {sys.executable} -m pip install bert-score")
    from modules.services.hub import fetch_model

    model = "roberta-base"
    folder = fetch_model(f"FacebookAI/{model}", ["*.json", "merges.txt", "model.safetensors"])
    baseline = sys.modules["bert_score"].__path__[0] + f"/rescale_baseline/en/{model}.tsv"
    *_, found = score(
        [text or "." for text in texts],
        list(references),
        model_type=str(folder),
        num_layers=10,
        lang="en",
        rescale_with_baseline=True,
        baseline_path=baseline,
        batch_size=8,
    )
    return found.tolist()


def wins(
    model: LanguageModel, titles: Sequence[str], texts: Sequence[str], rivals: Sequence[str]
) -> list[float]:
    """1 for a win and 0 for a loss. Each pair is shown in both orders, so a judge who always
    likes the first text gives 0.5."""

    async def judge_all() -> list[float]:
        await model.load()
        return [await _judge(model, *case) for case in zip(titles, texts, rivals, strict=True)]

    return asyncio.run(judge_all())


async def _judge(model: LanguageModel, title: str, text: str, rival: str) -> float:
    points = 0.0
    for ours, (one, two) in (("1", (text, rival)), ("2", (rival, text))):
        asked = f"Task: {title}\nText 1: {one}\nText 2: {two}\nWhich text is better, 1 or 2?"
        messages = (Message("system", prompts.fill("howto_judge")), Message("user", asked))
        verdict = "".join([piece async for piece in model.stream(ChatRequest(messages, 8, 600))])
        chosen = next((letter for letter in verdict if letter in "12"), None)
        points += 0.5 if chosen is None else chosen == ours
    return points / 2
