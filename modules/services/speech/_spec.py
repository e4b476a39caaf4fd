"""From the text of a setting to a recogniser."""

import re

from graph_store import TourgraphError
from modules.protocols.speech import Recognizer
from modules.services.speech import _whisper_files
from modules.services.speech._google import GoogleRecognizer
from modules.services.speech._whisper import WhisperRecognizer

_DEFAULT_MODEL = "openai/whisper-base"
_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?")
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


def open_recognizer(spec: str = "whisper", *, deadline: float = 15.0) -> Recognizer:
    """The recogniser that `spec` names, not yet loaded.

    `deadline` is how many seconds it may take once an utterance's audio has ended.
    """
    backend, name = _parse(spec)
    if backend == "google":
        return GoogleRecognizer(spec, name, deadline)
    return WhisperRecognizer(spec, name, deadline)


def download_model(spec: str) -> None:
    """Fetch and prepare what `spec` needs, so that it loads quickly and offline. It blocks."""
    backend, name = _parse(spec)
    if backend == "whisper":
        _whisper_files.prepare(name)


def is_downloaded(spec: str) -> bool:
    """Whether `spec` loads without a download. Google has no model to fetch."""
    backend, name = _parse(spec)
    return backend != "whisper" or _whisper_files.is_downloaded(name)


def _parse(spec: str) -> tuple[str, str]:
    backend, _, name = (part.strip() for part in spec.partition(":"))
    if backend == "whisper":
        return backend, f"openai/whisper-{name}" if _SIZE.fullmatch(
            name
        ) else name or _DEFAULT_MODEL
    if backend == "google" and (not name or _LANGUAGE.fullmatch(name)):
        return backend, name or "en-US"
    raise TourgraphError(
        f"{spec!r} names no speech recogniser. "
        "Use whisper, whisper:NAME_OR_FOLDER, google or google:LANGUAGE, such as google:en-GB."
    )
