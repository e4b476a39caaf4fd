"""One event through three pass-through stages: tourgraph beside pipecat, LangGraph and SQLite."""
