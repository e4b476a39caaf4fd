"""The speed and accuracy of sight, beside the plain transformers call.

python -m benchmarks.sight speed|answers|tuning|search

Set STORES to a folder to share the imported tours between runs.
"""

import asyncio
import csv
import io
import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from agent import Runtime, Settings, import_recording
from agent.recordings import open_recording
from agent.runtime.wiring import Parts
from benchmarks.answers import score as score_answers
from benchmarks.common import SHARED, print_table
from graph_store import CACHE_FOLDER, Change, Edge, NodeType, Relation, Store, node_id
from graph_store.records import PositionRecord
from modules.perception.detector import read_labels
from modules.protocols.vision import Array
from modules.services.hub import fetch_model
from modules.services.onnx_sessions import open_session
from modules.services.sight.index import RegionIndex
from modules.services.sight.scene import Scene
from modules.services.sight.search import Search
from modules.services.sight.vocabulary import common_things
from modules.services.vision import DEFAULT_DETAIL, DEFAULT_DETECTOR, Owl
from verbalizer.english import indefinite

TOURS = SHARED / "data/tours"
Scorer = Callable[[bytes], Array]
_SPELLED = ("coffee table", "dining table", "picture frame", "potted plant", "tin can")
_SPELLED += ("tv monitor", "waste container", "window blind")


def plain_call(labels: list[str]) -> Scorer:
    """The baseline: one call of the model in transformers, with all labels."""
    import torch
    from transformers import AutoProcessor, OwlViTForObjectDetection

    folder = fetch_model(DEFAULT_DETECTOR, ["*.json", "*.txt", "model.safetensors"])
    processor = AutoProcessor.from_pretrained(folder)
    model = OwlViTForObjectDetection.from_pretrained(folder)
    texts = [list(map(indefinite, labels))]

    def score(picture: bytes) -> Array:
        inputs = processor(text=texts, images=Image.open(io.BytesIO(picture)), return_tensors="pt")
        with torch.inference_mode():
            return model(**inputs).logits[0].numpy().max(0)

    return score


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


async def imported(name: str, stores: Path, between: Callable[[], object] | None = None) -> float:
    """Seconds for the whole import, with the models loaded before, as the baseline's is.

    Now and then the import and its clock are paused for `between`. The picture that it is at is
    begun again, which counts against it.
    """
    warm_up = next((TOURS / name / "rgb").iterdir()).read_bytes()
    async with Runtime(stores / name, Settings(llm="none"), talks=False) as runtime:
        runtime.parts.detector.regions(warm_up)
        runtime.parts.detector.words(common_things())
        runtime.parts.detector.words(read_labels())
        runtime.parts.checker.look(warm_up, (0, 0, 1, 1))
        runtime.parts.checker.words(common_things())
        started, paused = time.perf_counter(), 0.0
        work = asyncio.create_task(import_recording(runtime.manager, open_recording(TOURS / name)))
        while not (await asyncio.wait([work], timeout=20))[0]:
            if between:
                with runtime.manager.turn():
                    await asyncio.sleep(0.2)
                    paused += await asyncio.to_thread(timed, between)
        await work
        return time.perf_counter() - started - paused


def speed(stores: Path) -> None:
    shutil.rmtree(stores / "lounge", ignore_errors=True)
    pictures = [file.read_bytes() for file in sorted((TOURS / "lounge/rgb").iterdir())]
    plain, detector = plain_call(list(read_labels())), Owl()
    words = np.concatenate([detector.words(read_labels()), detector.words(common_things())])

    def ours(picture: bytes) -> Array:
        return detector.regions(picture).logits(words)

    def compare() -> None:
        picture = pictures[23 * len(pairs) % len(pictures)]
        pairs.append((timed(plain, picture), timed(ours, picture)))

    # All through the import, since the machine's speed wanders.
    pairs: list[tuple[float, float]] = []
    plain(pictures[0]), ours(pictures[0])
    seconds = asyncio.run(imported("lounge", stores, compare))
    theirs, one = (statistics.mean(times) for times in zip(*pairs, strict=True))
    with Store(stores / "lounge") as store:
        looked_at = store.view().nodes(NodeType.REGIONS)
        size = sum(len(store.view().blob(node.blobs["regions"])) for node in looked_at)
    size += sum(file.stat().st_size for file in (stores / "lounge" / CACHE_FOLDER).iterdir())
    whole = theirs * len(pictures)
    rows = [
        ["One picture", f"{theirs:.2f} s", f"{one:.2f} s", f"{theirs / one:.1f}"],
        ["The whole import", f"{whole:.0f} s", f"{seconds:.0f} s", f"{whole / seconds:.1f}"],
    ]
    print_table(["", "Plain call", "tourgraph", "Times faster"], rows)
    print(f"It looked at {len(looked_at)} pictures, and kept {size / len(looked_at):.0f} B each.")


def answers(stores: Path) -> None:
    os.environ["STORES"] = str(stores)
    files = ("sight.jsonl", "photos.jsonl")
    rows = [[f"`{file}`", *score_answers(SHARED / "data/questions" / file)[:3]] for file in files]
    print_table(["Questions", "Replies", "Right", "Absent things answered yes"], rows)


def tuning(scratch: Path) -> None:
    """On every fourth photo of the flat: how often a present label outscores an absent one."""
    from onnxruntime.quantization import quantize_dynamic

    boxes = json.loads((TOURS / "flat/boxes.json").read_text())
    with (TOURS / "flat/tour.csv").open() as file:
        rows = list(csv.DictReader(file))[::4]
    names = sorted({box[0] for found in boxes.values() for box in found})
    spelled = {label.replace(" ", ""): label for label in _SPELLED}
    labels = [spelled.get(name, name) for name in names]
    truth = np.array([[any(b[0] == n for b in boxes[r["place"]]) for n in names] for r in rows])

    def ours(detail: float, *, is_quantized: bool = False) -> Scorer:
        detector = Owl(detail=detail, engine="onnx")
        words = detector.words(labels)
        if is_quantized:
            engine, small = detector._engine, scratch / "int8.onnx"
            options = {
                "op_types_to_quantize": ["MatMul"],
                "per_channel": True,
                "reduce_range": True,
            }
            quantize_dynamic(engine.folder / "image.onnx", small, **options)
            engine.sessions["image"] = open_session(small)
        return lambda picture: detector.regions(picture).logits(words).max(0)

    ways = {
        "Plain call": plain_call(labels),
        **{f"ONNX, detail {detail}": ours(detail) for detail in (1, DEFAULT_DETAIL, 0.3)},
        f"ONNX int8, detail {DEFAULT_DETAIL}": ours(DEFAULT_DETAIL, is_quantized=True),
    }
    scores, times = {name: [] for name in ways}, {name: [] for name in ways}
    for row in rows:
        picture = (TOURS / "flat" / row["image"]).read_bytes()
        for name, score in ways.items():
            started = time.perf_counter()
            scores[name].append(score(picture))
            times[name].append(time.perf_counter() - started)
    table = []
    for name in ways:
        found, seconds = np.array(scores[name]), statistics.median(times[name])
        ranked = (found[truth][:, None] > found[~truth]).mean()
        table.append(
            [name, f"{statistics.median(times['Plain call']) / seconds:.1f}", f"{ranked:.3f}"]
        )
    print_table(["", "Times faster", "Area under the ROC curve"], table)


def search(stores: Path, pictures: int = 20_000) -> None:
    """The lounge's pictures, repeated on a tour that goes on for a day."""
    if not (stores / "lounge").exists():
        asyncio.run(imported("lounge", stores))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "day"
        shutil.copytree(stores / "lounge", folder)
        with Store(folder, write=True) as store, threadpool_limits(1, "blas"):
            _repeat(store, pictures)
            graph, parts = store.view(), Parts(Settings(llm="none"), folder)
            (node,) = graph.nodes(NodeType.TOUR)
            index = RegionIndex(folder / CACHE_FOLDER, DEFAULT_DETECTOR)
            first_look = Search(parts.detector, None, index)
            parts.search.prepare(graph)
            first_look.find(Scene(graph, node), "mug")  # This builds the index.
            words = "hammock,tea towel,armchair,dustpan,sideboard,easel,bar stool".split(",")
            rows = []
            for name, way in (("First look", first_look), ("With second looks", parts.search)):
                times = [timed(way.find, Scene(graph, node), word) for word in words]
                rows.append([name, f"{statistics.median(times):.2f} s", f"{max(times):.2f} s"])
    print_table([f"{pictures} pictures", "Median", "Slowest"], rows)


def _repeat(store: Store, pictures: int) -> None:
    graph, change = store.view(), Change()
    originals = graph.nodes(NodeType.REGIONS)
    for number in range(len(originals), pictures):
        lap, regions = number // len(originals), originals[number % len(originals)]
        image = graph.node(regions.derived_from[0])
        position, image, regions = (
            replace(n, id=node_id(n.type, number), observed_at=n.observed_at + 300 * lap)
            for n in (graph.targets(image.id, Relation.TAKEN_AT)[0], image, regions)
        )
        x = PositionRecord.of(position).x + 20 * lap
        change.nodes += [PositionRecord.revise(position, x=x), image]
        change.nodes.append(replace(regions, derived_from=(image.id,)))
        change.edges.append(Edge(image.id, Relation.TAKEN_AT, position.id))
    store.add(change)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        stores = Path(os.environ.get("STORES", scratch))
        {"speed": speed, "answers": answers, "tuning": tuning, "search": search}[sys.argv[1]](
            stores
        )
