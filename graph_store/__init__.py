from graph_store._errors import TourgraphError

__all__ = ["TourgraphError"]
