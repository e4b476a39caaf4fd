import re
from importlib.util import find_spec

import pytest

from benchmarks import __main__ as runner
from benchmarks.__main__ import BENCHMARKS, PAGE, Benchmark, NotWrittenError, chosen, with_tables

OLD, NEW = "| a |\n|---|\n| 1 |\n", "| a | b |\n| --- | --- |\n| \\1 | 2° |\n"


def slot(name, table):
    return f"<!-- table: {name} -->\n\n{table}\n<!-- /table -->\n"


def test_the_page_has_a_slot_for_each_benchmark_and_no_other():
    page = PAGE.read_text(encoding="utf-8")
    assert set(re.findall(r"^<!-- table: (\S+) -->", page, re.MULTILINE)) == set(BENCHMARKS)
    for name, benchmark in BENCHMARKS.items():
        assert runner.slots(page, name)
        assert find_spec(benchmark.command.split()[0]), name


def test_only_the_named_slot_changes_and_only_tables_go_in():
    page = f"Before.\n{slot('a', OLD)}Between.\n{slot('a-b', OLD)}"
    written = with_tables(page, "a", f"loading\n{NEW}It took long.")
    assert written == f"Before.\n{slot('a', NEW)}Between.\n{slot('a-b', OLD)}"
    assert with_tables(written, "a", NEW.strip()) == written


def test_several_tables_share_one_slot_or_take_one_each():
    both = f"{NEW}\n{OLD}"
    assert with_tables(slot("a", ""), "a", both) == slot("a", both)
    assert with_tables(slot("a", "") * 2, "a", both) == slot("a", NEW) + slot("a", OLD)
    with pytest.raises(NotWrittenError, match="2 slots for its 1 tables"):
        with_tables(slot("a", "") * 2, "a", NEW)


def test_a_slot_without_an_end_does_not_swallow_the_next():
    with pytest.raises(NotWrittenError, match="needs the lines"):
        with_tables(f"<!-- table: a -->\nText.\n{slot('b', OLD)}", "a", NEW)


def test_names_are_chosen_singly_by_family_or_for_speed():
    assert chosen(["routes", "drift", "routes-time"]) == ["routes-scores", "routes-time", "drift"]
    assert chosen(["all"]) == list(BENCHMARKS)
    assert "dispatch" in chosen([]) and "tuning-search" not in chosen([])
    with pytest.raises(NotWrittenError, match="no benchmark rout;"):
        chosen(["rout"])


@pytest.mark.slow
def test_one_that_fails_or_lacks_data_keeps_its_table(tmp_path, monkeypatch, capsys):
    prints = f"print({NEW!r})"
    programs = {"fails": f"{prints}; exit(3)", "mute": "", "hungry": prints, "good": prints}
    for name, program in programs.items():
        (tmp_path / f"{name}.py").write_text(program, encoding="utf-8")
    listed = {name: Benchmark(name, needs_data=name == "hungry") for name in programs}
    for name, value in {"BENCHMARKS": listed, "ROOT": tmp_path, "SHARED": tmp_path}.items():
        monkeypatch.setattr(runner, name, value)
    page = tmp_path / "page.md"
    page.write_text("".join(slot(name, OLD) for name in programs))
    assert runner.main(["all", "--page", str(page)]) == 1
    kept = "".join(slot(name, OLD) for name in ("fails", "mute", "hungry"))
    assert page.read_text(encoding="utf-8") == kept + slot("good", NEW)
    summary = capsys.readouterr().out.splitlines()[-4:]
    assert [line.split()[1] for line in summary] == ["failed:", "failed:", "skipped:", "written"]
    assert runner.main(["hungry", "good", "--page", str(page)]) == 0
