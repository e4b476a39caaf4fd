"""Notices when the product's code gives a built-in node an attribute that its record lacks."""

import sys

from graph_store import Node
from graph_store.records import RECORDS, fields_of

_PRODUCT = ("agent.", "graph_store.", "modules.", "verbalizer.")
_GO_BETWEENS = (__name__, "dataclasses", "graph_store.records._record")

undeclared = set()
"""Each type and attribute, with the module that made it up."""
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
            elif (node.type, key) not in _from_tests:
                undeclared.add((str(node.type), key, module))
    return node


def watch(patch):
    init, derive = Node.__init__, Node.derive

    def watched_init(self, *values, **fields):
        init(self, *values, **fields)
        _note(self)

    patch.setattr(Node, "__init__", watched_init)
    patch.setattr(Node, "derive", lambda *values, **fields: _note(derive(*values, **fields)))
