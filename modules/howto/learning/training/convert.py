"""Writes the pretrained model with an adapter merged in, in int8 for CTranslate2.

Arguments: the adapter's file, and the folder to fill.
"""

import sys
from pathlib import Path
from typing import Any

from ctranslate2.converters import (  # type: ignore[import-untyped, unused-ignore]
    TransformersConverter,
)
from transformers import PreTrainedTokenizerFast

from modules.howto.learning._model import pretrained
from modules.howto.learning.training import adapters


class _Merging(TransformersConverter):  # type: ignore[misc, unused-ignore]
    def load_model(self, *_: Any, **__: Any) -> Any:
        model = adapters.base_model()
        adapters.merge(model, Path(sys.argv[1]))
        return model

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
        return PreTrainedTokenizerFast(tokenizer_file=f"{pretrained()}/tokenizer.json", **special)


if __name__ == "__main__":
    converter = _Merging(str(pretrained()), copy_files=["tokenizer.json"])
    converter.convert(sys.argv[2], quantization="int8", force=True)
