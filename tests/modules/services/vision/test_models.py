import io
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from PIL import Image, ImageDraw

from agent.recordings import Pose
from agent.recordings.floor_plan import render
from modules.protocols.errors import ServiceUnavailableError
from modules.services.hub import fetch_model
from modules.services.vision import DEFAULT_CHECKER, DEFAULT_DETECTOR, Owl, Siglip
from tests.studio import encoded

FILES = ("*.json", "*.txt", "model.safetensors")


@pytest.mark.models
def test_at_full_detail_boxes_and_scores_are_those_of_the_plain_model_call():
    import torch
    from transformers import AutoProcessor, OwlViTForObjectDetection

    picture = Image.open(io.BytesIO(render(Pose(1.0, 0.0, 0.3)))).resize((768, 768))
    texts = ["door", "a door", "a photo of a door."]
    folder = fetch_model(DEFAULT_DETECTOR, FILES)
    inputs = AutoProcessor.from_pretrained(folder)(
        text=[texts], images=picture, return_tensors="pt"
    )
    with torch.inference_mode():
        plain = OwlViTForObjectDetection.from_pretrained(folder)(**inputs)
    detector, words = Owl(detail=1, engine="onnx"), plain.text_embeds[0].numpy()
    regions = detector.regions(encoded(np.asarray(picture)))
    assert regions.logits(words) == pytest.approx(plain.logits[0].numpy(), abs=0.1)
    x, y, width, height = plain.pred_boxes[0, 300].tolist()
    corners = np.clip([x - width / 2, y - height / 2, x + width / 2, y + height / 2], 0, 1)
    assert regions.box(300) == pytest.approx(corners, abs=0.01)
    mean = words.sum(0) / np.linalg.norm(words.sum(0))
    assert detector.words(["door", "a much longer name than that"])[0] @ mean > 0.999


@pytest.mark.models
def test_a_picture_waits_for_a_persons_turn_and_is_not_lost():
    may_run, picture = threading.Event(), render(Pose(1.0, 0.0, 0.3))
    detector = Owl(may_run=may_run, detail=0.2)
    may_run.set()
    undisturbed = detector.regions(picture)
    with ThreadPoolExecutor() as pool:
        may_run.clear()
        looking = pool.submit(detector.regions, picture)
        assert not wait([looking], 0.5).done
        for _ in range(3):
            may_run.set()
            wait([looking], 0.03)
            may_run.clear()
            wait([looking], 0.05)
        may_run.set()
        assert looking.result().to_bytes() == undisturbed.to_bytes()


@pytest.mark.models
def test_the_second_look_sees_only_its_crop():
    picture = Image.new("RGB", (600, 300), "white")
    ImageDraw.Draw(picture).ellipse((60, 60, 240, 240), "red")
    ImageDraw.Draw(picture).rectangle((360, 60, 540, 240), "blue")
    checker, data = Siglip(DEFAULT_CHECKER), encoded(np.asarray(picture))
    words = checker.words(["red circle", "blue square"])
    boxes = [(0.1, 0.2, 0.4, 0.8), (0.6, 0.2, 0.9, 0.8)]
    assert [(words @ checker.look(data, box)).argmax() for box in boxes] == [0, 1]


@pytest.mark.models
def test_the_second_looks_positions_and_pooling_are_the_models_own():
    import torch
    from transformers import SiglipVisionModel

    from modules.services.vision._towers import load_towers

    tower, pixels = load_towers(fetch_model(DEFAULT_CHECKER, FILES)).image, torch.rand(1, 3, 48, 64)
    with torch.inference_mode():
        model = SiglipVisionModel.from_pretrained(fetch_model(DEFAULT_CHECKER, FILES))
        plain = model(pixels, interpolate_pos_encoding=True).pooler_output
        assert torch.allclose(tower(pixels)[0], plain, atol=1e-3)


@pytest.mark.models
def test_owlv2_gives_the_same_through_torch_and_onnx(tmp_path, monkeypatch):
    """With small random weights: this tests the plumbing, not the published model."""
    import torch
    from transformers import Owlv2Config, Owlv2ForObjectDetection

    monkeypatch.setattr("modules.services.conversions.cache_dir", lambda: tmp_path / "cache")
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
    small["num_attention_heads"] = 2
    vision = {**small, "image_size": 128, "patch_size": 16}
    torch.manual_seed(0)
    config = Owlv2Config(text_config=small, vision_config=vision, projection_dim=32)
    Owlv2ForObjectDetection(config).save_pretrained(tmp_path)
    for name in ("vocab.json", "merges.txt", "tokenizer_config.json"):
        shutil.copy(fetch_model(DEFAULT_DETECTOR, FILES) / name, tmp_path)
    detectors = [Owl(str(tmp_path), engine=engine) for engine in ("onnx", "torch")]
    one, other = (d.regions(render(Pose(1, 0, 0))).logits(d.words(["door"])) for d in detectors)
    assert len(one) == 35
    assert one == pytest.approx(other, rel=0.02, abs=0.02)


def test_a_model_of_another_kind_is_refused_with_the_kinds_that_work(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "detr"}))
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(
        ServiceUnavailableError, match="is a detr model; this needs owlvit or owlv2"
    ):
        Owl(str(tmp_path)).words(["door"])


def test_a_long_list_of_words_is_embedded_once_whatever_was_asked_before(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "siglip"}))
    (tmp_path / "model.safetensors").touch()
    embedded, words = [], [f"thing {number}" for number in range(40)]

    def embed(_, new):
        embedded.extend(new)
        return np.ones((len(new), 2))

    monkeypatch.setattr(Siglip, "_embed", embed)
    monkeypatch.setattr("modules.services.vision._network.cache_dir", lambda: tmp_path)
    Siglip(str(tmp_path)).words(words)
    restarted = Siglip(str(tmp_path))
    restarted.words(["thing 7"])
    assert len(restarted.words(words)) == 40
    assert embedded == [*words, "thing 7"]
