import json
import os
import subprocess
import sys
from datetime import datetime

import pytest

from agent.monitoring.logs import apply_log_format
from graph_store import TourgraphError
from tests.running import ROOT, tourgraph

JSON = {"TOURGRAPH_LOG_FORMAT": "json"}
NOISY = r"""
import logging, sys, threading, warnings
from agent.monitoring.logs import apply_log_format
apply_log_format()
logging.getLogger("agent.a").warning("two\nlines, Bj\xf8rn, \ud800 and %s", '"quotes"')
logging.getLogger("uvicorn.error").error("failed", exc_info=KeyError("key"))
warnings.warn("old")
print("printed", "in parts", file=sys.stderr)
thread = threading.Thread(target=lambda: 1 / 0)
thread.start()
thread.join()
raise ValueError("the end")
"""


@pytest.mark.slow
def test_all_that_reaches_standard_error_is_one_object_a_line():
    done = subprocess.run(
        [sys.executable, "-c", NOISY], cwd=ROOT, env=os.environ | JSON, capture_output=True
    )
    records = [json.loads(line) for line in done.stderr.splitlines()]
    assert [(record["level"], record["logger"]) for record in records] == [
        ("warning", "agent.a"),
        ("error", "uvicorn.error"),
        ("warning", "py.warnings"),
        ("info", "stderr"),
        *[("critical", "agent.monitoring.logs")] * 2,
    ]
    assert records[0]["message"] == 'two\nlines, Bjørn, \ud800 and "quotes"'
    assert records[3]["message"] == "printed in parts"
    assert records[4]["exception"].endswith("ZeroDivisionError: division by zero")
    assert records[5]["exception"].endswith("ValueError: the end")
    assert all(datetime.fromisoformat(record["time"]).tzinfo for record in records)


@pytest.mark.slow
def test_a_commands_last_error_is_a_record_too(tmp_path):
    done = tourgraph("check", "--store", tmp_path / "100%s", env=os.environ | JSON)
    record = json.loads(done.stderr)
    assert (done.returncode, record["level"]) == (1, "error")
    assert "100%s" in record["message"]


def test_an_unknown_format_is_refused(monkeypatch):
    monkeypatch.setenv("TOURGRAPH_LOG_FORMAT", "xml")
    with pytest.raises(TourgraphError, match="text or json, not xml"):
        apply_log_format()
