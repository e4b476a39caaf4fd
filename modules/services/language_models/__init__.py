"""Chat models behind one interface: llama.cpp, transformers, or an OpenAI-compatible server."""

from modules.services.language_models._spec import default_spec, open_language_model

__all__ = ["default_spec", "open_language_model"]
