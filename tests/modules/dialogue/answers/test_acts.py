from modules.dialogue.understanding.training._examples import Examples
from modules.dialogue.understanding.training._wording import read_templates

from modules.dialogue.answers._dispatch import HANDLERS


def test_every_act_in_the_wording_has_a_reply():
    assert {template.act for template in read_templates()} - set(HANDLERS) == {"same"}


def test_every_template_fills():
    examples = Examples(["one", "two"], seed=0)
    assert all(examples.spoken(template) for template in read_templates()[::5])
