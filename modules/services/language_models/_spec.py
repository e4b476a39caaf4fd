"""From the text of `--llm` to a model."""

from graph_store import TourgraphError
from modules.protocols.language import LanguageModel
from modules.services.language_models import _extras
from modules.services.language_models._llama_source import LlamaSource
from modules.services.language_models._local import LocalModel
from modules.services.language_models._openai import OpenAIModel
from modules.services.language_models._transformers import TransformersSource


def default_spec() -> str:
    """The best model that the installed back ends run at a conversation's pace on a CPU."""
    if _extras.is_installed("llama_cpp") and _extras.is_installed("gguf"):
        return "llama-cpp:HuggingFaceTB/SmolLM2-1.7B-Instruct"
    return "transformers:HuggingFaceTB/SmolLM2-360M-Instruct"


def open_language_model(spec: str | None) -> LanguageModel | None:
    """The model that `spec` names, not yet loaded. `None` is the default; `"none"` is no model."""
    spec = default_spec() if spec is None else spec.strip()
    backend, _, name = (part.strip() for part in spec.partition(":"))
    if spec == "none":
        return None
    if name and backend == "llama-cpp":
        return LocalModel(spec, LlamaSource(name))
    if name and backend == "transformers":
        return LocalModel(spec, TransformersSource(name))
    if name and backend == "openai":
        return OpenAIModel(spec, name)
    raise TourgraphError(
        f"{spec!r} names no language model. "
        "Use none, transformers:NAME, llama-cpp:FILE_OR_NAME or openai:MODEL."
    )
