"""The pretrained models that a host needs for its settings."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from agent.settings import Settings
from agent.wiring import Parts
from modules.protocols.language import LanguageModel
from modules.services import encoder, speech


@dataclass(frozen=True)
class NeededModel:
    job: str
    name: str
    is_here: bool
    download: Callable[[], None]
    is_optional: bool = False


def needed_models(settings: Settings) -> list[NeededModel]:
    parts, hearing = Parts(settings), settings.hearing.recognizer
    detector = parts.detector
    models = [
        NeededModel("Understanding", encoder.MODEL, encoder.is_downloaded(), parts.answers.load),
        NeededModel("Detector", detector.model, detector.is_downloaded, detector.download),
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
