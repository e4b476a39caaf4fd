from importlib.resources import files

import pytest
from fluent.syntax import FluentParser, ast

from verbalizer.catalogue import message


def test_a_persons_words_stay_text():
    words = "{ $me } " + "long " * 2000
    assert message("not-visited", words=words) == f"we did not visit a place called “{words}”"


def test_plurals_and_empty_arguments():
    said = [message("places-visited", count=count, where="") for count in (1, 2)]
    assert said == ["we visited 1 place", "we visited 2 different places"]


def test_a_missing_argument_is_an_error():
    with pytest.raises(ValueError, match="words"):
        message("not-visited")


def test_every_entry_is_well_formed_and_has_an_id_of_its_own():
    texts = (file.read_text("utf-8") for file in (files("verbalizer.catalogue") / "en").iterdir())
    entries = [entry for text in texts for entry in FluentParser().parse(text).body]
    assert [entry.content for entry in entries if isinstance(entry, ast.Junk)] == []
    ids = [entry.id.name for entry in entries if isinstance(entry, ast.Message)]
    assert {id for id in ids if ids.count(id) > 1} == set()
