import pytest
from hypothesis import given
from hypothesis import strategies as st

from modules.services.language_models._markers import Defuser

USUAL = ["<|im_end|>", "<｜User｜>", "</s>", "<start_of_turn>", "<turn|>", "[INST]", "[gMASK]"]
OWN = ["#end#", "##", "§", "<|im_end|>"]


@pytest.mark.parametrize("marker", USUAL)
def test_usual_markers_are_split_without_knowing_the_vocabulary(marker):
    assert Defuser().text(f"a{marker}b") == f"a{marker[0]} {marker[1:]}b"


@given(st.lists(st.sampled_from([*OWN, "#", "end", "<", "|", "im_end|>", " ", "\n"])))
def test_no_control_token_survives(parts):
    text = Defuser(OWN).text("".join(parts))
    assert not any(token in text for token in OWN)


def test_ordinary_text_is_unchanged():
    text = "Is 3 < 4 and 5 > 2?  [sic] | (robot, saw, café)\n\n<3"
    assert Defuser([*OWN, "  ", "\n\n"]).text(text) == text


def test_a_lone_surrogate_from_a_terminal_is_replaced():
    assert Defuser().text("caf\udce9") == "caf?"
