"""DIGGER's training stage: extractors, attributes, domains and action models of a library."""

from modules.howto.learning._attributes import PHYSICAL, Attributes
from modules.howto.learning._conceptnet import read_conceptnet
from modules.howto.learning._extractor import Extractor, as_atom, download
from modules.howto.learning._knowledge import Knowledge
from modules.howto.learning._model import MODEL, Job, is_downloaded, pretrained, prompt
from modules.howto.learning._names import Atom, entity_name

__all__ = [
    "MODEL",
    "PHYSICAL",
    "Atom",
    "Attributes",
    "Extractor",
    "Job",
    "Knowledge",
    "as_atom",
    "download",
    "entity_name",
    "is_downloaded",
    "pretrained",
    "prompt",
    "read_conceptnet",
]
