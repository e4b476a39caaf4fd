"""Hearing: voice detection, and speech recognition by local Whisper or by Google."""

from modules.services.speech._listening import Speech, wait_for_speech
from modules.services.speech._spec import download_model, is_downloaded, open_recognizer
from modules.services.speech._wav import read_wav, to_wav

__all__ = [
    "Speech",
    "download_model",
    "is_downloaded",
    "open_recognizer",
    "read_wav",
    "to_wav",
    "wait_for_speech",
]
