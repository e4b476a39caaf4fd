import pytest

pytestmark = pytest.mark.models


async def test_news_of_a_thing_leave_the_tour_as_it_was(talk):
    await talk("actually the microscope is in the hallway")
    assert (await talk("where is the microscope?")).text == "The microscope is in the hallway."
    assert (await talk("was there a microscope in lab 2?")).text.startswith("Yes")
    await talk("the fridge is open")
    answer = await talk("is the fridge closed?")
    assert answer.text == "No, the fridge is open. My operator told me so."
    await talk("there is no microscope in the hallway")
    assert "do not know where" in (await talk("where is the microscope?")).text
