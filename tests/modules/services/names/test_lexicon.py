import pytest

from modules.services.names.lexicon import lexicon


@pytest.mark.slow
def test_the_cached_lexicon_is_the_same_and_mends_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path))
    read = lexicon.__wrapped__
    made = read()
    (file,) = tmp_path.iterdir()
    whole = file.read_bytes()
    assert read() == made
    file.write_bytes(whole[:100])
    assert read() == made
    assert file.read_bytes() == whole
