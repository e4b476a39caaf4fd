import gzip

import pytest

from graph_store import TourgraphError
from modules.howto.learning import read_conceptnet
from modules.howto.learning._attributes import Attributes
from modules.services.encoder import Encoder
from modules.services.vectors import EmbeddingCache

pytestmark = pytest.mark.usefixtures("own_cache")
COLUMNS = "dibber\tisa\tgarden_tool\t2.0\r\nbroken line\r\n\r\n铲\tisa\ttool\r\n"
COLUMNS += "Dibbers\tUsedFor\tmaking holes\r\n"
OFFICIAL = (
    "/a/[1]\t/r/IsA\t/c/en/dibber/n/wn/artifact\t/c/en/garden_tool/n\t{}\n"
    "/a/[2]\t/r/IsA\n"
    "/a/[3]\t/r/IsA\t/c/fr/plantoir\t/c/fr/outil\t{}\n"
    "/a/[4]\t/r/Synonym\t/c/en/dibber\t/c/en/dibble\t{}\n"
    "/a/[5]\t/r/UsedFor\t/c/en/dibber\t/c/en/making_holes\t{}\n"
)


@pytest.mark.parametrize(
    "data",
    [COLUMNS.encode(), COLUMNS.encode("utf-16"), gzip.compress(OFFICIAL.encode(), mtime=0)],
    ids=["columns", "utf-16", "official"],
)
def test_both_forms_are_read_and_bad_lines_named(tmp_path, data):
    (file := tmp_path / "net").write_bytes(data)
    for _ in ("read", "from the cache"):
        facts, (skipped,) = read_conceptnet(file)
        assert facts == {"dibber": ["isa garden-tool", "usedfor making-hole"]}
        assert skipped.startswith(f"{file}, line 2: ")


@pytest.mark.parametrize("data", [None, b"", b"a,b\n", gzip.compress(b"a\tisa\tb\n", mtime=0)[:-9]])
def test_a_useless_file_is_named_and_the_shipped_table_serves(tmp_path, embed, caplog, data):
    file = tmp_path / "net.tsv"
    if data is not None:
        file.write_bytes(data)
    with pytest.raises(TourgraphError, match=r"net\.tsv"):
        read_conceptnet(file)
    assert "usedfor cut" in Attributes(EmbeddingCache(embed), file).of("kitchen-scissors")
    assert "net.tsv" in caplog.text


def test_conceptnet_gives_attributes_and_kinds(tmp_path, embed):
    (file := tmp_path / "net.tsv").write_text(COLUMNS)
    attributes = Attributes(EmbeddingCache(embed), file)
    assert "usedfor making-hole" in attributes.of("wooden-dibber")
    assert attributes.kind("dibber") == "tool"
    assert Attributes(EmbeddingCache(embed), None).of("dibber") == []


@pytest.mark.models
def test_unlisted_names_are_placed_by_embedding():
    attributes = Attributes(EmbeddingCache(Encoder().embed), None)
    assert "atlocation office" in attributes.of("smartphone")
    kinds = [attributes.kind(name) for name in ("hacksaw", "cinnamon", "strategy", "nurse")]
    assert kinds == ["tool", "material", "abstraction", "person"]
