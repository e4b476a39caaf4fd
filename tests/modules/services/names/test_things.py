import pytest

pytestmark = pytest.mark.models

LABELS = (
    "copy machine|computer mouse|light switch|flowers|sink|couch|cardboard boxes|microwave|map"
    "|fire extinguisher|red folder|umbrella|sword|laptop|bin"
).split("|")


@pytest.mark.parametrize(
    ("phrase", "labels"),
    [
        ("photocopiers", ["copy machine"]),
        ("a mouse", ["computer mouse"]),
        ("box", ["cardboard boxes"]),
        ("computer", ["laptop"]),
        ("sync", ["sink"]),
        ("fire distinguisher", ["fire extinguisher"]),
        ("furniture", ["couch"]),
        ("trash can", ["bin"]),
        ("hungry", []),
        ("weapons", ["sword"]),
        ("something to sit on", ["couch"]),
        ("warm up my lunch", ["microwave"]),
        ("anything that would keep me dry", ["umbrella"]),
        *((absent, []) for absent in ("coffee machine", "light", "plant", "mop", "blue folder")),
        *((absent, []) for absent in ("fire alarm", "harpsichord", "something to eat", "sofa bed")),
    ],
)
def test_a_phrase_matches_labels(shared_language, phrase, labels):
    assert list(shared_language.match(phrase, LABELS).labels) == labels


def test_the_sentence_tells_what_it_is(shared_language):
    match = shared_language.match(
        "to heat it up", LABELS, "my soup is cold, anything to heat it up"
    )
    assert match.labels == ("microwave",)
