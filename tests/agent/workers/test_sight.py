import asyncio
import io
import threading

import numpy as np
import pytest
from PIL import Image

from agent import Runtime, import_recording
from agent.recordings import Moment, Pose, Recording
from agent.recordings.floor_plan import render
from agent.workers import Services
from agent.workers._messages import BUCKET, JOBS
from graph_store import Store
from modules import ServiceUnavailableError
from modules.protocols.vision import Regions, UnreadablePictureError
from modules.services.pictures import decode
from modules.services.sight.vocabulary import common_things
from modules.services.vision import DEFAULT_DETECTOR, Owl
from tests.building import START, contents
from tests.scripted_workers import Eyes, settings_for, until, working

pytestmark = pytest.mark.slow


async def imported(folder, settings, recording):
    async with Runtime(folder, settings, talks=False) as runtime:
        await import_recording(runtime.manager, recording)
        return contents(runtime.manager.view())


async def test_two_workers_share_one_backlog_and_give_one_machines_graph(
    server, tmp_path, undisturbed
):
    both, settings = threading.Barrier(2), settings_for(server.url)

    def meet():
        if not (one.pictures_seen or other.pictures_seen):
            both.wait(30)  # Only if each has a picture at the same time.

    one, other = Eyes(meet), Eyes(meet)
    async with working(settings, one), working(settings, other):
        assert await imported(tmp_path / "store", settings, one.walk) == undisturbed
    assert min(one.pictures_seen, other.pictures_seen) > 0


async def test_two_daemons_share_a_worker_and_leave_nothing_on_the_server(
    server, connection, tmp_path, undisturbed
):
    settings, eyes = settings_for(server.url), Eyes()
    async with working(settings, eyes):
        graphs = await asyncio.gather(*(imported(tmp_path / n, settings, eyes.walk) for n in "ab"))
    assert graphs == [undisturbed, undisturbed]
    assert (await connection.streams.stream_info(JOBS)).state.messages == 0
    bucket = await connection.streams.stream_info(f"OBJ_{BUCKET}", f"$O.{BUCKET}.C.>")
    assert bucket.state.last_seq > 2 * len(eyes.pictures)
    assert not bucket.state.subjects
    assert not list((server.folder / "jetstream").rglob("*.blk"))


async def test_repeats_are_skipped_as_on_one_machine(server, tmp_path):
    settings, eyes = settings_for(server.url, in_flight=2), Eyes()
    moments = [Moment(START + 1.5 * n, image=eyes.pictures[0]) for n in range(15)]
    async with working(settings, eyes):
        await imported(tmp_path / "store", settings, Recording("a", "a", lambda: iter(moments)))
    with Store(tmp_path / "store") as store:
        assert [n.observed_at - START for n in store.view().nodes("regions")] == [0, 10.5, 21]


async def test_a_question_does_not_wait_behind_pictures(server, remote):
    settings, released, begun = settings_for(server.url), threading.Event(), threading.Event()
    eyes, detector = Eyes(lambda: (begun.set(), released.wait(60))), remote(settings).detector()
    async with working(settings, eyes):
        picture = asyncio.create_task(asyncio.to_thread(detector.regions, eyes.pictures[0]))
        await until(begun.is_set)
        assert (await asyncio.to_thread(detector.words, ["mug"]) == eyes.words(["mug"])).all()
        released.set()
        await picture


@pytest.mark.parametrize(
    ("model", "detail", "instead"),
    [("another", 0.52, "they run studio at"), ("studio", 1, "they run studio at detail 0.52")],
)
async def test_a_worker_with_another_model_gets_no_picture(server, remote, model, detail, instead):
    settings, eyes = settings_for(server.url, model=model), Eyes()
    sight = settings.detector.model_copy(update={"detail": detail})
    detector = remote(settings.model_copy(update={"detector": sight})).detector()
    async with working(settings_for(server.url), eyes):
        with pytest.raises(ServiceUnavailableError, match=f"no worker runs {model}.*{instead}"):
            await asyncio.to_thread(detector.regions, eyes.pictures[0])
    assert eyes.pictures_seen == 0


async def test_a_store_keeps_to_the_weights_that_it_began_with(server, remote, tmp_path):
    settings, first, retrained = settings_for(server.url, patience=0), Eyes(), Eyes()
    retrained.weights, may_run = "b" * 64, threading.Event()
    may_run.set()

    async def look(cache):
        detector = remote(settings, cache=tmp_path / cache).detector(may_run)
        return await asyncio.to_thread(detector.regions, first.pictures[0])

    async with working(settings, first):
        await look("old")
    async with working(settings, retrained):
        with pytest.raises(ServiceUnavailableError, match="other weights"):
            await look("old")
        async with working(settings, first):
            for _ in range(3):
                await look("old")
            with pytest.raises(ServiceUnavailableError, match="differing weights"):
                await look("new")
    assert (first.pictures_seen, retrained.pictures_seen) == (4, 0)


async def test_answers_fall_back_on_a_copy_here_but_pictures_wait(server, remote, tmp_path):
    own, may_run = Eyes(), threading.Event()
    own.is_downloaded = True
    may_run.set()
    services = remote(settings_for(server.url, patience=0), Services(own, own), tmp_path)
    assert (await asyncio.to_thread(services.detector().words, ["mug"]) == own.words(["mug"])).all()
    await asyncio.to_thread(services.checker().look, own.pictures[0], (0, 0, 1, 1))
    with pytest.raises(ServiceUnavailableError, match="no worker"):
        await asyncio.to_thread(services.detector(may_run).regions, own.pictures[0])
    assert (own.looks, own.pictures_seen) == (1, 0)

    forbidden = remote(settings_for(server.url, fall_back=False), Services(own, own))
    with pytest.raises(ServiceUnavailableError, match="no worker"):
        await asyncio.to_thread(forbidden.detector().words, ["mug"])


async def test_a_copy_with_other_weights_is_not_fallen_back_on(server, remote, tmp_path):
    settings, own, may_run = settings_for(server.url), Eyes(), threading.Event()
    may_run.set()
    async with working(settings, Eyes()):
        await asyncio.to_thread(remote(settings, cache=tmp_path).detector(may_run).words, ["mug"])
    own.is_downloaded, own.weights = True, "b" * 64
    with pytest.raises(ServiceUnavailableError):
        await asyncio.to_thread(remote(settings, Services(own), tmp_path).detector().words, ["mug"])


async def test_a_workers_errors_keep_their_kind(server, remote):
    settings, eyes = settings_for(server.url), Eyes()
    detector = remote(settings).detector()
    async with working(settings, eyes):
        eyes.regions = decode
        with pytest.raises(UnreadablePictureError):
            await asyncio.to_thread(detector.regions, b"no picture")
        for rows in (np.zeros(3), np.array([np.nan]), np.array(["text"])):
            eyes.regions = lambda _, rows=rows: Regions(rows)
            with pytest.raises(ServiceUnavailableError, match="malformed"):
                await asyncio.to_thread(detector.regions, eyes.pictures[0])


async def test_a_very_large_file_arrives_as_the_same_pixels(server, remote):
    settings, eyes, buffer, got = settings_for(server.url), Eyes(), io.BytesIO(), []
    Image.open(io.BytesIO(eyes.pictures[0])).resize((2800, 2000)).convert("RGB").save(buffer, "BMP")
    plain = eyes.regions
    eyes.regions = lambda picture: got.append(picture) or plain(picture)
    async with working(settings, eyes):
        await asyncio.to_thread(remote(settings).detector().regions, buffer.getvalue())
    assert decode(got[0]).tobytes() == decode(buffer.getvalue()).tobytes()


@pytest.mark.models
async def test_the_real_detector_gives_the_same_regions_there_as_here(server, remote):
    settings, owl = settings_for(server.url, model=DEFAULT_DETECTOR, fall_back=False), Owl()
    picture, detector = render(Pose(1, 0, 0)), remote(settings).detector()
    await asyncio.to_thread(lambda: (owl.load(), owl.words(common_things())))
    async with working(settings, owl, checker=None):
        there = await asyncio.to_thread(detector.regions, picture)
        words = await asyncio.to_thread(detector.words, common_things())
    assert len(there.rows) > 100
    assert there.to_bytes() == owl.regions(picture).to_bytes()
    assert (words == owl.words(common_things())).all()
