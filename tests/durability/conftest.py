from collections import Counter, defaultdict

import pytest

pytest.register_assert_rewrite("tests.durability.killing")


def pytest_terminal_summary(terminalreporter):
    """Where the kills landed. Several pieces of work may be under way at once."""
    runs = defaultdict(list)
    for report in terminalreporter.stats.get("passed", []):
        for name, kills in (value for key, value in report.user_properties if key == "kills"):
            runs[name].append(kills)
    for name, kills in runs.items():
        during = Counter(work for run in kills for kill in run for work in kill or ["other"])
        listed = ", ".join(f"{work} {count}" for work, count in during.most_common())
        total = sum(map(len, kills))
        terminalreporter.line(f"{total} kills in {len(kills)} runs of {name}, during: {listed}")
