"""SPARQL from outside, in a process of its own, since rdflib cannot be interrupted."""

import asyncio
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from graph_store import TourgraphError

SECONDS, MOST_ROWS, MOST_BYTES = 20.0, 2000, 4 * 2**30
_PROGRAM = """
import json, resource, sys
sys.path.insert(0, sys.argv[1])
from graph_store import Store, TourgraphError, sparql
store, query, rows, seconds, size = json.load(sys.stdin)
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))  # In case the daemon is killed.
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (size, size))
try:
    table = sparql(Store(store).view(), query)
    result = {"columns": table.columns, "rows": table.rows[:rows], "is_cut": len(table.rows) > rows}
except TourgraphError as error:
    result = {"error": str(error)}
json.dump(result, sys.stdout)
"""


async def run_sparql(store: Path, query: str, seconds: float = SECONDS) -> dict[str, Any]:
    """`columns`, `rows`, and `is_cut` if there were more rows than are given."""
    if len(query) > 100_000:
        raise TourgraphError("the query is longer than 100,000 characters")
    pipe, root = asyncio.subprocess.PIPE, str(Path(__file__).parents[2])
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", _PROGRAM, root, stdin=pipe, stdout=pipe, stderr=pipe
    )
    job = json.dumps([str(store), query, MOST_ROWS, int(seconds) + 5, MOST_BYTES])
    try:
        output, errors = await asyncio.wait_for(process.communicate(job.encode()), seconds)
    except TimeoutError:
        raise TourgraphError(
            f"the query took longer than {seconds:g} seconds; `tourgraph query` has no limit"
        ) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise TourgraphError(f"the query failed: {cause or 'it needed too much memory'}")
    result: dict[str, Any] = json.loads(output)
    if "error" in result:
        raise TourgraphError(result["error"])
    return result
