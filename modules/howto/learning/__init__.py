"""DIGGER's training stage: extractors, attributes, domains and action models of a library."""

from modules.howto.learning._conceptnet import read_conceptnet
from modules.howto.learning._extractor import download, is_downloaded
from modules.howto.learning._knowledge import Knowledge
from modules.howto.learning._model import MODEL

__all__ = ["MODEL", "Knowledge", "download", "is_downloaded", "read_conceptnet"]
