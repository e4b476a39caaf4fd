"""The pretrained models that a host needs for its settings."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agent.runtime.wiring import Parts
from agent.settings import Settings, WorkersSettings
from modules.howto import learning
from modules.protocols.language import LanguageModel
from modules.services import encoder, speech
from modules.services.sight.vocabulary import common_things
from modules.services.vision import Owl, Siglip


@dataclass(frozen=True)
class NeededModel:
    job: str
    name: str
    is_here: bool
    download: Callable[[], object]
    otherwise: str | None = None
    """What happens without it, if it is optional."""


def needed_models(settings: Settings, *, remote_too: bool = False) -> list[NeededModel]:
    """Those that workers run are left out, unless `remote_too`."""
    workers = WorkersSettings() if remote_too else settings.workers
    parts = Parts(settings.model_copy(update={"workers": WorkersSettings()}), Path())
    hearing, understand = settings.hearing.recognizer, partial(_load_understanding, parts)
    is_here = encoder.is_downloaded() and parts.understanding.parser.is_downloaded
    models = [NeededModel("Understanding", encoder.MODEL, is_here, understand)]
    eyes = {"Detector": parts.detector, "Second look": parts.checker}
    models += [
        NeededModel(job, eye.model, eye.is_downloaded, partial(eye.words, common_things()))
        for job, eye in eyes.items()
        if isinstance(eye, Owl | Siglip) and not workers.run("detector")
    ]
    if not workers.run("speech"):
        download = partial(speech.download_model, hearing)
        models.append(NeededModel("Hearing", hearing, speech.is_downloaded(hearing), download))
    is_here, later = learning.is_downloaded(), "the first how-to plan has to fetch it"
    models.append(NeededModel("How-to", learning.MODEL, is_here, learning.download, later))
    model, is_optional = parts.language_model, settings.mode == "grounded" and not settings.reword
    if model and not model.spec.startswith("openai:") and not workers.run("language"):
        models.append(
            NeededModel(
                "Language model",
                model.spec,
                not model.needs_download,
                lambda: asyncio.run(_fetch(model)),
                "small talk gets set replies" if is_optional else None,
            )
        )
    return models


def _load_understanding(parts: Parts) -> None:
    """Each leaves a prepared copy of the encoder in the cache."""
    parts.understanding.load()
    parts.answers.load()


async def _fetch(model: LanguageModel) -> None:
    if model.needs_download:
        await model.load()
        await model.close()
