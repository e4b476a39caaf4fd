"""OWL-ViT through transformers."""

import io
import threading
from typing import Any

from graph_store import TourgraphError
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.vision import Detection, UnreadablePictureError
from modules.services.hub import fetch_model, is_cached
from modules.services.threads import in_thread

DEFAULT_MODEL = "google/owlvit-base-patch32"
_FILES = ("*.json", "*.txt", "model.safetensors")
_SAME_OBJECT_OVERLAP = 0.5


class OwlVit:
    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        threshold: float = 0.1,
        may_run: threading.Event | None = None,
    ) -> None:
        """While `may_run` is clear, a picture in progress waits between two layers."""
        self.model = model
        self._threshold = threshold
        self._may_run = may_run
        self._lock = threading.Lock()
        self._network: _Network | None = None

    @property
    def is_downloaded(self) -> bool:
        return is_cached(self.model, _FILES)

    def download(self) -> None:
        fetch_model(self.model, _FILES)

    async def detect(self, picture: bytes, labels: tuple[str, ...]) -> list[Detection]:
        abandoned = threading.Event()
        try:
            return await in_thread(lambda: self._detect(picture, labels, abandoned))
        finally:
            abandoned.set()

    def _detect(
        self, picture: bytes, labels: tuple[str, ...], abandoned: threading.Event
    ) -> list[Detection]:
        def give_way(*_: object) -> None:
            while self._may_run and not self._may_run.wait(0.1) and not abandoned.is_set():
                pass
            if abandoned.is_set():
                raise ServiceUnavailableError("the picture is no longer wanted")

        image = _decode(picture)
        with self._lock:
            network = self._network = self._network or self._load()
            hooks = [layer.register_forward_pre_hook(give_way) for layer in network.steps]
            try:
                found = network.run(image, labels, self._threshold)
            finally:
                for hook in hooks:
                    hook.remove()
        return _without_doubles(found)

    def _load(self) -> "_Network":
        folder = fetch_model(self.model, _FILES)
        try:
            return _Network(str(folder))
        except (OSError, ValueError, RuntimeError, TourgraphError) as error:
            cause = " ".join(str(error).split())
            raise ServiceUnavailableError(f"cannot load {self.model}: {cause}") from error


class _Network:
    def __init__(self, folder: str) -> None:
        import torch
        from transformers import AutoConfig, AutoTokenizer, OwlViTForObjectDetection
        from transformers.utils import logging

        logging.disable_progress_bar()
        if (kind := AutoConfig.from_pretrained(folder).model_type) != "owlvit":
            raise ValueError(f"it is a {kind} model, not OWL-ViT")
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._model = OwlViTForObjectDetection.from_pretrained(folder).eval().to(self._device)
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._queries: tuple[tuple[str, ...], Any] = ((), None)
        layers = self._model.owlvit.vision_model.encoder.layers
        self.steps = [part for layer in layers for part in (layer.self_attn, layer.mlp)]

    def run(self, image: Any, labels: tuple[str, ...], threshold: float) -> list[Detection]:
        import torch

        with torch.inference_mode():
            grid = self._model.image_embedder(pixel_values=self._pixels(image))[0]
            features = grid.flatten(1, 2)
            logits = self._model.class_predictor(features, self._embed(labels))[0]
            scores, best = logits[0].sigmoid().max(-1)
            centres, sizes = self._model.box_predictor(features, grid)[0].split(2, dim=-1)
            boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], -1).clamp(0, 1)
        return [
            Detection(labels[label], score, tuple(box))
            for score, label, box in zip(
                scores.tolist(), best.tolist(), boxes.tolist(), strict=True
            )
            if score >= threshold
        ]

    def _pixels(self, image: Any) -> Any:
        """As the model's own processor does, which would need torchvision."""
        import numpy as np
        import torch
        from PIL import Image
        from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

        size = self._model.config.vision_config.image_size
        scaled = np.asarray(image.resize((size, size), Image.Resampling.BICUBIC)) / 255
        pixels = ((scaled - OPENAI_CLIP_MEAN) / OPENAI_CLIP_STD).astype(np.float32)
        return torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._device)

    def _embed(self, labels: tuple[str, ...]) -> Any:
        """The text tower does not depend on the picture, so it runs once for a set of labels."""
        if self._queries[0] != labels:
            tokens = self._tokenizer(
                list(labels), padding=True, truncation=True, max_length=16, return_tensors="pt"
            ).to(self._device)
            owlvit = self._model.owlvit
            pooled = owlvit.text_model(tokens["input_ids"], tokens["attention_mask"])[1]
            self._queries = labels, owlvit.text_projection(pooled)[None]
        return self._queries[1]


def _decode(picture: bytes) -> Any:
    from PIL import Image, ImageOps

    try:
        return ImageOps.exif_transpose(Image.open(io.BytesIO(picture))).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnreadablePictureError(f"the picture cannot be read: {error}") from error


def _without_doubles(found: list[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for one in sorted(found, key=lambda detection: -detection.score):
        rivals = (other for other in kept if other.label == one.label)
        if all(_overlap(one, other) < _SAME_OBJECT_OVERLAP for other in rivals):
            kept.append(one)
    return kept


def _overlap(one: Detection, other: Detection) -> float:
    from shapely import box

    first, second = box(*one.box), box(*other.box)
    return float(first.intersection(second).area / (first.union(second).area or 1))
