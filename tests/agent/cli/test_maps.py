import json

import pytest
from typer.testing import CliRunner

from agent.cli._maps import maps
from graph_store import TourgraphError

FILE = {"rooms": ["Café", "O-1"], "edges": [["Café", "oio", "O-1"]]}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "floor.json").write_text(json.dumps(FILE))

    def run(*arguments):
        words = [*map(str, arguments), "--store", str(tmp_path / "store")]
        return CliRunner().invoke(maps, words, catch_exceptions=False).stdout

    return run


def test_a_file_comes_out_as_it_went_in_and_can_be_removed(run, tmp_path):
    for _ in range(2):
        assert run("import", tmp_path / "floor.json") == "Imported floor: 2 rooms, 1 edge.\n"
    assert run("list") == "--name floor: 2 rooms, 1 edge\n"
    assert json.loads(run("export")) == FILE
    with pytest.raises(TourgraphError, match="no tour 1"):
        run("export", "--tour", 1)
    run("remove", "floor")
    with pytest.raises(TourgraphError, match="no imported map 'floor'"):
        run("export", "--name", "floor")
