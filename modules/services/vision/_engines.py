"""Running a model's towers: ONNX Runtime on the processor, or torch on a GPU."""

import json
import shutil
import sys
import threading
from concurrent.futures import wait
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.vision import Array
from modules.services.conversions import converted
from modules.services.onnx_sessions import open_session
from modules.services.threads import start_thread

Tower = Literal["image", "text"]


@cache
def has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False  # Asking torch would cost seconds, and 200 MB for good.
    import torch

    return bool(torch.cuda.is_available())


class OnnxEngine:
    def __init__(self, name: str, source: Path, *, packs_image: bool) -> None:
        self._packs_image = packs_image
        command = [sys.executable, "-P", str(Path(__file__).with_name("_towers.py")), str(source)]
        folder = converted(name, source, "vision-2", lambda target: [*command, str(target)])
        self.facts: dict[str, Any] = json.loads((folder / "facts.json").read_text())
        self.tokenizer = (folder / "tokenizer.json").read_text(encoding="utf-8")
        self.folder = folder
        self.sessions: dict[Tower, Any] = {}
        self._lock = threading.Lock()

    def run(self, tower: Tower, values: Array, may_run: threading.Event | None) -> list[Array]:
        """When `may_run` is cleared the run is dropped, and begun again once it is set."""
        import onnxruntime

        with self._lock:
            if tower not in self.sessions:
                self.sessions[tower] = self._open(tower)
        session, inputs = self.sessions[tower], {"input": values}
        while may_run and may_run.wait():
            options = onnxruntime.RunOptions()
            outcome = start_thread(partial(session.run, None, inputs, options))
            while not wait([outcome], 0.02).done:
                options.terminate = options.terminate or not may_run.is_set()
            if not options.terminate or not outcome.exception():
                return list(outcome.result())
        return list(session.run(None, inputs))

    def _open(self, tower: Tower) -> Any:
        try:
            packs = self._packs_image and tower == "image"
            return open_session(self.folder / f"{tower}.onnx", packs=packs)
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise ServiceUnavailableError(
                f"cannot load a vision model; delete {self.folder} to make it again: {error}"
            ) from error


class TorchEngine:
    def __init__(self, source: Path) -> None:
        from modules.services.vision._towers import load_towers

        self._device = "cuda" if has_gpu() else "cpu"
        self._towers = load_towers(source)
        self._towers.image.to(self._device)
        self.facts, self.tokenizer = self._towers.facts, self._towers.tokenizer

    def run(self, tower: Tower, values: Array, may_run: threading.Event | None) -> list[Array]:
        import torch

        if may_run:
            may_run.wait()
        with torch.inference_mode():
            outputs = getattr(self._towers, tower)(torch.from_numpy(values).to(self._device))
        return [output.cpu().numpy() for output in outputs]
