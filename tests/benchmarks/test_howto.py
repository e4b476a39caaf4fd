import pytest

from benchmarks.howto import measures
from tests.modules.howto.scripted import ScriptedModel


@pytest.mark.parametrize(
    ("verdicts", "share"),
    [(("1", "Text 2"), 1.0), (("2", "1"), 0.0), (("1", "1"), 0.5), (("Hm", "2"), 0.75)],
)
def test_the_judge_sees_both_orders(verdicts, share):
    model = ScriptedModel(*verdicts)
    assert measures.wins(model, ["Tea"], ["ours"], ["theirs"]) == [share]
    assert "Text 1: theirs\nText 2: ours" in model.requests[1].messages[-1].content
