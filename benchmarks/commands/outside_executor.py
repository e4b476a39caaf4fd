"""Runs scripts in VirtualHome's own executor. It needs eai-eval, and nothing of this project.

A line in is `[graph, scripts]`; the line out has, for each script, the steps done and the error.
"""

import json
import re
import sys
from contextlib import redirect_stdout

from virtualhome_eval.simulation.evolving_graph.environment import (
    EnvironmentGraph,
    EnvironmentState,
)
from virtualhome_eval.simulation.evolving_graph.execution import ExecutionInfo, ScriptExecutor
from virtualhome_eval.simulation.evolving_graph.scripts import read_script_from_list_string


def execute(graph, names, steps):
    lines = [
        " ".join([f"[{action.upper()}]", *(f"<{names[n]}> ({n})" for n in nodes if n is not None)])
        for action, *nodes in steps
    ]
    script, info = read_script_from_list_string(lines), ExecutionInfo()
    state = EnvironmentState(graph, {}, instance_selection=True)
    for done in range(len(steps)):
        future = script.from_index(done)
        state = next(ScriptExecutor.call_action_method(future, state, info, 0), None)
        if state is None:
            error = info.get_error_string().split(" when executing")[0]
            return done, " ".join(re.sub(r"<.*?> \(\d+\)", "X", error).split())
    return len(steps), None


def main():
    for line in sys.stdin:
        graph, scripts = json.loads(line)
        names = {node["id"]: node["class_name"] for node in graph["nodes"]}
        with redirect_stdout(sys.stderr):
            environment = EnvironmentGraph(graph)
            outcomes = [execute(environment, names, steps) for steps in scripts]
        print(json.dumps(outcomes))


if __name__ == "__main__":
    main()
