import io
import threading

import pytest
from PIL import Image

from agent import Manager
from graph_store import Change, Node, TourgraphError
from modules.detector import ObjectDetector, read_labels
from modules.protocols.vision import Detection, UnreadablePictureError
from modules.services.detection import OwlVit


class TwoThings:
    model = "two things"

    async def detect(self, picture, labels):
        return [Detection(labels[0], 0.6, (0, 0, 0.5, 0.5)), Detection(labels[1], 0.12, (0,) * 4)]


async def test_entities_keep_score_and_box(store):
    change = Change()
    change.nodes.append(Node("i", "image", observed_at=1, blobs={"picture": change.attach(b"x")}))
    async with Manager(store, [ObjectDetector(TwoThings(), ["an oven", "apples"])]) as manager:
        await manager.add(change)
        await manager.settle()
    apples, oven = sorted(store.view().sources("in", "i"), key=lambda node: node.content)
    assert (oven.content, oven.attributes["score"]) == ("oven", 0.6)
    assert oven.attributes["box"] == [0, 0, 0.5, 0.5]
    assert apples.probability < 0.5 < oven.probability


def test_the_default_labels_are_the_papers():
    assert len(read_labels()) == 53


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_labels_can_be_replaced(tmp_path, encoding):
    file = tmp_path / "labels.txt"
    file.write_text('# mine\r\n"a café sign", kettle\r\n\r\nkettle\r\n', encoding=encoding)
    assert read_labels(file) == ("a café sign", "kettle")


def test_an_empty_list_of_labels_is_refused(tmp_path):
    (tmp_path / "labels.txt").write_text("\n")
    with pytest.raises(TourgraphError, match="no labels"):
        read_labels(tmp_path / "labels.txt")


async def test_bytes_that_are_no_picture_are_named():
    with pytest.raises(UnreadablePictureError):
        await OwlVit().detect(b"not a picture", ("a chair",))


@pytest.mark.models
async def test_the_scores_are_those_of_the_plain_model_call():
    import torch
    from transformers import AutoProcessor, OwlViTForObjectDetection

    from agent.recordings import Pose
    from agent.recordings.floor_plan import render

    picture, labels = render(Pose(1.0, 0.0, 0.3)), ("a door", "a wall", "a floor")
    may_run = threading.Event()
    may_run.set()
    detector = OwlVit(threshold=1e-6, may_run=may_run)
    best = (await detector.detect(picture, labels))[0]
    inputs = AutoProcessor.from_pretrained(detector.model)(
        text=[list(labels)], images=Image.open(io.BytesIO(picture)), return_tensors="pt"
    )
    with torch.inference_mode():
        logits = OwlViTForObjectDetection.from_pretrained(detector.model)(**inputs).logits
    assert best.score == pytest.approx(logits.sigmoid().max().item(), rel=0.02)
