import prompts


def test_a_value_stays_text():
    text = prompts.fill("tour", name="$facts", examples="", facts="${name} $5")
    assert text.startswith("You are $facts,")
    assert text.endswith("${name} $5")
