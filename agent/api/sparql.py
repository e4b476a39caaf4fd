"""SPARQL from outside, in a process of its own, since rdflib cannot be interrupted."""

import asyncio
import json
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from graph_store import TourgraphError

SECONDS, MOST_ROWS, MOST_BYTES = 20.0, 2000, 4 * 2**30
LONGEST_QUERY = 100_000
_PROGRAM = """
import json, resource, sys
sys.path.insert(0, sys.argv[1])
from graph_store import Audience, Store, TourgraphError, sparql
store, query, conversations, rows, seconds, size = json.load(sys.stdin)
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))  # In case the daemon is killed.
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (size, size))
try:
    graph = Store(store).view()
    nodes = None if conversations is None else Audience(graph, conversations).shown(graph.nodes())
    table = sparql(graph, query, nodes)
    result = {"columns": table.columns, "rows": table.rows[:rows], "is_cut": len(table.rows) > rows}
except TourgraphError as error:
    result = {"error": str(error)}
json.dump(result, sys.stdout)
"""


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Any]]
    is_cut: Annotated[bool, Field(description="Whether there were more rows than are given.")]


async def run_sparql(
    store: Path, query: str, seconds: float = SECONDS, *, conversations: list[str] | None = None
) -> Table:
    """With `conversations`, the query sees no talk but theirs."""
    if len(query) > LONGEST_QUERY:
        raise TourgraphError(f"the query is longer than {LONGEST_QUERY:,} characters")
    pipe, root = asyncio.subprocess.PIPE, str(Path(__file__).parents[2])
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", _PROGRAM, root, stdin=pipe, stdout=pipe, stderr=pipe
    )
    job = json.dumps([str(store), query, conversations, MOST_ROWS, int(seconds) + 5, MOST_BYTES])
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
    return Table(**result)
