import resource

import pytest

from agent import Runtime, Settings
from graph_store import Store, check_store, recover_store
from tests.running import tourgraph
from tests.studio import Prop, walk_past


def fails(*arguments, **options):
    result = tourgraph(*arguments, **options)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    return result.stdout + result.stderr


@pytest.mark.slow
def test_a_tour_survives_a_lost_header_and_moves_on(office, tmp_path):
    copy, saved, file = (tmp_path / name for name in ("copy", "saved", "office.tourpack"))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "cannot back up" in fails("backup", "--store", office, copy, preexec_fn=small_disk)
    assert not copy.exists()
    assert "Backed up 1 tour" in tourgraph("backup", "--store", office, copy).stdout
    with (copy / "graph.sqlite").open("r+b") as database:
        database.write(bytes(100))
    assert "tourgraph recover" in fails("check", "--store", copy)
    assert "tourgraph recover" in fails("tours", "--store", copy)
    assert "Nothing is known to be lost" in tourgraph("recover", "--store", copy, saved).stdout
    assert "Packed office" in tourgraph("pack", "--store", saved, "--tour", 1, file).stdout
    assert "Imported office" in tourgraph("import", file, "--store", tmp_path / "other").stdout


@pytest.mark.models
@pytest.mark.parametrize("role", ["picture", "regions"])
async def test_a_store_with_a_damaged_blob_goes_on_answering(
    store, studio, shared_language, tmp_path, role
):
    await studio.tour(store, [Prop("piano", 3, 0.5), Prop("theremin", 3, 0)], walk_past(4))
    name = next(node.blobs[role] for node in store.view().nodes() if role in node.blobs)
    store.close()
    next(store.folder.rglob(name)).write_bytes(b"rot")
    assert (
        len(check_store(store.folder))
        == len(recover_store(store.folder, tmp_path / "new").lost)
        == 1
    )
    for folder in (store.folder, tmp_path / "new"):
        async with Runtime(folder, Settings(llm="none")) as runtime:
            await runtime.prepare()
            for text in (
                "did you see a piano",
                "did you see a theremin",
                "rename the hall to foyer",
            ):
                reply = await runtime.ask(text)
                assert reply.error is None and reply.text.startswith(("Yes", "From now"))
            assert (await runtime.ask("what colour was the piano")).error is None
            await runtime.manager.settle()
        with Store(folder) as opened:
            assert opened.view().nodes("fault") == []
