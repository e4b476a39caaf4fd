"""A whole tour in one file, on its way from one robot's store to another's."""

from agent.ingest.packs._adding import import_pack
from agent.ingest.packs._format import Pack
from agent.ingest.packs._reading import find_pack, open_pack
from agent.ingest.packs._writing import write_pack

__all__ = ["Pack", "find_pack", "import_pack", "open_pack", "write_pack"]
