"""The pretrained models that a host needs for its settings."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agent.settings import Settings
from agent.wiring import Parts
from modules.protocols.language import LanguageModel
from modules.services import encoder, speech
from modules.services.sight.vocabulary import common_things


@dataclass(frozen=True)
class NeededModel:
    job: str
    name: str
    is_here: bool
    download: Callable[[], object]
    is_optional: bool = False


def needed_models(settings: Settings) -> list[NeededModel]:
    parts, hearing = Parts(settings, Path()), settings.hearing.recognizer
    eyes = {"Detector": parts.detector, "Second look": parts.checker}
    models = [
        NeededModel("Understanding", encoder.MODEL, encoder.is_downloaded(), parts.answers.load),
        *(
            NeededModel(job, eye.model, eye.is_downloaded, partial(eye.words, common_things()))
            for job, eye in eyes.items()
            if eye
        ),
        NeededModel(
            "Hearing",
            hearing,
            speech.is_downloaded(hearing),
            lambda: speech.download_model(hearing),
        ),
    ]
    if (model := parts.language_model) and not model.spec.startswith("openai:"):
        models.append(
            NeededModel(
                "Language model",
                model.spec,
                not model.needs_download,
                lambda: asyncio.run(_fetch(model)),
                is_optional=settings.mode == "grounded" and not settings.reword,
            )
        )
    return models


async def _fetch(model: LanguageModel) -> None:
    if model.needs_download:
        await model.load()
        await model.close()
