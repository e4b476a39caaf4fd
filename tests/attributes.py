"""Notices when the product stores a built-in node with an attribute that its record lacks."""

import sys

from graph_store import Node, Store
from graph_store.records import RECORDS, fields_of

_PRODUCT = ("agent.", "graph_store.", "modules.", "verbalizer.")
_GO_BETWEENS = (__name__, "dataclasses", "graph_store.records._record")

undeclared = set()
"""Each type and attribute, with the module that made it up."""
_from_product = {}
"""Its stand-in nodes that are never stored may hold anything."""
_from_tests = set()
"""Tests stand in for plug-ins, whose attributes the product must carry along."""


def _note(node):
    if record := RECORDS.get(node.type):
        keys = node.attributes if isinstance(node.attributes, dict) else ()
        for key in (key for key in keys if key not in fields_of(record)):
            frame = sys._getframe()
            while (module := frame.f_globals["__name__"]) in _GO_BETWEENS:
                frame = frame.f_back
            if not module.startswith(_PRODUCT):
                _from_tests.add((node.type, key))
                _from_product.pop((node.type, key), None)
            elif (node.type, key) not in _from_tests:
                _from_product[node.type, key] = module
    return node


def _check(change):
    for node in (*change.nodes, *change.revisions):
        for (type, key), module in _from_product.copy().items():
            if type == node.type and isinstance(node.attributes, dict) and key in node.attributes:
                undeclared.add((str(type), key, module))


def watch(patch):
    init, derive, commit = Node.__init__, Node.derive, Store.commit

    def watched_commit(self, submissions):
        for submission in submissions if _from_product else ():
            _check(submission.change)
        return commit(self, submissions)

    def watched_init(self, *values, **fields):
        init(self, *values, **fields)
        _note(self)

    patch.setattr(Store, "commit", watched_commit)
    patch.setattr(Node, "__init__", watched_init)
    patch.setattr(Node, "derive", lambda *values, **fields: _note(derive(*values, **fields)))
