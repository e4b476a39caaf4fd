import pytest

from graph_store import Place
from modules.services.names import PlaceLinker
from modules.services.names.words import plain_words, read_number

NAMES = (
    "Lisa's office|Bjørn's office|lab 2|lab 3|long corridor|stairwell|east wing|meeting room A"
    "|meeting room B|boardroom|toilet|café|room 104|student lounge|Mr O'Brien's workshop|print room"
).split("|")
LINKER = PlaceLinker(Place(name, name) for name in NAMES)


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("leases office", ["Lisa's office"]),
        ("lisa's room", ["Lisa's office"]),
        ("bjorns office", ["Bjørn's office"]),
        ("the CAFE", ["café"]),
        ("lab two", ["lab 2"]),
        ("lab tree", ["lab 3"]),
        ("laboratory number 3", ["lab 3"]),
        ("the lab", ["lab 2", "lab 3"]),
        ("core door", ["long corridor"]),
        ("hallway", ["long corridor"]),
        ("stare well", ["stairwell"]),
        ("meeting room bee", ["meeting room B"]),
        ("loo", ["toilet"]),
        ("room one oh four", ["room 104"]),
        ("student launch", ["student lounge"]),
        ("O'Brien", ["Mr O'Brien's workshop"]),
        *((other, []) for other in ("lab 4", "lab 23", "Lena's office", "west wing", "bedroom")),
        *((other, []) for other in ("meeting room C", "room 140", "the room", "coffee")),
    ],
)
def test_a_phrase_is_linked(said, meant):
    assert list(LINKER.link(said)) == meant


@pytest.mark.parametrize(
    ("sentence", "found"),
    [
        ("did lab to have a desk", ["lab 2"]),
        ("from the lab to the stairwell", ["stairwell"]),
        ("was there toilet paper or a printer", []),
        ("what does Lisa have", ["Lisa's office"]),
    ],
)
def test_only_sure_mentions_are_found(sentence, found):
    assert [span.places[0] for span in LINKER.find(plain_words(sentence))] == found


def test_numbers():
    said = ("twenty one", "two hundred and three", "two fifteen", "one oh four", "lab")
    assert [read_number(plain_words(text)) for text in said] == [21, 203, 215, 104, None]
