import io
import json

from graph_store import Store, export


def test_jsonl_streams_any_state_in_the_graphs_order(office, monkeypatch):
    monkeypatch.setattr("graph_store._export._ROWS_AT_ONCE", 7)
    with Store(office) as store:
        for graph in (store.view(), store.view().at(store.view().seq - 2)):
            export(graph, "jsonl", output := io.BytesIO())
            lines = list(map(json.loads, output.getvalue().splitlines()))
            written = [
                (line.get("id") or line["source"], line.get("revision") or line["target"])
                for line in lines
            ]
            nodes = [(node.id, node.stamp.revision) for node in graph.nodes()]
            assert written == nodes + [(edge.source, edge.target) for edge in graph.edges()]
