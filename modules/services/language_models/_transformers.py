"""Causal chat models through transformers."""

import inspect
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

from modules.protocols.errors import ServiceUnavailableError
from modules.services import hub
from modules.services.language_models._engine import MODEL_FILES, Check, Engine
from modules.services.language_models._thoughts import is_tag_token


class TransformersSource:
    has_grammar = False

    def __init__(self, name: str) -> None:
        self._name = name

    def needs_download(self) -> bool:
        return not hub.is_cached(self._name, MODEL_FILES)

    def fetch(self) -> Path:
        return hub.fetch_model(self._name, MODEL_FILES)

    def open(self, path: Path, check: Check) -> Engine:
        return _TransformersEngine(self._name, path, check)


class _TransformersEngine:
    def __init__(self, name: str, folder: Path, check: Check) -> None:
        import torch

        check()
        from transformers import AutoModelForCausalLM, AutoTokenizer

        check()
        self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not self._tokenizer.chat_template:
            raise ServiceUnavailableError(f"{name} is no chat model: it has no chat template.")
        check()
        device = torch.accelerator.current_accelerator(check_available=True)
        # Most CPUs only emulate 16-bit arithmetic.
        model = AutoModelForCausalLM.from_pretrained(
            folder, dtype="auto" if device else torch.float32, trust_remote_code=False
        )
        self._model = model.to(device or "cpu").eval()
        self.context: int = getattr(
            model.config.get_text_config(),
            "max_position_embeddings",
            self._tokenizer.model_max_length,
        )
        self.chunk = 1024 if device else 128
        self.control_tokens: Sequence[str] = [
            *self._tokenizer.all_special_tokens,
            *self._tokenizer.get_added_vocab(),
        ]
        self._hidden = {
            index
            for index, token in self._tokenizer.added_tokens_decoder.items()
            if token.special and not is_tag_token(token.content)
        }
        ends = model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        arguments = inspect.signature(model.forward).parameters
        self._can_drop_logits = "logits_to_keep" in arguments
        # Renamed in the course of transformers 5.
        self._cache_name = "cache" if "cache" in arguments else "past_key_values"
        self._cache: Any = None
        self._best = 0

    def render(self, messages: list[dict[str, str]]) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )

    def tokenize(self, prompt: str) -> list[int]:
        return list(self._tokenizer.encode(prompt, add_special_tokens=False, verbose=False))

    def detokenize(self, tokens: Sequence[int]) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        return str(self._tokenizer.decode(shown, clean_up_tokenization_spaces=False))

    def rewind(self, length: int) -> int:
        from transformers.cache_utils import DynamicLayer

        # Sliding-window and recurrent layers have forgotten what a rewind would need.
        if length == 0 or any(type(layer) is not DynamicLayer for layer in self._cache.layers):
            self._cache = None
            return 0
        if excess := self._cache.get_seq_length() - length:
            self._cache.crop(-excess)
        return length

    def evaluate(self, tokens: Sequence[int]) -> None:
        self.evaluate_keeping(tokens, 1)

    def evaluate_keeping(self, tokens: Sequence[int], last: int) -> Any:
        import torch

        with torch.inference_mode():
            output = self._model(
                input_ids=torch.tensor([tokens], device=self._model.device),
                use_cache=True,
                **{self._cache_name: self._cache},
                **({"logits_to_keep": last} if self._can_drop_logits else {}),
            )
        self._cache = output[self._cache_name]
        self._best = int(output.logits[0, -1].argmax())
        return output.logits[0, -last:].float().cpu().numpy()

    def choices(self, json_schema: dict[str, Any] | None) -> Generator[int, None, None]:
        while self._best not in self._ends:
            yield self._best

    def close(self) -> None:
        import torch

        self._model = self._cache = None
        if torch.cuda.is_initialized():
            torch.cuda.empty_cache()
