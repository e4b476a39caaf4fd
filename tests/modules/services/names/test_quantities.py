import pytest

from modules.services.names.quantities import read_ordinal, read_quantity


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("1 1/2 m", 1.5, "metres"),
        ("1½ metres", 1.5, "metres"),
        ("3/4 of a meter", 0.75, "metres"),
        ("¼ m", 0.25, "metres"),
        ("0,5 m", 0.5, "metres"),
        ("50cm", 0.5, "metres"),
        ("1,000 mm", 1, "metres"),
        ("a meter and a half", 1.5, "metres"),
        ("one and three quarters meters", 1.75, "metres"),
        ("two thirds of a metre", 2 / 3, "metres"),
        ("point five meters", 0.5, "metres"),
        ("five more feet", 1.524, "metres"),
        ("two feet six inches", 0.762, "metres"),
        ("a couple of steps", 0.8, "metres"),
        ("seven and a half minutes", 450, "seconds"),
        ("half a minute", 30, "seconds"),
        ("2 minutes and 10 seconds", 130, "seconds"),
        ("a quarter turn", 90, "degrees"),
        ("a hundred and eighty degrees", 180, "degrees"),
        ("forty-five degrees", 45, "degrees"),
        ("one eighty", 180, None),
        ("twice", 2, None),
        ("three times", 3, None),
        ("half", 0.5, None),
    ],
)
def test_a_figure_is_read_as_it_was_said(text, value, unit):
    quantity = read_quantity(text)
    assert (quantity.value, quantity.unit) == (pytest.approx(value), unit)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "-1 m",
        "three four feet",
        "2 3 m",
        "two or three feet",
        "1 meter fifty",
        "3/0 m",
        "a mile an hour",
    ],
)
def test_what_is_not_one_figure_is_none(text):
    assert read_quantity(text) is None


def test_ordinals():
    assert [read_ordinal(t) for t in ("third", "21st", "number four", "blue")] == [3, 21, 4, None]
