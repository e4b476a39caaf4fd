import csv
import re

import pytest

from agent.research.study import export_study, make_sample, withdraw, write_study_report
from agent.research.study._records import LoggedTurn
from agent.research.study._statistics import compare, compare_all, holm
from agent.research.study._words import count_words
from tests.agent.research.study.studying import define


def paired(differences):
    return {"a": dict(enumerate(differences)), "b": dict.fromkeys(range(len(differences)), 0)}


@pytest.mark.parametrize(
    ("differences", "statistic", "p"),
    [
        ([], None, None),
        ([0, 0, 0], None, 1.0),
        ([2], 0, 1.0),
        ([1, 1, 2, 2, 3, 3], 0, 2 / 2**6),
        ([0] * 10 + [1] * 4, 0, 2 / 2**4),
        ([1, 1, 1, -1], 2.5, 2 * 5 / 2**4),
    ],
)
def test_signed_ranks_as_counted_out(differences, statistic, p):
    test = compare(paired(differences), "a", "b")
    assert (test.pairs, test.statistic, test.p) == (len(differences), statistic, p)


@pytest.mark.parametrize("differences", [[1, 2, -1, 0, 1, 3], [1, 2, -1, 0, 1, 3] * 4])
def test_signed_ranks_as_scipy_has_them(differences):
    from scipy.stats import wilcoxon

    test = compare(paired(differences), "a", "b")
    assert (test.statistic, test.p) == pytest.approx(tuple(wilcoxon(differences)))


def test_only_those_who_rated_both_are_paired():
    ab, ac, bc = compare_all({"a": {"P1": 5, "P2": 1}, "b": {"P3": 1, "P1": 2}, "c": {}})
    assert (ab.pairs, ab.difference, ab.holm) == (1, 3, 1.0)
    assert (ac.pairs, ac.holm, bc.p) == (0, None, None)


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_words_are_counted_whole():
    words = count_words(
        ["No, I CAN’T; 'no' note cannot. I don't know.", "May I? On 14 May, May 3."]
    )
    found = [words[word] for word in ("no", "not", "can't", "don't", "cannot", "may")]
    assert found == [2, 0, 1, 1, 1, 1]


@pytest.fixture
def rated(tmp_path):
    """Adds a participant with these ratings of factuality, by condition."""
    study = define(tmp_path, **{"a": "", "<b>": ""})
    study.people.mkdir()

    def rated(id, turns=(), **scores):
        person = study.enrol(id, study.definition())
        for talk in person.dialogues:
            score = scores.get(talk.condition.strip("<>"))
            talk.state, talk.turns = "held" if score else "failed", list(turns)
            talk.ratings = {"factuality": score, "adequacy": None} if score else {}
        study.save(person)

    rated.study = study
    return rated


def report_of(study):
    page = write_study_report(study)[0].read_text().partition("</style>")[2]
    assert "<b>" not in page
    return " ".join(re.sub(r"<[^>]*>", " ", page).replace("&lt;b&gt;", "b").split())


def test_a_report_copes_with_few_and_missing_dialogues(rated, monkeypatch):
    monkeypatch.setattr("agent.research.study._report._box_plot", lambda *_: None)
    assert "Nobody has taken part" in report_of(rated.study)
    turns = [
        LoggedTurn(question="No?", reply="No, I might not have.", seconds=2),
        LoggedTurn(question="And?", reply="Sorry, I cannot answer that.", seconds=9, error="down"),
    ]
    rated("P1", turns, a=5)
    text = report_of(rated.study)
    assert "Median a 1 5.00 – 5.0 b 0 – – –" in text and "a − b 0 0 – – – –" in text
    assert "Per 100 words a 1 1 0 0 0 0 2 40.0 b 0 0 0 0 0 0 0 –" in text
    assert "a 0 1 0 0 1 20.0" in text and "short a 1 2.00 2.00 2.00 1 0" in text
    rated("P2", a=4, b=2)
    rated("P3", a=3, b=2)
    text = report_of(rated.study)
    assert "a 3 4.00 1.00 4.0 b 2 2.00 0.00 2.0" in text
    assert "a − b 2 0 1.50 0.0 0.500 0.500" in text and "1 more would use each" in text
    by_position = (
        "4.00 (2) 4.00 (1)"
        if rated.study.participant("P1").order[0] == "a"
        else "4.00 (1) 4.00 (2)"
    )
    assert f"Dialogue 2 a {by_position}" in text
    rated.study.file.write_text("seed = 9\n[[conditions]]\nname = 'z'")
    assert "as they were run" in report_of(rated.study)
    withdraw(rated.study, "P2")
    assert not rated.study.result("report.html").exists()


def test_a_sample_says_everywhere_that_it_is_made_up(tmp_path):
    study = make_sample(tmp_path)
    assert "MADE UP" in report_of(study)
    assert study.result("report.html").read_text().count("<img") == 3
    for file in export_study(study):
        rows = csv.DictReader(file.read_text("utf-8-sig").splitlines())
        assert {row["made_up"] for row in rows} == {"yes"}


def test_the_export_is_safe_in_a_spreadsheet(rated):
    cells = {
        "=1+1": "'=1+1",
        " @SUM(A1)": "' @SUM(A1)",
        "＋1": "'＋1",
        "\t-2": "\t'-2",
        'a;"=1': "a;'\"=1",
        'Bjørn,\r\nsaid "hi"\0': 'Bjørn,\nsaid "hi" ',
    }
    rated("P1", [LoggedTurn(question=text, reply="No.", seconds=1) for text in cells], a=3)
    ratings, turns = export_study(rated.study)
    assert turns.read_bytes().startswith(b"\xef\xbb\xbf")
    with turns.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["condition"] == "a"]
    assert [row["question"] for row in rows] == list(cells.values())
    assert {row["negation"] for row in rows} == {"1"}
    rows = csv.DictReader(ratings.read_text("utf-8-sig").splitlines())
    assert {(row["state"], row["factuality"]) for row in rows} == {("held", "3"), ("failed", "")}
